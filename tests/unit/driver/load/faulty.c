#include "tests/unit/driver/load/faulty.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "scenarios/base/random.h"

enum {
    PEERS_MAX = 64,
    PREFACE_SIZE = 24,
    FRAME_HEAD_SIZE = 9,
};

enum frame_type {
    FRAME_DATA = 0,
    FRAME_HEADERS = 1,
    FRAME_RST_STREAM = 3,
    FRAME_SETTINGS = 4,
    FRAME_GOAWAY = 7,
};

struct bytes {
    uint8_t items[4096];
    size_t count;
};

struct peer {
    int descriptor; /* or -1 */
    bool is_greeted, is_deaf;
    struct bytes input;
};

static void bytes_add(struct bytes *bytes, const void *items, size_t count)
{
    memcpy(bytes->items + bytes->count, items, count);
    bytes->count += count;
}

static void bytes_add_frame(struct bytes *bytes, enum frame_type type, uint8_t flags,
                            uint32_t stream, const void *payload, uint8_t length)
{
    bytes_add(bytes, (uint8_t[]){0, 0, length, (uint8_t)type, flags}, 5);
    bytes_add(bytes, &(uint32_t){htonl(stream)}, 4);
    bytes_add(bytes, payload, length);
}

static void reply_write_h1(struct bytes *reply, enum deed deed)
{
    const char *head = deed == DEED_REFUSE    ? "HTTP/1.1 503 Busy\r\n"
                       : deed == DEED_RETIRE  ? "HTTP/1.1 200 OK\r\nConnection: close\r\n"
                       : deed == DEED_GARBAGE ? "\x01 not HTTP\r\n"
                                              : "HTTP/1.1 200 OK\r\n";
    const char *rest = "Content-Length: 5\r\n\r\nhello";
    bytes_add(reply, head, strlen(head));
    bytes_add(reply, rest, strlen(rest));
}

static void reply_write_h2(struct bytes *reply, enum deed deed, uint32_t stream)
{
    if (deed == DEED_REFUSE) {
        bytes_add_frame(reply, FRAME_RST_STREAM, 0, stream, "\0\0\0\7", 4);
        return;
    }
    /* 0x88 is ":status: 200"; 0x80 is an index that no table has. */
    bytes_add_frame(reply, FRAME_HEADERS, 4, stream, deed == DEED_GARBAGE ? "\x80" : "\x88", 1);
    bytes_add_frame(reply, FRAME_DATA, 1, stream, "hello", 5);
    if (deed == DEED_RETIRE)
        bytes_add_frame(reply, FRAME_GOAWAY, 0, 0, (uint32_t[]){htonl(stream), 0}, 8);
}

static void peer_close(struct peer *peer)
{
    if (peer->descriptor >= 0)
        close(peer->descriptor);
    peer->descriptor = -1;
}

static void faulty_answer(struct faulty *server, struct peer *peer, uint32_t stream)
{
    uint64_t key = random_at(server->seed, server->seen++);
    enum deed deed = DEED_REPLY;
    if (random_at(key, 0) % 6 == 0)
        deed = (enum deed)(random_at(key, 1) % (server->worst + 1U));
    server->deeds[deed]++;
    if (deed == DEED_STALL)
        return;
    struct bytes reply = {0};
    if (server->is_h2)
        reply_write_h2(&reply, deed, stream);
    else
        reply_write_h1(&reply, deed);
    bool is_cut = deed == DEED_CLOSE || deed == DEED_RESET;
    if (is_cut)
        reply.count = random_at(key, 2) % 4 ? random_at(key, 3) % reply.count : 0;
    send(peer->descriptor, reply.items, reply.count, MSG_NOSIGNAL);
    peer->is_deaf = deed >= DEED_RETIRE;
    if (deed == DEED_RESET)
        setsockopt(peer->descriptor, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
                   sizeof(struct linger));
    if (is_cut)
        peer_close(peer);
}

/* Each of these handles the first whole message of the input, and returns its size or 0. */
static size_t faulty_take_h1(struct faulty *server, struct peer *peer)
{
    const uint8_t *end = memmem(peer->input.items, peer->input.count, "\r\n\r\n", 4);
    if (!end)
        return 0;
    faulty_answer(server, peer, 0);
    return (size_t)(end - peer->input.items) + 4;
}

static size_t faulty_take_h2(struct faulty *server, struct peer *peer)
{
    const uint8_t *head = peer->input.items;
    size_t size =
        peer->is_greeted ? FRAME_HEAD_SIZE + (size_t)head[1] * 256 + head[2] : PREFACE_SIZE;
    if (peer->input.count < size)
        return 0;
    if (!peer->is_greeted) {
        struct bytes greeting = {0};
        bytes_add_frame(&greeting, FRAME_SETTINGS, 0, 0, "", 0);
        bytes_add_frame(&greeting, FRAME_SETTINGS, 1, 0, "", 0);
        send(peer->descriptor, greeting.items, greeting.count, MSG_NOSIGNAL);
        peer->is_greeted = true;
    } else if (head[3] == FRAME_HEADERS) {
        uint32_t stream = 0;
        memcpy(&stream, head + 5, sizeof stream);
        faulty_answer(server, peer, ntohl(stream));
    }
    return size;
}

static void faulty_read(struct faulty *server, struct peer *peer)
{
    struct bytes *input = &peer->input;
    if (peer->is_deaf)
        input->count = 0;
    ssize_t length =
        recv(peer->descriptor, input->items + input->count, sizeof input->items - input->count, 0);
    if (length <= 0) {
        peer_close(peer);
        return;
    }
    input->count += (size_t)length;
    for (size_t size = 1; size > 0 && !peer->is_deaf;) {
        size = server->is_h2 ? faulty_take_h2(server, peer) : faulty_take_h1(server, peer);
        input->count -= size;
        memmove(input->items, input->items + size, input->count);
    }
}

static void faulty_accept(const struct faulty *server, struct peer *peer)
{
    *peer = (struct peer){.descriptor = accept(server->listener, NULL, NULL)};
    if (peer->descriptor >= 0)
        setsockopt(peer->descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

static void *faulty_serve(void *argument)
{
    struct faulty *server = argument;
    struct peer peers[PEERS_MAX];
    for (size_t i = 0; i < PEERS_MAX; i++)
        peers[i].descriptor = -1;
    while (!server->must_stop && (!server->dies_after || server->seen < server->dies_after)) {
        struct pollfd polls[PEERS_MAX + 1] = {[PEERS_MAX] = {server->listener, POLLIN, 0}};
        for (size_t i = 0; i < PEERS_MAX; i++)
            polls[i] = (struct pollfd){peers[i].descriptor, POLLIN, 0};
        poll(polls, PEERS_MAX + 1, 2);
        struct peer *vacant = NULL;
        for (size_t i = 0; i < PEERS_MAX; i++) {
            if (peers[i].descriptor < 0)
                vacant = &peers[i];
            else if (polls[i].revents)
                faulty_read(server, &peers[i]);
        }
        if (polls[PEERS_MAX].revents && vacant)
            faulty_accept(server, vacant);
    }
    close(server->listener);
    for (size_t i = 0; i < PEERS_MAX; i++)
        peer_close(&peers[i]);
    return NULL;
}

static bool socket_bind(int *descriptor, struct sockaddr_in *address)
{
    *descriptor = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    return *descriptor >= 0 &&
           setsockopt(*descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
           bind(*descriptor, (struct sockaddr *)address, sizeof *address) == 0 &&
           getsockname(*descriptor, (struct sockaddr *)address, &(socklen_t){sizeof *address}) == 0;
}

/* A second socket holds the port, so that it stays ours once the server has died. */
bool faulty_start(struct faulty *server)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (!socket_bind(&server->port_holder, &address) || !socket_bind(&server->listener, &address))
        return false;
    server->port = ntohs(address.sin_port);
    return listen(server->listener, 256) == 0 &&
           pthread_create(&server->thread, NULL, faulty_serve, server) == 0;
}

void faulty_stop(struct faulty *server)
{
    server->must_stop = true;
    pthread_join(server->thread, NULL);
    close(server->port_holder);
}

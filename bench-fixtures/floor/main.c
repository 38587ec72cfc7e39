/* The least that an HTTP/1.1 load generator can cost: it sends and receives, and does nothing
 * else. It parses only the first reply, to learn its length, and counts bytes from then on.
 *
 *     abload-floor PORT PATH CONNECTIONS SECONDS
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

enum {
    EVENTS_MAX = 1024,
    BUFFER_SIZE = 256 * 1024,
    DROP_MIN_SIZE = 8 * 1024
};

struct client {
    struct sockaddr_in address;
    char request[512];
    size_t request_length, reply_length;
    char buffer[BUFFER_SIZE];
};

struct connection {
    int descriptor;
    size_t missing; /* bytes of the reply */
};

static _Noreturn void die(const char *what)
{
    perror(what);
    exit(EXIT_FAILURE);
}

static double now_s(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int client_connect(const struct client *client)
{
    const int on = 1;
    int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    if (descriptor < 0 ||
        connect(descriptor, (const struct sockaddr *)&client->address, sizeof client->address) != 0)
        die("connect");
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return descriptor;
}

static void client_send(const struct client *client, struct connection *connection)
{
    if (send(connection->descriptor, client->request, client->request_length, 0) < 0)
        die("send");
    connection->missing = client->reply_length;
}

static void client_learn_length(struct client *client)
{
    static const char field[] = "\r\nContent-Length:";
    struct connection first = {client_connect(client), 0};
    client_send(client, &first);
    if (recv(first.descriptor, client->buffer, BUFFER_SIZE - 1, 0) <= 0)
        die("recv");
    const char *length = strcasestr(client->buffer, field);
    const char *end = strstr(client->buffer, "\r\n\r\n");
    if (!length || !end)
        die("the first read held no whole head with a Content-Length");
    client->reply_length =
        (size_t)(end + 4 - client->buffer) + strtoul(length + sizeof field - 1, NULL, 10);
    close(first.descriptor);
}

static unsigned long client_load(struct client *client, int poller, double seconds)
{
    int flags = client->reply_length >= DROP_MIN_SIZE ? MSG_TRUNC : 0;
    unsigned long replies = 0;
    struct epoll_event events[EVENTS_MAX];
    for (double end_s = now_s() + seconds; now_s() < end_s;) {
        int count = epoll_wait(poller, events, EVENTS_MAX, 100);
        for (int i = 0; i < count; i++) {
            struct connection *connection = events[i].data.ptr;
            ssize_t length = recv(connection->descriptor, client->buffer, BUFFER_SIZE, flags);
            if (length <= 0 || (size_t)length > connection->missing)
                die("a connection ended, or a reply had another length");
            connection->missing -= (size_t)length;
            if (connection->missing == 0) {
                replies++;
                client_send(client, connection);
            }
        }
    }
    return replies;
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fputs("usage: abload-floor PORT PATH CONNECTIONS SECONDS\n", stderr);
        return 2;
    }
    size_t count = strtoul(argv[3], NULL, 10);
    struct client *client = calloc(1, sizeof *client);
    struct connection *connections = calloc(count + 1, sizeof *connections);
    int poller = epoll_create1(0);
    if (!client || !connections || poller < 0)
        die("setting up");
    client->address = (struct sockaddr_in){.sin_family = AF_INET,
                                           .sin_port = htons((uint16_t)strtoul(argv[1], NULL, 10)),
                                           .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    snprintf(client->request, sizeof client->request,
             "GET %.400s HTTP/1.1\r\nHost: 127.0.0.1:%.5s\r\n\r\n", argv[2], argv[1]);
    client->request_length = strlen(client->request);
    client_learn_length(client);
    for (size_t i = 0; i < count; i++) {
        connections[i].descriptor = client_connect(client);
        fcntl(connections[i].descriptor, F_SETFL, O_NONBLOCK);
        struct epoll_event event = {.events = EPOLLIN, .data.ptr = &connections[i]};
        epoll_ctl(poller, EPOLL_CTL_ADD, connections[i].descriptor, &event);
    }
    for (size_t i = 0; i < count; i++)
        client_send(client, &connections[i]);
    printf("%lu replies\n", client_load(client, poller, strtod(argv[4], NULL)));
    free(connections);
    free(client);
    return 0;
}

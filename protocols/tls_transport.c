/* A BIO over the caller's own bytes, which saves the copy each way that a memory BIO makes. */
#include <stdlib.h>
#include <string.h>

#include "protocols/tls_private.h"

static int transport_read(BIO *bio, char *buffer, size_t capacity, size_t *length)
{
    struct span *input = ((struct tls *)BIO_get_data(bio))->input;
    if (!input || input->length == 0) {
        *length = 0;
        BIO_set_retry_read(bio);
        return 0;
    }
    BIO_clear_retry_flags(bio);
    *length = input->length < capacity ? input->length : capacity;
    memcpy(buffer, input->bytes, *length);
    input->bytes += *length;
    input->length -= *length;
    return 1;
}

static bool peer_reserve(struct tls_peer *peer, size_t length)
{
    size_t needed = peer->output_length + length;
    if (peer->output && needed <= peer->output_capacity)
        return true;
    uint8_t *larger = realloc(peer->output, 2 * needed + 1);
    if (!larger)
        return false;
    peer->output = larger;
    peer->output_capacity = 2 * needed + 1;
    return true;
}

static int transport_write(BIO *bio, const char *bytes, size_t length, size_t *written)
{
    const struct tls *tls = BIO_get_data(bio);
    struct tls_peer *peer = tls->peer;
    /* What another connection left behind, such as an alert, must not go out on this one. */
    if (peer->output_owner != tls) {
        peer->output_owner = tls;
        peer->output_length = 0;
    }
    if (!peer_reserve(peer, length)) {
        BIO_clear_retry_flags(bio);
        return 0;
    }
    memcpy(peer->output + peer->output_length, bytes, length);
    peer->output_length += length;
    *written = length;
    return 1;
}

static long transport_control(BIO *bio, int command, long number, void *pointer)
{
    (void)bio;
    (void)number;
    (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

BIO_METHOD *tls_transport_create(void)
{
    BIO_METHOD *method = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "abload");
    if (method) {
        BIO_meth_set_read_ex(method, transport_read);
        BIO_meth_set_write_ex(method, transport_write);
        BIO_meth_set_ctrl(method, transport_control);
    }
    return method;
}

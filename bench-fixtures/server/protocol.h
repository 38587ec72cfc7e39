/* What a connection needs from HTTP/1.1 and HTTP/2. */
#pragma once

#include <stdint.h>

#include "scenarios/base/text.h"

/* Output is gathered up to about this much before it is written. */
#define BATCH_BYTES (256 * 1024)

struct connection;

struct protocol {
    /* Returns the session that the other calls take, or NULL. */
    void *(*open)(struct connection *connection);
    /* False if the connection must be dropped at once. */
    bool (*receive)(void *session, const char *bytes, size_t length);
    /* The time has come for a reply that had to wait. Its stream may be gone by now. */
    void (*release)(void *session, int32_t stream_id);
    /* Adds what is ready, stopping early only once `output` holds BATCH_BYTES. False if the
     * connection ends after this output. */
    bool (*produce)(void *session, struct text *output);
    void (*close)(void *session);
};

extern const struct protocol FIXTURE_H1;
extern const struct protocol FIXTURE_H2;

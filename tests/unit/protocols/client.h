/* A session under test, with a record of how each of its exchanges ended. */
#pragma once

#include "protocols/message.h"
#include "protocols/session.h"
#include "protocols/table.h"
#include "scenarios/base/random.h"
#include "tests/unit/unit.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

struct record {
    struct exchange exchange;
    int end_count;
    enum exchange_end end;
    char cause[256];
    char
        shown[512]; /* to client_sink: the body, "<name=value>" for headers, "[...]" for trailers */
};

struct client {
    struct session_context *context;
    struct session *session;
    struct message *message;
    struct record records[8];
    size_t record_count;
};

extern const struct reply_sink client_sink;

struct span span_of(const char *text);

/* What `parts` leaves out makes a GET of http://example.test/. */
void client_open(struct client *client, const struct protocol_ops *protocol, uint32_t streams,
                 struct message_parts parts);
void client_close(struct client *client);

struct record *client_submit(struct client *client);

/* Takes all output, and returns its length. */
size_t client_flush(struct client *client);

/* Feeds pieces of seeded random lengths, or one piece for seed 0. With an odd seed, skippable
 * bytes are replaced by garbage. */
void client_feed(struct client *client, struct span input, uint64_t seed);

void assert_ended(const struct record *record, enum exchange_end end);

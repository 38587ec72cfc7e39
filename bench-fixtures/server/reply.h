/* What is sent back, whatever the protocol. */
#pragma once

#include <stdint.h>

#include "bench-fixtures/server/stats.h"
#include "scenarios/base/text.h"

enum reply_kind {
    REPLY_OK,
    REPLY_UNAVAILABLE,
    REPLY_BAD_REQUEST,
    REPLY_STATS
};

struct reply {
    enum reply_kind kind;
    uint64_t due_ns; /* zero is at once */
};

/* A reply on its way out. The body is `pattern`, repeated until it has its length, so a large one
 * takes no memory. A zeroed content has nothing left to send. */
struct content {
    const char *status, *reason, *type;
    char length[24]; /* in decimal */
    const char *pattern;
    size_t pattern_bytes;
    uint64_t sent_bytes, left_bytes;
    struct text owned;
};

/* `content` must be zeroed or used before. A reply to HEAD has a length but nothing to send. */
void content_prepare(struct content *content, enum reply_kind kind, bool is_head,
                     uint64_t body_bytes, const struct stats *stats);

/* Copies out the next part of the body, and returns its size. */
size_t content_read(struct content *content, char *buffer, size_t capacity);

void content_free(struct content *content);

/* The requests to send, prepared for one server. It is immutable, so workers share it. */
#pragma once

#include "driver/engine/engine.h"
#include "protocols/message.h"

struct mix {
    uint32_t count;
    const struct request *requests;
    struct message **messages;
    uint64_t *bounds;    /* the running totals of the weights */
    size_t buffer_bytes; /* what a request needs to hold any of them; 0 if none varies */
    struct arena arena;
};

/* The Authorization header for the user and password of a URL. */
struct header mix_credentials(const char *userinfo, struct arena *arena);

/* Frees what the mix held before. */
void mix_prepare(struct mix *mix, const struct engine_spec *spec,
                 const struct protocol_ops *protocol, size_t arm, uint16_t port);
void mix_free(struct mix *mix);

/* The message for one of the requests, as the schedule has it at `index`. It may lie in `buffer`.
 */
const struct message *mix_message(const struct mix *mix, uint32_t request,
                                  const struct schedule *schedule, uint64_t index, void *buffer);

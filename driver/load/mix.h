/* A scenario's requests, prepared for one server. It is immutable, so workers share it. */
#pragma once

#include "protocols/message.h"
#include "scenarios/scenario.h"

struct mix {
    uint32_t count;
    const struct request *requests;
    struct message **messages;
    uint64_t *bounds; /* the running totals of the weights */
    struct arena arena;
};

enum wire mix_wire(enum protocol protocol);

/* Frees what the mix held before. */
void mix_prepare(struct mix *mix, const struct scenario *scenario, const struct url *url,
                 uint16_t port);
void mix_free(struct mix *mix);

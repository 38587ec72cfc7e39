/* As much of a reply as is looked at. */
#pragma once

#include <stdint.h>

#include "scenarios/base/text.h"

struct reply {
    uint16_t status;
    struct text fields; /* each name and each value, with a NUL after it */
    struct text body;   /* decoded */
    bool is_cut;        /* there was more body than was kept */
};

/* The field after `field`, or with NULL in it the first. Its key is NULL past the last. */
struct pair reply_next_field(const struct reply *reply, struct pair field);

/* The same among those of one name, in any case. */
struct pair reply_find_field(const struct reply *reply, const char *name, struct pair field);

#define EACH_FIELD_NAMED(field, reply, name)                                                       \
    struct pair field = {0};                                                                       \
    ((field) = reply_find_field(reply, name, field)).key;

/* The first value of that name, or NULL. */
static inline const char *reply_field(const struct reply *reply, const char *name)
{
    return reply_find_field(reply, name, (struct pair){0}).value;
}

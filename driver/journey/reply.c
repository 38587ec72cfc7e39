#include "driver/journey/reply.h"

#include <string.h>
#include <strings.h>

struct pair reply_next_field(const struct reply *reply, struct pair field)
{
    size_t at =
        field.key ? (size_t)(field.value - reply->fields.bytes) + strlen(field.value) + 1 : 0;
    if (at >= reply->fields.length)
        return (struct pair){0};
    const char *name = reply->fields.bytes + at;
    return (struct pair){name, name + strlen(name) + 1};
}

struct pair reply_find_field(const struct reply *reply, const char *name, struct pair field)
{
    do
        field = reply_next_field(reply, field);
    while (field.key && strcasecmp(field.key, name) != 0);
    return field;
}

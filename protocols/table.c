#include "protocols/table.h"

#include <string.h>

#include "protocols/h1.h"
#include "protocols/h2.h"
#include "protocols/h2_upgrade.h"

static const struct protocol_ops *const protocols[] = {
    &h1_protocol,
    &h2_protocol,
    &h2c_protocol,
    &h2c_upgrade_protocol,
};

const struct protocol_ops *protocol_find(const char *name)
{
    for (size_t i = 0; i < sizeof protocols / sizeof protocols[0]; i++)
        if (strcmp(protocols[i]->name, name) == 0)
            return protocols[i];
    return NULL;
}

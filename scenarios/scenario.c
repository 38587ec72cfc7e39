#include "scenarios/scenario.h"

const char *protocol_name(enum protocol protocol)
{
    static const char *const names[] = {"h1", "h2", "h2c", "h2c-upgrade"};
    return names[protocol];
}

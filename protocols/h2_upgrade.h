/* h2c-upgrade: a connection's first request goes in HTTP/1.1, and asks to go on in HTTP/2. */
#pragma once

#include "protocols/protocol.h"

extern const struct protocol_ops h2c_upgrade_protocol;

/* A session against a server that a fuzz input plays.
 *
 * The input's first byte chooses the request and whether it has a sink, and its second the split.
 * The rest is what the server sends, in which "~~" and a letter stand for a move of the client: see
 * dialogue_move(). */
#pragma once

#include "protocols/table.h"

/* Plays the input whole, byte by byte and in random pieces. Fails unless each exchange ends exactly
 * once, and in the same way each time. */
void dialogue_check(const struct protocol_ops *protocol, struct span input);

/* A session against a server that a fuzz input plays.
 *
 * The input's first byte chooses the request, and its second the split. The rest is what the server
 * sends, in which "~~" and a letter stand for a move of the client: see dialogue_move(). */
#pragma once

#include "protocols/message.h"

/* Plays the input whole, byte by byte and in random pieces. Fails unless each exchange ends exactly
 * once, and in the same way each time. */
void dialogue_check(enum wire wire, struct span input);

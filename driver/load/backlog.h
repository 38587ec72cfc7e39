/* Bytes that a socket would not take yet. Most connections never need one. */
#pragma once

#include "protocols/message.h"

struct backlog;

/* Adds to `*backlog`, which may be NULL, and keeps its memory for next time; free() it at the end.
 * False if it would pass its limit, which only a server that never reads can bring about. */
bool backlog_add(struct backlog **backlog, struct span bytes);

/* What is waiting; empty for NULL. */
struct span backlog_peek(const struct backlog *backlog);
void backlog_consume(struct backlog *backlog, size_t length);

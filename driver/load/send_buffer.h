/* Bytes that a socket would not take yet. Most connections never need one. */
#pragma once

#include "protocols/message.h"

struct send_buffer;

/* Adds to `*send_buffer`, which may be NULL, and keeps its memory for next time; free() it at the
 * end. False if it would pass its limit, which only a server that never reads can bring about. */
bool send_buffer_add(struct send_buffer **send_buffer, struct span bytes);

/* What is waiting; empty for NULL. */
struct span send_buffer_peek(const struct send_buffer *send_buffer);
void send_buffer_consume(struct send_buffer *send_buffer, size_t length);

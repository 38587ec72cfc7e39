/* The text of an HTTP/1.1 head or trailer section. It is kept only for a sink, which is shown whole
 * fields of any length. */
#pragma once

#include "protocols/exchange.h"

/* Zeroed at first. free() the bytes at the end. */
struct h1_section {
    uint8_t *bytes;
    uint32_t length, capacity;
};

/* False when memory runs out. */
bool h1_section_add(struct h1_section *section, struct span piece);

/* Shows the fields up to the first empty line to the exchange's sink, and empties the section. */
void h1_section_show(struct h1_section *section, struct exchange *exchange, bool is_trailer);

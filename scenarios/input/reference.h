/* References such as ${matrix:NAME} and ${env:NAME} within text. $${ stands for a plain ${. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct reference {
    const char *start; /* its $; NULL if there is none */
    const char *name;
    size_t name_length;
    const char *end; /* just past its }; NULL if it is never closed */
};

/* The first reference in [text, end) that begins with `opening`, such as "${env:". */
struct reference reference_find(const char *text, const char *end, const char *opening);

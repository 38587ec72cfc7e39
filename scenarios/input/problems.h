/* Everything that is wrong with the input, gathered so that it can be fixed in one go. */
#pragma once

#include "scenarios/base/text.h"

/* Where something was written: a file with a line from 1, or with line 0 a flag or a whole file.
 * A NULL source stands for the command line as a whole. */
struct place {
    const char *source;
    unsigned line, column;
};

struct problems {
    struct text *lines;
    size_t count;
    struct text *warnings; /* lines too, which are not counted */
};

/* Adds "source:line: cause", made printable. Repeats are dropped, as is all past the first 100. */
void problems_add(struct problems *problems, struct place place, const char *format, ...)
    PRINTF_LIKE(3);

/* The same for input that is accepted, but may not mean what its author thinks. */
void problems_warn(struct problems *problems, struct place place, const char *format, ...)
    PRINTF_LIKE(3);

/* Finds the word that a mistyped one was meant to be. Set `typed`, and zero the rest. */
struct suggestion {
    const char *typed;
    size_t distance;
    char best[48];
};

void suggestion_offer(struct suggestion *suggestion, const char *word);

/* Returned by value, to be an argument to printf. */
struct hint {
    char text[256];
};

/* "; did you mean WORD?" with `prefix` before the word; `otherwise` if no word was close. */
struct hint suggestion_hint(const struct suggestion *suggestion, const char *prefix,
                            const char *otherwise);

/* The file that is imported, as text whose lines end with LF. */
#pragma once

#include <stdio.h>

#include "scenarios/input/problems.h"

enum {
    STREAMED_LINE_MAX = 64 * 1024
};

struct source {
    const char *path;
    struct text text; /* all of it or, while `file` is open, a block */
    FILE *file;
    bool ends_with_cr; /* the block did, so an LF at the start of the next is no further line */
    size_t offset;     /* of the next line */
    unsigned line;     /* the last that was taken */
};

/* Reads the first block of a regular file as it is. A pipe, which cannot be read twice, gives no
 * text. The caller closes the source in any case. */
MUST_CHECK bool source_open(struct source *source, const char *path, struct problems *problems);

/* Reads and decodes all of it, in place of that block. */
MUST_CHECK bool source_load(struct source *source, struct problems *problems);

/* The next line without the spaces around it, valid until the next call; NULL at the end. If the
 * source was not loaded, a line of over STREAMED_LINE_MAX bytes may lose its middle. */
char *source_take_line(struct source *source);

/* Whether `matches` holds for one of the first 1,000 lines, without the spaces before it. */
bool text_has_line(const char *text, bool (*matches)(const char *line));

/* False, with a problem, if reading had failed on the way. */
bool source_close(struct source *source, struct problems *problems);

#include "driver/cli/commands.h"

#include <stdio.h>
#include <string.h>

void command_complain(const struct error *error)
{
    struct text line = {0};
    text_add_printable(&line, error->message, strlen(error->message));
    fprintf(stderr, "abload: %s\n", text_string(&line));
    text_free(&line);
}

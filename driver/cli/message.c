#include "driver/cli/message.h"

#include <stdio.h>
#include <string.h>

#include "compare/result/mask.h"

void message_write(const struct invocation *invocation, const char *lines)
{
    if (!*lines)
        return;
    struct mask mask = {0};
    mask_add_invocation(&mask, invocation);
    fputs(mask_string(&mask, MASK_MESSAGE, lines, &mask.arena), stderr);
    mask_free(&mask);
}

void message_complain(const struct invocation *invocation, const struct error *error)
{
    struct text line = {0};
    text_add(&line, "abload: ");
    text_add_printable(&line, error->message, strlen(error->message));
    text_add(&line, "\n");
    message_write(invocation, text_string(&line));
    text_free(&line);
}

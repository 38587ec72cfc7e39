#include "compare/report/markdown/markup.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool is_alphanumeric(char byte)
{
    return isalnum((unsigned char)byte) != 0;
}

/* Sites find links, mentions, references and emoji after escapes are resolved, so only something
 * between the characters stops them. */
static bool needs_break_after(const char *start, const char *at)
{
    if (*at == '.')
        return at - start >= 3 && strncasecmp(at - 3, "www", 3) == 0;
    if (*at == '-')
        return at - start >= 2 && strncasecmp(at - 2, "gh", 2) == 0 && is_alphanumeric(at[1]);
    if (*at == ':')
        return at[1] && at[1] != ' ' && !isdigit((unsigned char)at[1]);
    return *at == '@' || *at == '#';
}

static void printable_escape(struct text *out, const char *start)
{
    for (const char *at = start; *at; at++) {
        bool is_in_word =
            *at == '_' && at > start && is_alphanumeric(at[-1]) && is_alphanumeric(at[1]);
        if (strchr("<>&", *at))
            text_add(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else if (strchr("\\`*_[]|~$#", *at) && !is_in_word)
            text_format(out, "\\%c", *at);
        else
            text_append(out, at, 1);
        if (needs_break_after(start, at))
            text_add(out, "&#8203;");
    }
}

void markdown_add(struct text *out, const char *string)
{
    struct text printable = {0};
    while (*string) {
        size_t length = strcspn(string, "\n");
        text_add_printable(&printable, string, length);
        string += length + strspn(string + length, "\n");
        text_add(&printable, *string ? " " : "");
    }
    printable_escape(out, text_string(&printable));
    text_free(&printable);
}

void markdown_wrap(struct text *out, const char *before, const char *string, const char *after)
{
    if (!string || !*string)
        return;
    text_add(out, before);
    markdown_add(out, string);
    text_add(out, after);
}

void markdown_row(struct text *out, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        text_add(out, "| ");
        markdown_wrap(out, "", cells[i], " ");
    }
    text_add(out, "|\n");
}

void markdown_fence(struct text *out, const char *language, const char *lines)
{
    struct text fence = {0};
    text_add(&fence, "```");
    while (strstr(lines, fence.bytes))
        text_add(&fence, "`");
    text_format(out, "\n%s%s\n", fence.bytes, language);
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        text_add_printable(out, lines, length - (length > 0 && lines[length - 1] == '\r'));
        text_add(out, "\n");
        lines += length + (lines[length] != '\0');
    }
    text_format(out, "%s\n", fence.bytes);
    text_free(&fence);
}

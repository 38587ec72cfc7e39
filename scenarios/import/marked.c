#include "scenarios/import/marked.h"

#include <ctype.h>
#include <string.h>
#include <uriparser/Uri.h>

size_t variable_name_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return isdigit((unsigned char)*at) || length > VARIABLE_NAME_MAX ? 0 : length;
}

void marked_add_variable(struct text *text, const char *name, size_t length)
{
    text_add(text, MARK_OPEN "env:");
    text_append(text, name, length);
    text_add(text, MARK_CLOSE);
}

static char byte_disarm(unsigned char byte)
{
    return (char)(byte == 0 || byte > 0xf8 ? 0xf8 : byte);
}

void marked_add_byte(struct text *text, unsigned char byte)
{
    *text_extend(text, 1) = byte_disarm(byte);
}

const char *marked_from_bytes(const char *bytes, size_t length, struct arena *arena)
{
    char *marked = arena_allocate(arena, length + 1, 1);
    for (size_t i = 0; i < length; i++)
        marked[i] = byte_disarm((unsigned char)bytes[i]);
    return marked;
}

const char *marked_from_json(const json_t *string, struct arena *arena)
{
    return marked_from_bytes(json_string_value(string), json_string_length(string), arena);
}

const char *marked_form_encode(const char *marked, struct arena *arena)
{
    char *encoded = arena_allocate(arena, strlen(marked) + 1, 3), *end = encoded;
    for (const char *at = marked; *at;) {
        size_t length = marked_plain_length(at);
        end = uriEscapeExA(at, at + length, end, URI_TRUE, URI_FALSE);
        at += length;
        length = marked_template_length(at);
        end = stpncpy(end, at, length);
        at += length ? length : strlen(at);
    }
    return encoded;
}

size_t marked_plain_length(const char *at)
{
    return strcspn(at, MARK_OPEN);
}

size_t marked_template_length(const char *at)
{
    const char *close = *at == *MARK_OPEN ? strchr(at, *MARK_CLOSE) : NULL;
    return close ? (size_t)(close + 1 - at) : 0;
}

bool marked_is_text(const char *marked)
{
    for (const char *at = marked; *at; at += marked_template_length(at)) {
        size_t length = marked_plain_length(at);
        json_t *valid = json_stringn(at, length);
        if (!valid)
            return false;
        json_decref(valid);
        at += length;
        size_t template_length = marked_template_length(at);
        if (*at && (!template_length || (length && at[-1] == '$')))
            return false;
        /* Cutting a URL or a header in two may have cut a template too. */
        if (*at && memchr(at + 1, *MARK_OPEN, template_length - 1))
            return false;
    }
    return true;
}

const char *marked_render(const char *marked, struct arena *arena)
{
    struct text text = {0};
    for (const char *at = marked; *at; at++) {
        if (*at == *MARK_OPEN)
            text_add(&text, "${");
        else if (*at == *MARK_CLOSE)
            text_add(&text, "}");
        else if (at[0] == '$' && at[1] == '{')
            text_add(&text, "$$");
        else
            text_append(&text, at, 1);
    }
    const char *rendered = arena_string(arena, text_string(&text));
    text_free(&text);
    return rendered;
}

#include "driver/journey/excerpt.h"

#include <ctype.h>
#include <stdio.h>

#include "scenarios/base/arithmetic.h"
#include "scenarios/options/credentials.h"

void excerpt_list_credentials(const struct reply *reply, struct strings *values,
                              struct arena *arena)
{
    const char *body = text_string(&reply->body);
    const char *end = body + least(reply->body.length, EXCERPT_SOURCE_BYTES);
    for (struct credential field = {.end = body};
         (field = credential_find_in_request(field.end, end)).start;) {
        const char *value = arena_copy(arena, field.start, (size_t)(field.end - field.start));
        /* Mere words, as in "code": "token_expired", are the reason that the reader is after. */
        if (strpbrk(value, "0123456789"))
            strings_add(values, arena, value);
    }
    for (EACH_FIELD_NAMED(field, reply, "set-cookie")) {
        const char *value = field.value + strcspn(field.value, "=;");
        if (*value == '=')
            strings_add(values, arena, arena_copy(arena, value + 1, strcspn(value + 1, ";")));
    }
}

/* Each run of blanks and line ends becomes one space. */
static void blanks_fold(struct text *text)
{
    size_t kept = 0;
    for (size_t i = 0; i < text->length; i++) {
        bool is_blank = isspace((unsigned char)text->bytes[i]);
        if (!is_blank || (kept > 0 && text->bytes[kept - 1] != ' '))
            text->bytes[kept++] = (char)(is_blank ? ' ' : text->bytes[i]);
    }
    text_cut(text, kept - (kept > 0 && text->bytes[kept - 1] == ' '));
}

void excerpt_write(const struct reply *reply, const struct visit *visit, char out[EXCERPT_SIZE])
{
    static const char *const telling_fields[] = {"Location", "WWW-Authenticate"};
    struct mask mask = {0};
    struct strings secrets = {0};
    excerpt_list_credentials(reply, &secrets, &mask.arena);
    if (visit)
        visit_list(visit, &secrets, &mask.arena);
    mask_add_secrets(&mask, &secrets);

    struct text whole = {0}, masked = {0}, shown = {0};
    for (size_t i = 0; i < COUNT_OF(telling_fields); i++)
        if (reply_field(reply, telling_fields[i]))
            text_format(&whole, "[%s: %.*s] ", telling_fields[i], EXCERPT_SOURCE_BYTES,
                        reply_field(reply, telling_fields[i]));
    text_append(&whole, text_string(&reply->body), least(reply->body.length, EXCERPT_SOURCE_BYTES));
    mask_append(&mask, MASK_TEXT, text_string(&whole), whole.length, &masked);
    blanks_fold(&masked);
    text_add_printable(&shown, text_string(&masked), masked.length);
    size_t length = least(shown.length, EXCERPT_SIZE - sizeof "...");
    while (((uint8_t)text_string(&shown)[length] & 0xc0) == 0x80) /* within a character */
        length--;
    snprintf(out, EXCERPT_SIZE, "%.*s%s", (int)length, text_string(&shown),
             length < shown.length ? "..." : "");
    text_free(&whole);
    text_free(&masked);
    text_free(&shown);
    mask_free(&mask);
}

#include "compare/result/mask.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

enum {
    TINY_MAX = 3,     /* "1", "on", "new": as likely to be anything else */
    DISTINCT_MIN = 6, /* hardly there by chance */
    PIECE_MIN = 8
};

struct mask_entry {
    const char *value, *shown;
    size_t length;
    bool is_distinct; /* it counts even inside a word, and in either case */
    bool is_name;
    bool is_switch; /* a tiny value in an arm's environment */
};

static bool entry_add(struct mask *mask, struct mask_entry entry)
{
    if (entry.length == strspn(entry.value, " \t\r\n") || entry.length == 0)
        return false;
    for (size_t i = 0; i < mask->count; i++)
        if (mask->entries[i].length == entry.length && mask->entries[i].is_name == entry.is_name &&
            memcmp(mask->entries[i].value, entry.value, entry.length) == 0)
            return false;
    entry.value = arena_copy(&mask->arena, entry.value, entry.length);
    mask->entries = arena_extend(&mask->arena, mask->entries, mask->count, sizeof entry);
    mask->entries[mask->count++] = entry;
    return true;
}

static bool form_add(struct mask *mask, const char *value, size_t length, bool is_switch)
{
    size_t letters = 0;
    size_t digits = 0;
    for (size_t i = 0; i < length; i++) {
        letters += isalpha((unsigned char)value[i]) != 0;
        digits += isdigit((unsigned char)value[i]) != 0;
    }
    bool is_mixed = length > TINY_MAX && letters > 0 && digits > 0;
    return entry_add(mask, (struct mask_entry){.value = value,
                                               .shown = "(secret)",
                                               .length = length,
                                               .is_distinct = length >= DISTINCT_MIN || is_mixed,
                                               .is_switch = is_switch});
}

/* Inside longer base64, as in "user:password", a value has one of three forms, by its offset. */
static void base64_add(struct mask *mask, const char *value, size_t length)
{
    unsigned char *padded = memory_allocate(length + 2, 1);
    unsigned char *encoded = memory_allocate(length + 4, 2);
    memcpy(padded + 2, value, length);
    for (size_t offset = 0; offset < 3; offset++) {
        int whole = EVP_EncodeBlock(encoded, padded + 2 - offset, (int)(offset + length));
        size_t first = (offset * 8 + 5) / 6;
        size_t end = (offset + length) * 8 / 6;
        if (offset == 0 && length > 1)
            form_add(mask, (char *)encoded, (size_t)whole, false);
        if (length > TINY_MAX)
            form_add(mask, (char *)encoded + first, end - first, false);
    }
    free(padded);
    free(encoded);
}

/* The byte that an escape at `at` stands for (%2F, \x2f, \/, or + for a space), and its length;
 * or 0 if there is none. */
static size_t escape_read(const char *at, const char *end, char *byte)
{
    size_t left = (size_t)(end - at);
    size_t lead = *at == '%' ? 1 : 0;
    if (left > 1 && at[0] == '\\' && at[1] == 'x')
        lead = 2;
    if (lead && left >= lead + 2 && isxdigit((unsigned char)at[lead]) &&
        isxdigit((unsigned char)at[lead + 1])) {
        *byte = (char)strtol((char[]){at[lead], at[lead + 1], '\0'}, NULL, 16);
        return lead + 2;
    }
    if (left > 1 && *at == '\\') {
        *byte = (char)(at[1] == 'n' ? '\n' : at[1]);
        return 2;
    }
    *byte = ' ';
    return *at == '+';
}

static void secret_add(struct mask *mask, const char *value, bool is_switch)
{
    size_t length = strlen(value);
    if (!form_add(mask, value, length, is_switch) || is_switch)
        return;
    base64_add(mask, value, length);
    struct text decoded = {0};
    for (const char *at = value; *at;) {
        char byte = 0;
        size_t taken = *at == '%' ? escape_read(at, value + length, &byte) : 0;
        text_append(&decoded, taken ? &byte : at, 1);
        at += taken ? taken : 1;
    }
    if (decoded.bytes && form_add(mask, decoded.bytes, decoded.length, false))
        base64_add(mask, decoded.bytes, decoded.length);
    text_free(&decoded);
    /* A server may echo a token without its scheme, one cookie, or one line of a key. */
    const char *separators = " ;=\r\n";
    /* A URL is shown without its password and default port, and its host and path apart. */
    if (strncmp(value, "http://", 7) == 0 || strncmp(value, "https://", 8) == 0)
        separators = " ;=\r\n@:/?&";
    for (const char *at = value; *at; at += *at != '\0') {
        size_t piece = strcspn(at, separators);
        if (piece >= PIECE_MIN)
            form_add(mask, at, piece, false);
        at += piece;
    }
}

void mask_add_secrets(struct mask *mask, const struct strings *secrets)
{
    for (size_t i = 0; i < secrets->count; i++)
        secret_add(mask, secrets->items[i], false);
}

void mask_add_scenario(struct mask *mask, const struct scenario *scenario)
{
    for (size_t arm = 0; arm < scenario->arm_count; arm++) {
        const struct pairs *env = &scenario->arms[arm].env;
        for (size_t i = 0; i < env->count; i++)
            secret_add(mask, env->items[i].value, strlen(env->items[i].value) <= TINY_MAX);
    }
    mask_add_secrets(mask, &scenario->secrets);
}

void mask_add_name(struct mask *mask, const char *name, const char *shown)
{
    if (name)
        entry_add(mask, (struct mask_entry){name, shown, strlen(name), .is_name = true});
}

struct extent {
    const char *start, *end;
};

static bool bytes_agree(const struct mask_entry *entry, char a, char b)
{
    return a == b || (entry->is_distinct && tolower((unsigned char)a) == tolower((unsigned char)b));
}

/* Where a value, from its byte `from` on, ends if it begins at `at`; or NULL. Logs and causes are
 * cut to size, so what is left of a value at the end of the text counts too. */
static const char *value_end(const struct mask_entry *entry, size_t from, const char *at,
                             const char *end)
{
    size_t rest = entry->length - from;
    if ((size_t)(end - at) >= rest && memcmp(at, entry->value + from, rest) == 0)
        return at + rest;
    for (size_t i = from; i < entry->length; i++) {
        if (at == end)
            return entry->is_distinct && i - from >= PIECE_MIN ? at : NULL;
        char byte = 0;
        size_t taken = escape_read(at, end, &byte);
        bool is_plain = bytes_agree(entry, *at, entry->value[i]);
        if (taken && bytes_agree(entry, byte, entry->value[i]))
            at += taken;
        else if (is_plain)
            at++;
        else
            return NULL;
    }
    return at;
}

/* Whether the value's outermost byte `edge` continues into the text's byte at `next`. */
static bool word_continues(const struct mask_entry *entry, char edge, const char *next,
                           ptrdiff_t step, struct extent text)
{
    if (next < text.start || next >= text.end || (!entry->is_name && !isalnum((unsigned char)edge)))
        return false;
    bool is_digit = isdigit((unsigned char)edge);
    if (*next == '.' && is_digit && entry->length <= TINY_MAX) /* 127.0.0.1 */
        return next + step >= text.start && next + step < text.end &&
               isdigit((unsigned char)next[step]);
    if (entry->length <= TINY_MAX || entry->is_name)
        return isalnum((unsigned char)*next);
    return is_digit ? isdigit((unsigned char)*next) : isalpha((unsigned char)*next);
}

/* "%20", "\n", a colour's "ESC[31m" and an option's " -p" end in a letter or digit, but no word. */
static bool follows_marker(const char *at, const char *start)
{
    if (at - start >= 3 && (at[-3] == '%' || (at[-3] == ' ' && at[-2] == '-')))
        return true;
    if (at - start >= 2 && at[-2] == '\\')
        return true;
    if (at == start || *--at != 'm')
        return false;
    while (at > start && (isdigit((unsigned char)at[-1]) || at[-1] == ';'))
        at--;
    return at > start && at[-1] == '[';
}

static const char *entry_end(const struct mask_entry *entry, enum mask_scope scope, const char *at,
                             struct extent text)
{
    if (scope != MASK_TEXT && entry->is_switch)
        return NULL;
    const char *end = value_end(entry, 0, at, text.end);
    bool may_be_cut = at == text.start && entry->is_distinct;
    for (size_t from = 1; !end && may_be_cut && from + PIECE_MIN <= entry->length; from++)
        end = value_end(entry, from, at, text.end);
    if (!end || entry->is_distinct || scope == MASK_HASHED)
        return end;
    if (scope == MASK_SENTENCE && entry->length <= TINY_MAX &&
        strspn(entry->value, "0123456789") == entry->length)
        return NULL;
    bool starts_inside = at > text.start && !follows_marker(at, text.start) &&
                         word_continues(entry, entry->value[0], at - 1, -1, text);
    bool ends_inside = word_continues(entry, entry->value[entry->length - 1], end, 1, text);
    return starts_inside || ends_inside ? NULL : end;
}

void mask_append(const struct mask *mask, enum mask_scope scope, const char *bytes, size_t length,
                 struct text *out)
{
    struct extent text = {bytes, bytes + length};
    const char *hidden_until = bytes;
    /* Every position is tried, even a hidden one, since values may overlap. */
    for (const char *at = bytes; at < text.end; at++) {
        const char *shown = NULL;
        bool is_hidden = at < hidden_until;
        for (size_t i = 0; i < mask->count; i++) {
            const char *end = entry_end(&mask->entries[i], scope, at, text);
            if (end && end > hidden_until) {
                hidden_until = end;
                shown = mask->entries[i].shown;
            }
        }
        if (!is_hidden)
            text_append(out, shown ? shown : at, shown ? strlen(shown) : 1);
    }
}

const char *mask_string(const struct mask *mask, enum mask_scope scope, const char *string,
                        struct arena *arena)
{
    if (!string)
        return NULL;
    struct text masked = {0};
    mask_append(mask, scope, string, strlen(string), &masked);
    const char *copy = arena_string(arena, text_string(&masked));
    text_free(&masked);
    return copy;
}

void mask_free(struct mask *mask)
{
    arena_free(&mask->arena);
    *mask = (struct mask){0};
}

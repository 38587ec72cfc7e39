#include "compare/result/unescape.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "scenarios/base/memory.h"

/* Such as %26: what follows the first byte, and then a number. */
struct notation {
    const char *opening, *closing;
    uint32_t base;
    unsigned digits_min, digits_max;
    bool is_byte; /* or else a code point */
};

struct escape {
    uint32_t code;
    bool is_byte;
    const char *end; /* NULL if there is no escape */
};

/* Just past `word`, if it stands at `at`; or NULL. */
static const char *word_skip(const char *at, const char *end, const char *word)
{
    for (; *word; word++, at++)
        if (at == end || *at != *word)
            return NULL;
    return at;
}

static struct escape number_read(const struct notation *notation, const char *at, const char *end)
{
    struct escape escape = {.is_byte = notation->is_byte};
    at = word_skip(at, end, notation->opening + 1);
    unsigned digits = 0;
    for (; at && at < end && digits < notation->digits_max; at++, digits++) {
        int byte = (unsigned char)*at;
        uint32_t digit = (uint32_t)(isdigit(byte) ? byte - '0' : tolower(byte) - 'a' + 10);
        if (!isxdigit(byte) || digit >= notation->base)
            break;
        escape.code = escape.code * notation->base + digit;
    }
    if (digits >= notation->digits_min)
        escape.end = word_skip(at, end, notation->closing);
    return escape;
}

/* `at` is just past the escape's first byte, which is `lead`. */
static struct escape escape_read(char lead, const char *at, const char *end)
{
    static const struct notation notations[] = {
        {"%", "", 16, 2, 2, true},    {"\\x", "", 16, 2, 2, true},   {"\\", "", 8, 3, 3, true},
        {"\\u", "", 16, 4, 4, false}, {"\\U", "", 16, 8, 8, false},  {"\\u{", "}", 16, 1, 6, false},
        {"&#", ";", 10, 1, 7, false}, {"&#x", ";", 16, 1, 6, false},
    };
    static const struct {
        const char *name;
        uint32_t code;
    } names[] = {{"\\n", '\n'},  {"\\r", '\r'}, {"\\t", '\t'}, {"\\b", '\b'},   {"\\f", '\f'},
                 {"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}, {"&apos;", '\''}};
    struct escape escape = {0};
    for (size_t i = 0; !escape.end && i < COUNT_OF(notations); i++)
        if (notations[i].opening[0] == lead)
            escape = number_read(&notations[i], at, end);
    for (size_t i = 0; !escape.end && i < COUNT_OF(names); i++)
        if (names[i].name[0] == lead)
            escape = (struct escape){names[i].code, true, word_skip(at, end, names[i].name + 1)};
    return escape;
}

/* JSON writes a character beyond U+FFFF as two escapes. */
static struct escape surrogates_join(struct escape high, const char *end)
{
    const char *at = high.end;
    if (high.code >> 10 != 0xd800 >> 10)
        return high;
    while (at < end && *at == '\\')
        at++;
    struct escape low = escape_read('\\', at, end);
    if (!low.end || low.code >> 10 != 0xdc00 >> 10)
        return high;
    low.code = 0x10000 + ((high.code & 0x3ff) << 10) + (low.code & 0x3ff);
    return low;
}

static struct unescaped utf8_write(struct escape escape)
{
    uint32_t code = escape.code;
    struct unescaped out = {.length = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4, .end = escape.end};
    for (size_t i = out.length - 1; i > 0; i--, code >>= 6)
        out.bytes[i] = (char)(0x80 | (code & 0x3f));
    out.bytes[0] = (char)((0xf00U >> out.length) | code);
    return out;
}

struct unescaped unescape_next(const char *at, const char *end)
{
    char byte = *at++;
    while (unescape_may_start(byte)) {
        struct escape escape = escape_read(byte, at, end);
        if (!escape.end)
            break;
        if (!escape.is_byte && escape.code >= 0x80)
            return utf8_write(surrogates_join(escape, end));
        byte = (char)escape.code;
        at = escape.end;
    }
    return (struct unescaped){{byte}, byte != '\\', at};
}

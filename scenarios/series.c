#include "scenarios/series.h"

#include <ctype.h>
#include <string.h>

#define BLANKS " \t"

struct label {
    const char *name, *value; /* the value has its escapes, and no quotes */
    size_t name_length, value_length;
};

static size_t name_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_' || at[length] == ':')
        length++;
    return length;
}

/* Takes the next label after the opening brace. False, with `*at` unchanged, if there is none. */
static bool label_take(const char **at, struct label *label)
{
    label->name = *at + strspn(*at, BLANKS ",");
    label->name_length = name_length(label->name);
    const char *sign = label->name + label->name_length;
    sign += strspn(sign, BLANKS);
    const char *quote = *sign == '=' ? sign + 1 + strspn(sign + 1, BLANKS) : sign;
    if (!label->name_length || *sign != '=' || *quote != '"')
        return false;
    const char *end = label->value = quote + 1;
    for (; *end != '"'; end++) {
        end += *end == '\\';
        if (strchr("\r\n", *end))
            return false;
    }
    label->value_length = (size_t)(end - label->value);
    *at = end + 1;
    return true;
}

/* Where the first label may be. */
static const char *labels_start(const char *series)
{
    const char *at = series + name_length(series);
    const char *brace = at + strspn(at, BLANKS);
    return *brace == '{' ? brace + 1 : NULL;
}

/* What follows the series, or NULL if its labels are broken. */
static const char *series_end(const char *series)
{
    const char *at = labels_start(series);
    if (!at)
        return series + name_length(series);
    for (struct label label; label_take(&at, &label);)
        continue;
    at += strspn(at, BLANKS ",");
    return *at == '}' ? at + 1 : NULL;
}

static bool series_has_label(const char *series, const struct label *wanted)
{
    const char *at = labels_start(series);
    for (struct label own; at && label_take(&at, &own);)
        if (own.name_length == wanted->name_length && own.value_length == wanted->value_length &&
            strncmp(own.name, wanted->name, own.name_length) == 0 &&
            strncmp(own.value, wanted->value, own.value_length) == 0)
            return true;
    return false;
}

bool series_is_valid(const char *selector)
{
    const char *end = series_end(selector);
    return name_length(selector) && end && !*end;
}

const char *series_match(const char *selector, const char *line)
{
    size_t length = name_length(selector);
    if (strncmp(selector, line, length) != 0 || !strchr("{" BLANKS "\r\n", line[length]))
        return NULL;
    const char *at = labels_start(selector);
    for (struct label wanted; at && label_take(&at, &wanted);)
        if (!series_has_label(line, &wanted))
            return NULL;
    const char *end = series_end(line);
    return end ? end : line + strcspn(line, "\r\n");
}

#include "compare/result/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_COLUMNS = 100,
    INDENT_COLUMNS = 2
};

json_t *json_from_string(const char *string)
{
    if (!string)
        return json_null();
    struct text clean = {0};
    while (*string) {
        size_t line = strcspn(string, "\n\t"), spacing = strspn(string + line, "\n\t");
        text_add_printable(&clean, string, line);
        text_append(&clean, string + line, spacing);
        string += line + spacing;
    }
    json_t *json = json_string(text_string(&clean));
    text_free(&clean);
    return json;
}

json_t *json_from_double(double number)
{
    if (!isfinite(number))
        return json_null();
    bool is_whole = number == floor(number) && fabs(number) < 0x1p63;
    return is_whole ? json_integer((json_int_t)number) : json_real(number);
}

json_t *json_from_figure(double figure)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.7g", figure);
    return json_from_double(fabs(figure) >= 1e7 ? round(figure) : strtod(digits, NULL));
}

json_t *json_from_unsigned(uint64_t number)
{
    return number > INT64_MAX ? json_sprintf("%" PRIu64, number) : json_integer((json_int_t)number);
}

void json_put(json_t *object, const char *name, json_t *value)
{
    json_t *key = json_from_string(name);
    json_object_set_new(object, json_string_value(key), value);
    json_decref(key);
}

static int chunk_append(const char *bytes, size_t length, void *out)
{
    text_append(out, bytes, length);
    return 0;
}

static void scalar_print(const json_t *json, struct text *out)
{
    if (!json_is_real(json)) {
        json_dump_callback(json, chunk_append, out, JSON_ENCODE_ANY);
        return;
    }
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, json_real_value(json));
        if (strtod(digits, NULL) == json_real_value(json))
            break;
    }
    text_add(out, digits);
}

enum layout {
    LAYOUT_DENSE,       /* one line, without spaces */
    LAYOUT_LINE,        /* one line */
    LAYOUT_LINES,       /* a line or more for each member */
    LAYOUT_DENSE_LINES, /* one dense line for each member */
};

struct printer {
    struct text *out;
    const char *dense_name;
    int depth;
};

static void value_print(struct printer *printer, json_t *json, enum layout layout);

static void line_start(struct printer *printer)
{
    text_format(printer->out, "\n%*s", printer->depth * INDENT_COLUMNS, "");
}

static bool is_container(const json_t *json)
{
    return json_is_object(json) || json_is_array(json);
}

/* Leaves `out` as it was if the value does not fit. */
static bool line_try(struct printer *printer, json_t *json)
{
    struct text *out = printer->out;
    size_t start = out->length;
    const char *newline = memrchr(out->bytes, '\n', start);
    size_t line = (size_t)(newline - out->bytes);
    value_print(printer, json, LAYOUT_LINE);
    if (!is_container(json) || out->length - line <= LINE_COLUMNS)
        return true;
    out->length = start;
    return false;
}

static void member_print(struct printer *printer, const char *name, json_t *json, size_t index,
                         enum layout layout)
{
    if (index)
        text_add(printer->out, layout == LAYOUT_LINE ? ", " : ",");
    if (layout >= LAYOUT_LINES)
        line_start(printer);
    if (name) {
        json_t *key = json_string(name);
        scalar_print(key, printer->out);
        json_decref(key);
        text_add(printer->out, layout == LAYOUT_DENSE ? ":" : ": ");
    }
    if (layout != LAYOUT_LINES)
        value_print(printer, json, layout == LAYOUT_LINE ? LAYOUT_LINE : LAYOUT_DENSE);
    else if (name && json_array_size(json) && strcmp(name, printer->dense_name) == 0)
        value_print(printer, json, LAYOUT_DENSE_LINES);
    else if (!line_try(printer, json))
        value_print(printer, json, LAYOUT_LINES);
}

static void value_print(struct printer *printer, json_t *json, enum layout layout)
{
    if (!is_container(json)) {
        scalar_print(json, printer->out);
        return;
    }
    text_add(printer->out, json_is_object(json) ? "{" : "[");
    printer->depth++;
    size_t index = 0;
    for (; index < json_array_size(json); index++)
        member_print(printer, NULL, json_array_get(json, index), index, layout);
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        member_print(printer, json_object_iter_key(at), json_object_iter_value(at), index++,
                     layout);
    printer->depth--;
    if (layout >= LAYOUT_LINES && index)
        line_start(printer);
    text_add(printer->out, json_is_object(json) ? "}" : "]");
}

void json_print(json_t *json, const char *dense_name, struct text *out)
{
    value_print(&(struct printer){out, dense_name, 0}, json, LAYOUT_LINES);
    text_add(out, "\n");
}

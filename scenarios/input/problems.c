#include "scenarios/input/problems.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "scenarios/base/arithmetic.h"

enum {
    PROBLEMS_MAX = 100,
    WORD_MAX = 47
};

static bool lines_hold(const struct text *lines, const struct text *line)
{
    const char *start = text_string(lines);
    for (const char *at = start; (at = strstr(at, text_string(line))); at++)
        if (at == start || at[-1] == '\n')
            return true;
    return false;
}

void problems_add(struct problems *problems, struct place place, const char *format, ...)
{
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&cause, format, arguments);
    va_end(arguments);

    const char *source = place.source ? place.source : "abload";
    struct text line = {0};
    text_add_printable(&line, source, strlen(source));
    if (place.line)
        text_format(&line, ":%u", place.line);
    text_add(&line, ": ");
    text_add_printable(&line, cause.message, strlen(cause.message));
    text_add(&line, "\n");
    if (problems->count <= PROBLEMS_MAX && !lines_hold(problems->lines, &line))
        text_add(problems->lines, problems->count++ < PROBLEMS_MAX
                                      ? text_string(&line)
                                      : "abload: further problems are not shown\n");
    text_free(&line);
}

void problems_warn(struct problems *problems, struct place place, const char *format, ...)
{
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    struct problems warnings = {.lines = problems->warnings};
    problems_add(&warnings, place, "warning: %s", cause.message);
}

static int letter_fold(char letter)
{
    return letter == '-' ? '_' : tolower((unsigned char)letter);
}

/* Insertions, deletions, substitutions and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t costs[WORD_MAX + 1][WORD_MAX + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                costs[i][j] = i + j;
                continue;
            }
            size_t cost = costs[i - 1][j - 1] + (letter_fold(a[i - 1]) != letter_fold(b[j - 1]));
            cost = least(cost, least(costs[i - 1][j], costs[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost = least(cost, costs[i - 2][j - 2] + 1);
            costs[i][j] = cost;
        }
    }
    return costs[a_length][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *word)
{
    size_t typed_length = strlen(suggestion->typed);
    size_t length = strlen(word);
    if (!typed_length || typed_length > WORD_MAX || length > WORD_MAX)
        return;
    size_t distance = edit_distance(suggestion->typed, typed_length, word, length);
    bool is_close = distance <= (typed_length < 6 ? 1 : typed_length < 12 ? 2 : 3);
    bool is_part = typed_length >= 3 && strstr(word, suggestion->typed);
    if ((is_close || is_part) && (!suggestion->best[0] || distance < suggestion->distance)) {
        suggestion->distance = distance;
        memcpy(suggestion->best, word, length + 1);
    }
}

struct hint suggestion_hint(const struct suggestion *suggestion, const char *prefix,
                            const char *otherwise)
{
    struct hint hint;
    if (suggestion->best[0])
        snprintf(hint.text, sizeof hint.text, "; did you mean %s%s?", prefix, suggestion->best);
    else
        snprintf(hint.text, sizeof hint.text, "%s", otherwise);
    return hint;
}

/* Words, quantities and text. */
#include "scenarios/reader/value.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "scenarios/base/units.h"

static bool number_store(const struct value *value, uint64_t number)
{
    option_number_set(value->option, value->field, number);
    return true;
}

/* Adds to an error the word that may have been meant. */
static bool word_suggest(const struct value *value, struct error *error)
{
    struct suggestion suggestion = {.typed = value->text};
    for (const struct word *word = value->option->words; word && word->name; word++)
        if (isalpha((unsigned char)word->name[0]))
            suggestion_offer(&suggestion, word->name);
    struct error cause = *error;
    return error_set(error, "%s%s", cause.message, suggestion_hint(&suggestion, "", "").text);
}

bool value_choice(const struct value *value, struct error *error)
{
    const struct option *option = value->option;
    const struct word *word = option_find_word(option, value->text);
    uint64_t earlier = option->type == TYPE_CHOICES ? option_number_get(option, value->field) : 0;
    if (word)
        return number_store(value, earlier | word->value);
    const char *list = option->words[0].name;
    for (word = option->words + 1; word->name; word++)
        list = arena_format(value->builder->arena, "%s%s%s", list, word[1].name ? ", " : " or ",
                            word->name);
    error_set(error, "\"%s\" is not one of %s", value->text, list);
    return word_suggest(value, error);
}

bool value_number(const struct value *value, struct error *error)
{
    const struct option *option = value->option;
    const struct word *word = option_find_word(option, value->text);
    bool is_time = option->type == TYPE_TIME;
    uint64_t number = 0;
    if (word)
        return number_store(value, word->value);
    if (!(is_time ? units_parse_time : units_parse_count)(value->text, &number, error))
        return word_suggest(value, error);
    if (number >= option->min && number <= option->max)
        return number_store(value, number);
    if (is_time)
        return error_set(error, "must be from %" PRIu64 "ms to %" PRIu64 "h, not %s",
                         option->min / NS_PER_MS, option->max / (3600 * NS_PER_S), value->text);
    return error_set(error, "must be from %s to %s, not %s", units_count(option->min).text,
                     units_count(option->max).text, value->text);
}

bool value_rate(const struct value *value, struct error *error)
{
    const struct word *word = option_find_word(value->option, value->text);
    double rate = 0;
    if (!word && !units_parse_number(value->text, &rate, error))
        return word_suggest(value, error);
    if (!word && (rate < 0.001 || rate > 1e9))
        return error_set(error, "must be max, or from 0.001 to 1G per second, not %s", value->text);
    value->builder->scenario->load.rate = rate;
    return number_store(value, word ? word->value : RATE_FIXED);
}

bool value_pin(const struct value *value, struct error *error)
{
    struct pin *pin = value->field;
    const struct word *word = option_find_word(value->option, value->text);
    struct cpus cpus;
    if (word) {
        *pin = (struct pin){.mode = (enum pin_mode)word->value};
        return true;
    }
    if (!cpus_parse(&cpus, value->text, error))
        return word_suggest(value, error);
    pin->mode = PIN_LISTED;
    for (size_t i = 0; i < COUNT_OF(cpus.bits); i++)
        pin->cpus.bits[i] |= cpus.bits[i];
    return true;
}

bool value_text(const struct value *value, struct error *error)
{
    (void)error;
    *(const char **)value->field = arena_string(value->builder->arena, value->text);
    return true;
}

bool value_pair(const struct value *value, struct error *error)
{
    struct pairs *pairs = value->field;
    if (!*value->key || strchr(value->key, '='))
        return error_set(error, "a name cannot be empty or hold \"=\"");
    for (size_t i = 0; i < pairs->count; i++) {
        if (strcmp(pairs->items[i].key, value->key) == 0) {
            pairs->items[i].value = arena_string(value->builder->arena, value->text);
            return true;
        }
    }
    pairs_add(pairs, value->builder->arena, value->key, value->text);
    return true;
}

const char *value_trim(struct arena *arena, const char *text, size_t length)
{
    for (; length && (*text == ' ' || *text == '\t'); length--)
        text++;
    while (length && (text[length - 1] == ' ' || text[length - 1] == '\t'))
        length--;
    return arena_copy(arena, text, length);
}

/* Words, quantities and text. */
#include "scenarios/options/value.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "scenarios/base/units.h"

const struct word *word_find(const struct word *words, const char *text)
{
    for (; words && words->name; words++)
        if (strcasecmp(words->name, text) == 0)
            return words;
    return NULL;
}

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

static bool word_refuse(const struct value *value, struct error *error)
{
    const char *list = value->option->words[0].name;
    for (const struct word *word = value->option->words + 1; word->name; word++)
        list = arena_format(value->draft->arena, "%s%s%s", list, word[1].name ? ", " : " or ",
                            word->name);
    error_set(error, "\"%s\" is not one of %s", value->text, list);
    return word_suggest(value, error);
}

bool value_choice(const struct value *value, struct error *error)
{
    const struct word *word = word_find(value->option->words, value->text);
    return word ? number_store(value, word->value) : word_refuse(value, error);
}

bool value_choices(const struct value *value, struct error *error)
{
    const struct word *word = word_find(value->option->words, value->text);
    return word ? number_store(value, *(unsigned *)value->field | word->value)
                : word_refuse(value, error);
}

bool value_count(const struct value *value, struct error *error)
{
    const struct option *option = value->option;
    const struct word *word = word_find(option->words, value->text);
    uint64_t count = 0;
    if (word)
        return number_store(value, word->value);
    if (!units_parse_count(value->text, &count, error))
        return word_suggest(value, error);
    if (count < option->min || count > option->max)
        return error_set(error, "must be from %s to %s, not %s", units_count(option->min).text,
                         units_count(option->max).text, value->text);
    return number_store(value, count);
}

bool value_time(const struct value *value, struct error *error)
{
    const struct option *option = value->option;
    const struct word *word = word_find(option->words, value->text);
    uint64_t time_ns = 0;
    if (word)
        return number_store(value, word->value);
    if (!units_parse_time(value->text, &time_ns, error))
        return word_suggest(value, error);
    if (time_ns < option->min || time_ns > option->max)
        return error_set(error, "must be from %" PRIu64 "ms to %" PRIu64 "h, not %s",
                         option->min / NS_PER_MS, option->max / (3600 * NS_PER_S), value->text);
    return number_store(value, time_ns);
}

bool value_rate(const struct value *value, struct error *error)
{
    const struct word *word = word_find(value->option->words, value->text);
    double rate = 0;
    if (!word && !units_parse_number(value->text, &rate, error))
        return word_suggest(value, error);
    if (!word && (rate < 0.001 || rate > 1e9))
        return error_set(error, "must be max, or from 0.001 to 1G per second, not %s", value->text);
    value->draft->scenario->load.rate = rate;
    return number_store(value, word ? word->value : RATE_FIXED);
}

bool value_pin(const struct value *value, struct error *error)
{
    struct pin *pin = value->field;
    const struct word *word = word_find(value->option->words, value->text);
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
    *(const char **)value->field = arena_string(value->draft->arena, value->text);
    return true;
}

bool value_pair(const struct value *value, struct error *error)
{
    struct pairs *pairs = value->field;
    if (!*value->key || strchr(value->key, '='))
        return error_set(error, "a name cannot be empty or hold \"=\"");
    for (size_t i = 0; i < pairs->count; i++) {
        if (strcmp(pairs->items[i].key, value->key) == 0) {
            pairs->items[i].value = arena_string(value->draft->arena, value->text);
            return true;
        }
    }
    pairs_add(pairs, value->draft->arena, value->key, value->text);
    return true;
}

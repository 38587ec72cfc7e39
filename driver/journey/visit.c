#include "driver/journey/visit.h"

#include <stdlib.h>

void visit_begin(struct visit *visit, size_t variable_count, const struct visit *setup)
{
    if (!visit->values) {
        visit->count = variable_count;
        visit->values = memory_allocate(variable_count + VISIT_EXTRAS, sizeof *visit->values);
        visit->texts = memory_allocate(variable_count + VISIT_EXTRAS, sizeof *visit->texts);
    }
    for (size_t i = 0; i < variable_count; i++)
        visit->values[i] = setup ? setup->values[i] : (struct captured){0};
    text_cut(&visit->jar.records, 0);
    if (setup && setup->jar.records.length > 0)
        text_append(&visit->jar.records, setup->jar.records.bytes, setup->jar.records.length);
}

void visit_copy(struct visit *copy, const struct visit *visit)
{
    visit_begin(copy, visit->count, visit);
    for (size_t i = 0; i < visit->count; i++)
        if (visit->values[i].bytes)
            visit_set(copy, i, visit->values[i]);
}

void visit_set(struct visit *visit, size_t variable, struct captured value)
{
    struct text *text = &visit->texts[variable];
    text_cut(text, 0);
    text_append(text, value.bytes, value.length);
    visit->values[variable] = (struct captured){text_string(text), value.length, value.is_json};
}

void visit_list(const struct visit *visit, struct strings *values, struct arena *arena)
{
    for (size_t i = 0; i < visit->count; i++)
        if (visit->values[i].bytes)
            strings_add(values, arena, visit->values[i].bytes);
    for (struct cookie cookie = {0}; (cookie = jar_next(&visit->jar, cookie)).name;)
        strings_add(values, arena, cookie.value);
}

void visit_free(struct visit *visit)
{
    for (size_t i = 0; visit->texts && i < visit->count + VISIT_EXTRAS; i++)
        text_free(&visit->texts[i]);
    free(visit->texts);
    free(visit->values);
    text_free(&visit->jar.records);
    *visit = (struct visit){0};
}

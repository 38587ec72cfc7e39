#include "compare/study/conclusion.h"

#include <math.h>

#include "compare/result/json.h"

void grid_add_row(struct grid *grid, const char *const *cells, struct arena *arena)
{
    for (size_t i = 0; i < grid->column_count; i++)
        strings_add(&grid->cells, arena, cells[i]);
}

json_t *findings_to_json(const struct finding *findings, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *json = json_object();
        json_put(json, "code", json_from_string(findings[i].code));
        json_put(json, "message", json_from_string(findings[i].message));
        json_put(json, "next_step", json_from_string(findings[i].next_step));
        json_put(json, "log_tail", json_from_string(findings[i].log_tail));
        json_array_append_new(array, json);
    }
    return array;
}

json_t *interval_to_json(double low, double high)
{
    if (isnan(low) && isnan(high))
        return json_null();
    return json_pack("[oo]", json_from_figure(low), json_from_figure(high));
}

/* What a study makes of all the cases of a result, in a form that every report can show without
 * knowing which study it was. Strings are plain text, and may quote users and servers. */
#pragma once

#include <jansson.h>

#include "compare/judge/judgement.h"

struct grid_column {
    const char *heading;
    bool is_text; /* free text; otherwise a figure or a fixed word, which needs no quoting */
};

/* A table of plain cells. A zeroed one has no columns, and is not shown. */
struct grid {
    const struct grid_column *columns;
    size_t column_count;
    struct strings cells; /* row after row; none is NULL */
};

/* A metric's change along a series, of which the first has the number 0. NaN is a gap. */
struct curve {
    const char *title, *along, *caption;
    enum metric metric;
    double margin; /* or 0 */
    struct curve_point {
        double change, low, high;
    } * points;
    size_t count;
};

/* The answer to one question of a study, such as the capacity of one server. In JUnit it is a test
 * whose class is `scenario` and whose name is `subject`. */
struct answer {
    const char *scenario;
    const char *subject; /* "baseline" */
    enum verdict verdict;
    const char *headline;
    struct strings details; /* lines on how it was measured, which go before the table */
    struct grid table;      /* the measurements that it rests on */
    struct curve *curves;
    size_t curve_count;
    struct finding *findings;
    size_t finding_count;
};

struct conclusion {
    enum verdict verdict;
    const char *reservation; /* stands in the place of "pass", where that would say too much */
    bool is_complete;
    /* Follows the banner: "the worst of 3 cases (3 pass)". With one answer, or with no answers and
     * one case, it is the headline of that. */
    const char *headline;
    struct strings notes;    /* sentences that go with the headline */
    const char *notes_title; /* "Where (descriptive)"; or NULL, if they need none */

    /* So many of the cases, from the first, are each an answer. The others are only steps towards
     * the answers below: reports show those in their place, and JSON has both. */
    size_t answering_cases;
    struct answer *answers;
    size_t answer_count;

    json_t *json;    /* an object, whose members go at the end of the result's JSON; or NULL */
    struct grid csv; /* if it has columns, it is the CSV report in place of the cases' rows */
};

/* Adds a copy of one cell for each column. */
void grid_add_row(struct grid *grid, const char *const *cells, struct arena *arena);

/* [low, high], with null for an open end; or null. The caller owns it. */
json_t *interval_to_json(double low, double high);

/* An array, as the JSON report has it. The caller owns it. */
json_t *findings_to_json(const struct finding *findings, size_t count);

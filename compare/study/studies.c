#include "compare/study/studies.h"

#include <string.h>

#include "compare/result/record.h"
#include "compare/study/bisect.h"
#include "compare/study/capacity.h"
#include "compare/study/diff.h"
#include "compare/study/history.h"
#include "compare/study/signoff.h"
#include "compare/study/sweep.h"

static const struct study_row {
    const char *command;
    size_t arm_count; /* of each of its cases; 0 for any */
    const struct study *study;
} rows[] = {
    {"run", 1, &sweep_study},     {"compare", 2, &sweep_study},   {"capacity", 1, &capacity_study},
    {"bisect", 2, &bisect_study}, {"history", 2, &history_study}, {"report", 0, &signoff_study},
    {"diff", 2, &diff_study},
};

static const struct study_row *row_find(const char *command)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (strcmp(rows[i].command, command) == 0)
            return &rows[i];
    return NULL;
}

const struct study *studies_find(const char *command)
{
    const struct study_row *row = row_find(command);
    return row ? row->study : NULL;
}

static bool result_fits_study(const struct result *result, struct error *error)
{
    const struct study_row *row = row_find(result->command);
    if (!row) {
        struct text names = {0};
        for (size_t i = 0; i + 1 < COUNT_OF(rows); i++)
            text_format(&names, "%s%s", i ? ", " : "", rows[i].command);
        error_set(error, "the command is not %s or %s", text_string(&names),
                  rows[COUNT_OF(rows) - 1].command);
        text_free(&names);
        return false;
    }
    for (size_t i = 0; i < result->case_count; i++)
        if (row->arm_count && result->cases[i].arm_count != row->arm_count)
            return error_set(error, "case %zu has the wrong number of arms for \"%s\"", i + 1,
                             result->command);
    return true;
}

bool studies_read_result(struct result *result, const char *bytes, size_t length,
                         struct error *error)
{
    if (!result_read(result, bytes, length, error))
        return false;
    if (result_fits_study(result, error))
        return true;
    result_free(result);
    return error_prefix(error, "it is a damaged result");
}

#include "scenarios/traffic/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

#include "scenarios/base/memory.h"

enum {
    /* Some milliseconds. The text is the server's, and must not be able to hold the driver up. */
    BACKTRACKS_MAX = 1000000
};

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
};

struct pattern *pattern_create(const char *text, struct error *error)
{
    int fault = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, &fault, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR cause[128];
        pcre2_get_error_message(fault, cause, sizeof cause);
        error_set(error, "the pattern is not valid after %zu characters: %s", offset, cause);
        return NULL;
    }
    /* Where there is no compiler to machine code, the pattern is interpreted. */
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    struct pattern *pattern = memory_allocate(1, sizeof *pattern);
    *pattern = (struct pattern){code, pcre2_match_data_create_from_pattern(code, NULL),
                                pcre2_match_context_create(NULL)};
    if (!pattern->match || !pattern->limits)
        memory_exhausted();
    pcre2_set_match_limit(pattern->limits, BACKTRACKS_MAX);
    return pattern;
}

void pattern_destroy(struct pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_match_context_free(pattern->limits);
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    free(pattern);
}

bool pattern_find(struct pattern *pattern, const char **bytes, size_t *length)
{
    int count = pcre2_match(pattern->code, (PCRE2_SPTR)*bytes, *length, 0, 0, pattern->match,
                            pattern->limits);
    if (count <= 0)
        return false;
    const PCRE2_SIZE *range = pcre2_get_ovector_pointer(pattern->match) + (count > 1 ? 2 : 0);
    while (range[0] == PCRE2_UNSET)
        range += 2;
    *bytes += range[0];
    *length = range[1] > range[0] ? range[1] - range[0] : 0;
    return true;
}

#include "compare/study/signoff.h"

#include <string.h>

#include "compare/judge/figure.h"
#include "compare/result/json.h"
#include "compare/study/capacity.h"
#include "compare/study/describe.h"
#include "compare/study/joining.h"
#include "compare/study/sweep.h"

static bool command_searches(const char *command)
{
    return strcmp(command, "capacity") == 0;
}

static bool signoff_accept(const struct result *stored, const char *path, struct error *error)
{
    return (strcmp(stored->command, "bisect") != 0 && strcmp(stored->command, "history") != 0 &&
            !stored->part_count) ||
           error_set(error,
                     "%s is a result of `%s`, and a sign-off takes those of run, compare, capacity "
                     "and diff",
                     path, stored->command);
}

/* Searches come last, since their cases are only steps. */
static bool signoff_combine(struct result *joined, const struct result *stored,
                            const struct invocation *invocation, struct error *error)
{
    (void)error;
    *joined = (struct result){.command = "report"};
    const struct strings *paths = &invocation->result_paths;
    for (int searches = 0; searches <= 1; searches++)
        for (size_t i = 0; i < paths->count; i++)
            if (command_searches(stored[i].command) == searches)
                result_join(joined, &stored[i], paths->items[i]);
    return true;
}

static size_t exceptions_count(const struct judgement *judgements, size_t count)
{
    size_t applied = 0;
    for (size_t i = 0; i < count; i++)
        for (EACH_METRIC(judged, &judgements[i]))
            applied += judged->waiver.state == WAIVER_APPLIED;
    return applied;
}

/* Takes in what one part concludes, and returns its verdict. */
static enum verdict part_conclude(struct conclusion *whole, const struct result *result,
                                  size_t first, const struct part *part,
                                  const struct judgement *judgements, struct arena *arena)
{
    struct result view = result_part_of(result, first);
    struct conclusion own =
        (command_searches(part->command) ? capacity_study.conclude
                                         : sweep_conclude)(&view, judgements + first, arena);
    json_decref(own.json);
    whole->verdict = own.verdict > whole->verdict ? own.verdict : whole->verdict;
    whole->reservation = own.reservation ? own.reservation : whole->reservation;
    whole->is_complete &= own.is_complete;
    whole->answering_cases =
        own.answering_cases ? first + own.answering_cases : whole->answering_cases;
    for (size_t i = 0; i < own.answer_count; i++) {
        whole->answers =
            arena_extend(arena, whole->answers, whole->answer_count, sizeof *own.answers);
        whole->answers[whole->answer_count] = own.answers[i];
        whole->answers[whole->answer_count++].scenario =
            arena_format(arena, "%s: %s", part->source, own.answers[i].scenario);
    }
    strings_add(&whole->notes, arena,
                arena_format(arena, "%s (%s; %s): %s, %s", part->source,
                             host_describe(&part->host, arena),
                             part->started ? part->started : "undated", verdict_name(own.verdict),
                             own.headline));
    json_array_append_new(json_object_get(whole->json, "results"),
                          json_pack("{so ss so}", "source", json_from_string(part->source),
                                    "verdict", verdict_name(own.verdict), "headline",
                                    json_from_string(own.headline)));
    return own.verdict;
}

static struct conclusion signoff_conclude(const struct result *result,
                                          const struct judgement *judgements, struct arena *arena)
{
    struct conclusion whole = {.verdict = result->part_count ? VERDICT_PASS : VERDICT_INVALID,
                               .is_complete = true,
                               .notes_title = "Results",
                               .json = json_pack("{s[]}", "results")};
    size_t verdicts[VERDICT_REGRESSION + 1] = {0};
    for (size_t i = 0, first = 0; i < result->part_count; first += result->parts[i++].case_count)
        verdicts[part_conclude(&whole, result, first, &result->parts[i], judgements, arena)]++;
    whole.reservation = whole.verdict == VERDICT_PASS ? whole.reservation : NULL;
    const char *tally = describe_verdicts(verdicts, arena);
    size_t exceptions = exceptions_count(judgements, whole.answering_cases);
    whole.headline =
        arena_format(arena, "the worst of %zu results (%s)%s", result->part_count, tally,
                     exceptions ? arena_format(arena, ", with %zu exception%s applied", exceptions,
                                               figure_plural(exceptions))
                                : "");
    return whole;
}

const struct study signoff_study = {
    .accept = signoff_accept,
    .combine = signoff_combine,
    .conclude = signoff_conclude,
};

/* Runs comparisons on the simulated engine, and prints one line of JSON for each.
 *
 *     abload-simulate FIRST_SEED COUNT SHAPE BASELINE_NOISE CANDIDATE_NOISE COST START_S [FLAG...]
 *
 * SHAPE is an enum start_shape, and the noises are the deviations of the arms' starts. A request
 * costs the candidate COST times as much, and a start takes START_S seconds. */
#include <stdio.h>
#include <stdlib.h>

#include "compare/judge/judge.h"
#include "driver/simulation/simulation.h"
#include "scenarios/reader/arguments.h"

enum {
    OPERANDS = 7,
    FLAGS_MAX = 16
};

static void comparison_print(const struct simulation *simulation, const struct scenario *scenario)
{
    struct result result;
    struct judgement judgement;
    simulation_run(simulation, scenario, &result);
    judgement_make(&judgement, &result, 0);
    uint64_t needed = 0;
    for (EACH_METRIC(judged, &judgement))
        if (metric_is_open(judged))
            needed = greatest(needed, judged->rounds_needed ? judged->rounds_needed : UINT32_MAX);
    printf("{\"verdict\": \"%s\", \"rounds\": %zu, \"rounds_needed\": %u}\n",
           verdict_name(judgement.verdict), judgement.rounds,
           needed == UINT32_MAX ? 0 : (unsigned)needed);
    judgement_free(&judgement);
    result_free(&result);
}

int main(int count, char **arguments)
{
    if (count <= OPERANDS || count > OPERANDS + FLAGS_MAX) {
        fputs("abload-simulate is for ./dev calibrate; its source says how to call it\n", stderr);
        return EXIT_FAILURE;
    }
    const char *words[8 + FLAGS_MAX] = {
        "abload", "compare", "--baseline-start", "a", "--candidate-start", "b", "-c", "8"};
    int word_count = 8;
    for (int i = OPERANDS + 1; i < count; i++)
        words[word_count++] = arguments[i];
    struct invocation invocation;
    struct text message = {0};
    if (invocation_read(&invocation, word_count, words, &message) != INVOCATION_READY) {
        fputs(text_string(&message), stderr);
        return EXIT_FAILURE;
    }

    struct simulation simulation = {.seed = strtoull(arguments[1], NULL, 10), .drift = 0.05};
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        simulation.models[arm] = (struct model){
            .service_ns = 500e3 * (arm == ARM_CANDIDATE ? strtod(arguments[6], NULL) : 1),
            .noise = 0.1,
            .start_shape = (enum start_shape)strtoul(arguments[3], NULL, 10),
            .start_noise = strtod(arguments[4 + arm], NULL),
            .startup_ns = (uint64_t)(strtod(arguments[7], NULL) * (double)NS_PER_S)};
    for (uint64_t left = strtoull(arguments[2], NULL, 10); left > 0; left--, simulation.seed++)
        comparison_print(&simulation, invocation.scenarios);
    invocation_free(&invocation);
    return EXIT_SUCCESS;
}

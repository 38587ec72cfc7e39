#include "tests/unit/driver/simulation/played.h"

#include <stdlib.h>

#include "scenarios/reader/arguments.h"

const struct played *play_words(struct played *played, const struct simulation *simulation,
                                const char *const *words)
{
    int count = 0;
    while (words[count])
        count++;
    struct invocation invocation;
    struct text message = {0};
    if (invocation_read(&invocation, count, words, &message) != INVOCATION_READY)
        fail_msg("%s", text_string(&message));
    judgement_free(&played->judgement);
    result_free(&played->result);
    played->machine = simulation_run(simulation, invocation.scenarios, &played->result);
    judgement_make(&played->judgement, &played->result, 0);
    played->plan = &played->result.cases->plan;
    played->rule = played->judgement.rule;
    played->throughput_change = played->judgement.metrics[METRIC_THROUGHPUT].change;
    played->cpu_change = played->judgement.metrics[METRIC_CPU_PER_REQUEST].change;
    invocation_free(&invocation);
    text_free(&message);
    return played;
}

bool has_finding(const struct played *played, const char *code)
{
    for (size_t i = 0; i < played->judgement.finding_count; i++)
        if (strcmp(played->judgement.findings[i].code, code) == 0)
            return true;
    return false;
}

int played_create(void **state)
{
    *state = memory_allocate(1, sizeof(struct played));
    return 0;
}

int played_destroy(void **state)
{
    struct played *played = *state;
    judgement_free(&played->judgement);
    result_free(&played->result);
    free(played);
    return 0;
}

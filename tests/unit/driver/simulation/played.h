/* Plays a command line on simulated servers, and keeps the judged result as the test's state. */
#pragma once

#include "compare/judge/judge.h"
#include "driver/simulation/simulation.h"
#include "tests/unit/unit.h"

#define STARTED "--baseline-start", "a", "--candidate-start", "b"
#define RUNNING "http://127.0.0.1:1/", "http://127.0.0.1:2/"
#define play(state, simulation, ...)                                                               \
    play_words(*(state), &(simulation), (const char *const[]){"abload", __VA_ARGS__, NULL})

struct played {
    struct result result;
    struct judgement judgement;
    struct simulated_machine machine;
    const struct plan *plan;
    const char *rule;
    double throughput_change, cpu_change;
};

static const struct model steady = {.service_ns = 500e3, .noise = 0.2, .start_noise = 0.005};

static inline struct simulation both(struct model model)
{
    return (struct simulation){.models = {model, model}, .seed = 1};
}

/* `words` ends with NULL. What was played before is freed. */
const struct played *play_words(struct played *played, const struct simulation *simulation,
                                const char *const *words);

bool has_finding(const struct played *played, const char *code);

int played_create(void **state);
int played_destroy(void **state);

#define played_test(test) cmocka_unit_test_setup_teardown(test, played_create, played_destroy)

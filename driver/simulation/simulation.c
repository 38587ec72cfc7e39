#include "driver/simulation/simulation.h"

#include "driver/experiment/measure.h"
#include "driver/experiment/planner.h"
#include "driver/simulation/engine.h"

struct simulated_machine simulation_run(const struct simulation *simulation,
                                        const struct scenario *scenario, struct result *result)
{
    *result =
        (struct result){.command = scenario->arm_count > 1 ? "compare" : "run", .planned_cases = 1};
    result->cases = arena_allocate(&result->arena, 1, sizeof *result->cases);
    struct simulated_machine machine;
    simulated_machine_init(&machine, simulation);
    struct testbed testbed = {
        .scenario = scenario,
        .plan = planner_draft(scenario, &(struct pinning){.threads = 1}, simulation->seed),
        .host = &machine.base,
        .arena = &result->arena,
        /* Simulated hooks and stops never fail, so there is nothing to warn of. */
        .observer = &(struct observer){0},
    };
    struct engine_spec spec = engine_spec_make(&testbed.plan, scenario);
    testbed.engine = simulated_engine_create(&spec, &machine);
    measure_add_case(result, scenario, &testbed.plan);
    measure_case(&testbed, &(struct builds){0}, result);
    testbed.engine->ops->destroy(testbed.engine);
    return machine;
}

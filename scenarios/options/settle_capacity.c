#include "scenarios/base/units.h"
#include "scenarios/options/settle.h"

enum {
    REPETITIONS = 3
};

/* A scenario may serve other commands too, so only flags are refused. */
static void flags_refuse(struct draft *draft)
{
    for (size_t i = 0; i < draft->origin_count; i++) {
        const struct origin *origin = &draft->origins[i];
        if (origin->layer == LAYER_FLAG && origin->option &&
            !option_applies(origin->option, COMMAND_CAPACITY))
            problems_add(draft->problems, origin->place,
                         "does not apply to `capacity`, which chooses its own rates and holds "
                         "each server to --limit");
    }
}

void settle_capacity(struct draft *draft)
{
    struct load_settings *load = &draft->scenario->load;
    struct experiment_settings *experiment = &draft->scenario->experiment;
    flags_refuse(draft);
    load->rate_mode = RATE_FIXED;
    load->ramp = (struct ramp){0};
    load->requests = 0;
    settle_load(draft);
    /* Each trial puts its own rate here. */
    load->rate = 1;
    if (!draft_origin(draft, &load->duration_ns))
        load->duration_ns = TIME_AUTO;
    if (!draft_origin(draft, &load->warmup_ns))
        load->warmup_ns = NS_PER_S;
    if (!draft_origin(draft, &experiment->rounds) || experiment->rounds == 0)
        experiment->rounds = REPETITIONS;
}

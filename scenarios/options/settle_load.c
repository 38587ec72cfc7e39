#include "scenarios/base/units.h"
#include "scenarios/options/settle.h"
#include "scenarios/options/stages.h"

enum {
    IN_FLIGHT_MAX = 1 << 22
};

static enum layer field_layer(const struct draft *draft, const void *field)
{
    const struct origin *origin = draft_origin(draft, field);
    return origin ? origin->layer : LAYER_DEFAULT;
}

static void amount_settle(struct draft *draft, struct load_settings *load)
{
    enum layer requests = field_layer(draft, &load->requests);
    enum layer duration = field_layer(draft, &load->duration_ns);
    if (requests != LAYER_DEFAULT && requests == duration)
        problems_add(draft->problems, draft_place(draft, &load->requests, &load->duration_ns),
                     "give a number of requests (-n) or a duration (-d), not both");
    if (duration > requests)
        load->requests = 0;
    if (!load->requests)
        return;
    load->duration_ns = TIME_AUTO;
    if (!draft_origin(draft, &load->warmup_ns))
        load->warmup_ns = 0;
}

static void concurrency_check(struct draft *draft, const struct load_settings *load)
{
    const struct scenario *scenario = draft->scenario;
    if (load->threads > load->connections && !draft_is_refused(draft, &load->connections))
        problems_add(draft->problems, draft_place(draft, &load->threads, &load->connections),
                     "%u threads need at least as many connections, not %u", load->threads,
                     load->connections);
    if ((uint64_t)load->connections * load->streams > IN_FLIGHT_MAX)
        problems_add(draft->problems, draft_place(draft, &load->streams, &load->connections),
                     "connections times streams can be at most %s",
                     units_count(IN_FLIGHT_MAX).text);
    if (load->streams > 1 && scenario->protocol == PROTOCOL_H1 &&
        !draft_is_refused(draft, &scenario->protocol))
        problems_add(draft->problems, draft_place(draft, &load->streams, NULL),
                     "more than one stream needs protocol h2 or h2c; with h1, add connections");
}

static void arrivals_settle(struct draft *draft, struct load_settings *load)
{
    if (load->rate_mode != RATE_MAX || load->arrivals == ARRIVALS_UNIFORM)
        return;
    if (field_layer(draft, &load->rate_mode) <= field_layer(draft, &load->arrivals) &&
        !draft_is_refused(draft, &load->rate_mode))
        problems_add(draft->problems, draft_place(draft, &load->arrivals, NULL),
                     "poisson arrivals need a rate, such as -R 1000");
    load->arrivals = ARRIVALS_UNIFORM;
}

static void auto_refuse(struct draft *draft, const void *field, const char *name)
{
    problems_add(draft->problems, draft_place(draft, field, NULL),
                 "only a comparison can have an automatic %s", name);
}

void settle_load(struct draft *draft)
{
    struct scenario *scenario = draft->scenario;
    struct load_settings *load = &scenario->load;
    stages_settle(draft);
    amount_settle(draft, load);
    concurrency_check(draft, load);
    arrivals_settle(draft, load);
    scenario->experiment.has_seed = draft_origin(draft, &scenario->experiment.seed) != NULL;
    if (scenario->tls.key && !scenario->tls.cert)
        problems_add(draft->problems, draft_place(draft, &scenario->tls.key, NULL),
                     "a TLS key needs its certificate (--cert, or tls.cert)");
    if (draft->kind != COMMAND_RUN)
        return;
    if (load->rate_mode == RATE_BOTH_PHASES)
        auto_refuse(draft, &load->rate_mode, "rate");
    if (load->duration_ns == TIME_AUTO && !load->requests)
        auto_refuse(draft, &load->duration_ns, "duration");
    if (!scenario->experiment.rounds)
        auto_refuse(draft, &scenario->experiment.rounds, "number of rounds");
}

#include "compare/judge/skipping.h"

#include "compare/judge/failures.h"
#include "scenarios/base/arithmetic.h"

#define SHARE_TOLERANCE 0.01

/* Of a journey's starts, those that did not get through the step. */
static struct share step_missed(const struct evidence *evidence, size_t arm, enum phase phase,
                                size_t journey, size_t step)
{
    struct share missed = {0};
    for (size_t i = 0; i < evidence->count; i++) {
        const struct sample *sample = evidence_sample(evidence, i, arm, phase);
        if (!sample)
            continue;
        uint64_t started = sample->journeys[journey].counts.started;
        missed.requests += (double)started;
        missed.failed += (double)elapsed(sample->requests[step].outcomes.ok, started);
    }
    return missed;
}

bool skipping_differs(const struct evidence *evidence)
{
    const struct result_case *source = evidence->source;
    for (size_t i = 0; i < source->journey_count * PHASE_COUNT; i++) {
        size_t index = i / PHASE_COUNT;
        const struct journey *journey = &source->journeys[index];
        /* A failure of the last step skips nothing. */
        for (size_t k = 0; k + 1 < journey->step_count; k++) {
            struct share missed[ARMS_MAX];
            for (size_t arm = 0; arm < ARMS_MAX; arm++)
                missed[arm] =
                    step_missed(evidence, arm, i % PHASE_COUNT, index, journey->first_step + k);
            if (share_exceeds(missed[0], missed[1], SHARE_TOLERANCE) ||
                share_exceeds(missed[1], missed[0], SHARE_TOLERANCE))
                return true;
        }
    }
    return false;
}

/* How long a phase has to be, where the scenario does not say. Pure. */
#pragma once

#include "driver/experiment/extras.h"

enum {
    PHASE_MIN_REQUESTS = 200
};

struct round_costs {
    double gap_ns;      /* between two requests of the phase */
    double overhead_ns; /* what a round spends on other things than its phases */
};

/* The longest of what the servers need in any case, and of what the gates and the meter ask for. */
double phase_length_ns(const struct plan *plan, enum phase phase, const struct scenario *scenario,
                       const struct pilot_extras *extras, struct round_costs costs);

/* What the pilot's noise alone asks for; 0 if it has nothing to say. */
double phase_quiet_ns(const struct plan *plan, enum phase phase, const struct rules *rules,
                      const struct pilot_extras *extras);

#include "driver/meter/counter_step.h"

#include <math.h>

#include "scenarios/base/units.h"

#define UNIT_MAX_US (NS_PER_S / NS_PER_US)
#define LONG_STANDSTILL_NS (250 * NS_PER_MS)

enum {
    ENOUGH_JUMPS = 4,
    ENOUGH_SMALL_MOVES = 12,
    /* A move that three of its own intervals follow in silence is not part of a steady climb. */
    STANDSTILL_INTERVALS = 3
};

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b > 0) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static void unit_refine(struct counter_step *step, double value_ns)
{
    step->unit_us = common_divisor(step->unit_us ? step->unit_us : UNIT_MAX_US,
                                   (uint64_t)llround(value_ns / NS_PER_US));
}

void counter_step_note_reading(struct counter_step *step, double value_ns, double growth_ns)
{
    unit_refine(step, value_ns);
    /* The samples never saw it move, so for all that is known it moved in one go. */
    if (step->has_stood_long && !step->has_moved)
        step->jump_ns = fmax(step->jump_ns, growth_ns);
}

static void move_classify(struct counter_step *step, struct counter_samples *samples, bool is_alone)
{
    if (is_alone && samples->move_ns > 1.5 * COUNTER_STEP_MIN_NS) {
        step->jump_ns = fmax(step->jump_ns, samples->move_ns);
        step->jumps++;
    } else if (samples->move_ns > 0 && (!is_alone || samples->move_ns > COUNTER_STEP_MIN_NS / 2)) {
        step->small_moves++;
    }
    step->has_moved = step->has_moved || samples->move_ns > 0;
    samples->move_ns = 0;
}

void counter_step_note_sample(struct counter_step *step, struct counter_samples *samples,
                              double value_ns, uint64_t time_ns)
{
    unit_refine(step, value_ns);
    if (samples->time_ns == 0) {
        samples->moved_ns = time_ns;
    } else if (value_ns != samples->value_ns) {
        move_classify(step, samples, false);
        samples->move_ns = value_ns - samples->value_ns;
        samples->move_interval_ns = time_ns - samples->time_ns;
        samples->moved_ns = time_ns;
    } else {
        uint64_t standstill_ns = time_ns - samples->moved_ns;
        if (standstill_ns >= STANDSTILL_INTERVALS * samples->move_interval_ns)
            move_classify(step, samples, true);
        step->has_stood_long = step->has_stood_long || standstill_ns >= LONG_STANDSTILL_NS;
    }
    samples->time_ns = time_ns;
    samples->value_ns = value_ns;
}

bool counter_step_is_known(const struct counter_step *step)
{
    return step->jumps >= ENOUGH_JUMPS || step->small_moves >= ENOUGH_SMALL_MOVES;
}

double counter_step_ns(const struct counter_step *step, unsigned series)
{
    double unit_ns = (double)(step->unit_us * NS_PER_US);
    double rounding_ns = unit_ns > COUNTER_STEP_MIN_NS ? unit_ns * series : COUNTER_STEP_MIN_NS;
    /* A counter that mostly climbs a little at a time jumped only because the work came at once. */
    return step->small_moves > ENOUGH_JUMPS * step->jumps && step->jumps > 0
               ? rounding_ns
               : fmax(rounding_ns, step->jump_ns);
}

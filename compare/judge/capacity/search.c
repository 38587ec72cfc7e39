#include "compare/judge/capacity/search.h"

#include <math.h>

/* The first trial lies this far above the ceiling, so that the bracket's upper end is measured. */
#define OVERSHOOT 1.05
/* Two halvings of it give no finer a bracket than is needed. */
#define STRIDE_MIN 1.09
#define STRIDE_MAX 4.0

/* Three digits, so that the rate that is reported is the very one that was tried. */
static double rate_round(double rate)
{
    double exponent = floor(log10(rate)) - 2;
    double scale = pow(10, fabs(exponent));
    return exponent < 0 ? round(rate * scale) / scale : round(rate / scale) * scale;
}

/* The further the search has come from where it began, the longer its steps. */
static double stride_after(double distance)
{
    return fmin(fmax(distance, STRIDE_MIN), STRIDE_MAX);
}

struct bracket search_bracket(const struct search *search)
{
    struct bracket bracket = {0};
    const struct rung *end = search->rungs + search->rung_count;
    for (const struct rung *rung = search->rungs; rung < end; rung++)
        if (rung->streak == 0 && (!bracket.missed || rung->rate < bracket.missed->rate))
            bracket.missed = rung;
    for (const struct rung *rung = search->rungs; rung < end; rung++)
        if ((!bracket.missed || rung->rate < bracket.missed->rate) &&
            (!bracket.met || rung->rate > bracket.met->rate))
            bracket.met = rung;
    return bracket;
}

double search_next(const struct search *search)
{
    struct bracket bracket = search_bracket(search);
    const struct rung *met = bracket.met;
    const struct rung *missed = bracket.missed;
    double first = search->ceiling * OVERSHOOT;
    double lowest = rate_round(search->floor);
    if (!missed)
        return rate_round(met ? met->rate * stride_after(met->rate / first) : first);
    if (!met && missed->rate > lowest)
        return fmax(rate_round(missed->rate / stride_after(first / missed->rate)), lowest);
    if (met && missed->rate > met->rate * SEARCH_PRECISION)
        return rate_round(sqrt(met->rate * missed->rate));
    /* One stall of the machine must not cap the answer, so a miss has to happen again. */
    if (missed->trials == 1 && search->repetitions > 1)
        return missed->rate;
    return met && met->streak < search->repetitions ? met->rate : 0;
}

void search_note(struct search *search, double rate, bool is_met, size_t trial)
{
    size_t index = 0;
    while (index < search->rung_count && search->rungs[index].rate != rate)
        index++;
    if (index == SEARCH_RUNGS_MAX)
        return;
    search->rung_count += index == search->rung_count;
    struct rung *rung = &search->rungs[index];
    rung->rate = rate;
    rung->trials++;
    rung->met += is_met;
    rung->streak = is_met ? rung->streak + 1 : 0;
    rung->latest = trial;
}

bool search_is_full(const struct search *search)
{
    return search->rung_count == SEARCH_RUNGS_MAX;
}

size_t search_trials_max(uint32_t repetitions)
{
    return SEARCH_RUNGS_MAX * ((size_t)repetitions + 1);
}

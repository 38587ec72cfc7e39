#include "compare/study/capacity_search.h"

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
    const struct tried_rate *end = search->rates + search->rate_count;
    for (const struct tried_rate *tried = search->rates; tried < end; tried++)
        if (tried->streak == 0 && (!bracket.missed || tried->rate < bracket.missed->rate))
            bracket.missed = tried;
    for (const struct tried_rate *tried = search->rates; tried < end; tried++)
        if ((!bracket.missed || tried->rate < bracket.missed->rate) &&
            (!bracket.met || tried->rate > bracket.met->rate))
            bracket.met = tried;
    return bracket;
}

double search_next(const struct search *search)
{
    struct bracket bracket = search_bracket(search);
    const struct tried_rate *met = bracket.met;
    const struct tried_rate *missed = bracket.missed;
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
    while (index < search->rate_count && search->rates[index].rate != rate)
        index++;
    if (index == SEARCH_RATES_MAX)
        return;
    search->rate_count += index == search->rate_count;
    struct tried_rate *tried = &search->rates[index];
    tried->rate = rate;
    tried->trials++;
    tried->met += is_met;
    tried->streak = is_met ? tried->streak + 1 : 0;
    tried->latest = trial;
}

bool search_is_full(const struct search *search)
{
    return search->rate_count == SEARCH_RATES_MAX;
}

size_t search_trials_max(uint32_t repetitions)
{
    return SEARCH_RATES_MAX * ((size_t)repetitions + 1);
}

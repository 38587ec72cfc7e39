#include "compare/judge/functions.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compare/judge/figure.h"
#include "compare/judge/student.h"

#define ALPHA 0.05
/* Of a request's whole cost. A smaller function is not tested, and a smaller change is no news. */
#define SHARE_WORTH_NAMING 0.005
#define UNNAMED_SHARE_MAX 0.1
#define NORMAL_FREEDOM 1e6

static double sample_cost_ns(const struct profile *profile, size_t round, size_t arm)
{
    return (double)profile->rounds[round].period_ns / (double)profile->rounds[round].ok[arm];
}

static struct function_change function_measure(const struct profile *profile,
                                               const struct profile_function *function)
{
    struct function_change change = {.name = function->name};
    for (size_t i = 0; i < function->sample_count; i++)
        change.cost_ns[i % ARMS_MAX] += function->samples[i] / (double)profile->round_count *
                                        sample_cost_ns(profile, i / ARMS_MAX, i % ARMS_MAX);
    change.change_ns = change.cost_ns[ARM_CANDIDATE] - change.cost_ns[ARM_BASELINE];
    return change;
}

/* The rounds' spread holds what differs between starts. But a few rounds can agree by chance, so it
 * never counts as less than the counting of samples alone would give. */
static double function_reach_ns(const struct profile *profile,
                                const struct profile_function *function, double alpha,
                                double *differences)
{
    double variance = 0;
    for (size_t round = 0; round < profile->round_count; round++) {
        double costs[ARMS_MAX];
        for (size_t arm = 0; arm < ARMS_MAX; arm++) {
            double each_ns = sample_cost_ns(profile, round, arm);
            costs[arm] = function->samples[round * ARMS_MAX + arm] * each_ns;
            variance += costs[arm] * each_ns;
        }
        differences[round] = costs[ARM_CANDIDATE] - costs[ARM_BASELINE];
    }
    if (profile->round_count < ROUNDS_MIN)
        return NAN;
    return fmax(mean_reach(mean_of(differences, profile->round_count), alpha),
                student_critical(alpha, NORMAL_FREEDOM) * sqrt(variance) /
                    (double)profile->round_count);
}

static int change_compare(const void *left, const void *right)
{
    const struct function_change *a = left, *b = right;
    if (a->change_ns != b->change_ns)
        return a->change_ns > b->change_ns ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void finding_add(struct function_changes *changes, const char *code, const char *message,
                        const char *next_step, struct arena *arena)
{
    changes->findings =
        arena_extend(arena, changes->findings, changes->finding_count, sizeof *changes->findings);
    changes->findings[changes->finding_count++] = (struct finding){code, message, next_step, NULL};
}

static void findings_find(struct function_changes *changes, const struct profile *profile,
                          struct arena *arena)
{
    if (profile->failure)
        finding_add(
            changes, "profile_failed",
            arena_format(arena, "%s: %s.",
                         profile->round_count ? "The profile was cut short" : "There is no profile",
                         profile->failure),
            "The verdict does not depend on it.", arena);
    if (profile->hides_kernel)
        finding_add(changes, "kernel_hidden",
                    "Time in the kernel was not sampled, so a change there does not show.",
                    "Run `sudo sysctl kernel.perf_event_paranoid=1`.", arena);
    if (profile->lost)
        finding_add(changes, "samples_lost",
                    arena_format(arena, "%s samples were lost, so the figures are too low.",
                                 units_count(profile->lost).text),
                    "Give the driver more CPUs, or the servers fewer.", arena);
    double unnamed_ns = 0, largest_ns = 0;
    const char *largest = NULL;
    for (size_t i = 0; i < changes->count; i++) {
        const struct function_change *own = &changes->items[i];
        double cost_ns = own->name[0] == UNNAMED_MARK ? own->cost_ns[0] + own->cost_ns[1] : 0;
        unnamed_ns += cost_ns;
        largest = cost_ns > largest_ns ? own->name : largest;
        largest_ns = fmax(cost_ns, largest_ns);
    }
    double share = unnamed_ns / (changes->total_ns[0] + changes->total_ns[1]);
    if (largest && share > UNNAMED_SHARE_MAX)
        finding_add(
            changes, "symbols_missing",
            arena_format(arena, "%s of the samples have no function's name, most of them in %s.",
                         figure_percent(share).text, largest),
            strcmp(largest, UNNAMED_JIT) == 0
                ? "Start Node with --perf-basic-prof, or Java with -XX:+UnlockDiagnosticVMOptions "
                  "-XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer."
            : strcmp(largest, UNNAMED_KERNEL) == 0
                ? "Run `sudo sysctl kernel.kptr_restrict=0`."
                : "Do not strip that file, or install its debug symbols.",
            arena);
}

struct function_changes functions_compare(const struct profile *profile, struct arena *arena)
{
    struct function_changes changes = {.count = profile->function_count};
    changes.items = arena_allocate(arena, changes.count + 1, sizeof *changes.items);
    for (size_t i = 0; i < changes.count; i++) {
        changes.items[i] = function_measure(profile, &profile->functions[i]);
        for (size_t arm = 0; arm < ARMS_MAX; arm++)
            changes.total_ns[arm] += changes.items[i].cost_ns[arm];
    }
    double least_ns = SHARE_WORTH_NAMING * changes.total_ns[ARM_BASELINE];
    for (size_t i = 0; i < changes.count; i++)
        changes.tested +=
            fmax(changes.items[i].cost_ns[0], changes.items[i].cost_ns[1]) >= least_ns;
    double *differences = arena_allocate(arena, profile->round_count + 1, sizeof *differences);
    for (size_t i = 0; i < changes.count; i++) {
        struct function_change *own = &changes.items[i];
        double reach_ns =
            function_reach_ns(profile, &profile->functions[i],
                              ALPHA / 2 / fmax((double)changes.tested, 1), differences);
        own->low_ns = own->change_ns - reach_ns;
        own->high_ns = own->change_ns + reach_ns;
        own->stands_out = fabs(own->change_ns) > reach_ns && fabs(own->change_ns) >= least_ns;
    }
    qsort(changes.items, changes.count, sizeof *changes.items, change_compare);
    findings_find(&changes, profile, arena);
    return changes;
}

struct quantity function_figure(double change_ns)
{
    struct quantity figure = {"-"};
    if (!isnan(change_ns))
        snprintf(figure.text, sizeof figure.text, "%s%.28s", change_ns < 0 ? "-" : "+",
                 units_time(fabs(change_ns)).text);
    return figure;
}

const struct function_change *functions_dearest(const struct function_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        if (changes->items[i].stands_out && changes->items[i].change_ns > 0)
            return &changes->items[i];
    return NULL;
}

const char *functions_name_dearest(const struct function_changes *changes, struct arena *arena)
{
    const struct function_change *own = functions_dearest(changes);
    return own ? arena_format(arena, "%s, %s per request (%s to %s)", own->name,
                              function_figure(own->change_ns).text,
                              function_figure(own->low_ns).text, function_figure(own->high_ns).text)
               : NULL;
}

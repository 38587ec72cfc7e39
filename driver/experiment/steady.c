#include "driver/experiment/steady.h"

#include <math.h>
#include <stdlib.h>

#include "compare/judge/student.h"
#include "scenarios/base/arithmetic.h"
#include "scenarios/base/units.h"

/* A machine's own speed moves too much for an arm alone to be timed more closely than this. The
 * arms' ratio is free of that. Both are differences of logarithms. */
#define NEAR_LATEST 0.22
#define SAME_RATIO 0.1
/* While both arms are cold, this part of their distance from warm may be the luck of two compilers.
 */
#define LUCK 0.3
#define WINDOW_MIN_NS (100 * NS_PER_MS)
#define STANDARD_ERRORS 3

enum {
    POINTS_MIN = 6
};

void curve_add(struct curve *curve, struct curve_point point)
{
    curve->points = memory_resize(curve->points, curve->count + 1, sizeof *curve->points);
    curve->points[curve->count++] = point;
}

void curve_free(struct curve *curve)
{
    free(curve->points);
    *curve = (struct curve){0};
}

static uint64_t curve_age_ns(const struct curve *curve, size_t points)
{
    return points == 0 ? 0 : curve->points[points - 1].age_ns;
}

uint64_t curve_requests_at(const struct curve *curve, double age_ns)
{
    uint64_t requests = 0;
    for (size_t i = 0; i < curve->count && (double)curve_age_ns(curve, i) < age_ns; i++)
        requests = curve->points[i].requests;
    return requests;
}

/* Logarithms that a point gives. The first are the arms' latencies. */
enum series {
    SERIES_LATENCY_RATIO = ARMS_MAX,
    SERIES_CPU_RATIO
};

static double point_read(const struct curve_point *point, enum series series)
{
    const double *costs = series == SERIES_CPU_RATIO ? point->cpu_ns : point->latency_ns;
    return log(series < SERIES_LATENCY_RATIO ? costs[series]
                                             : costs[ARM_CANDIDATE] / costs[ARM_BASELINE]);
}

/* The points from `from` up to `until`. An empty one is past the curve's end. */
struct window {
    size_t from, until;
};

/* Each is a quarter as long as the age before it. Their few edges are the warm-ups that can be
 * found, so chance seldom moves one. */
static struct window window_at(const struct curve *curve, size_t from)
{
    uint64_t end_ns = curve_age_ns(curve, from) / 4 * 5 + WINDOW_MIN_NS;
    size_t until = from;
    while (until < curve->count && curve_age_ns(curve, until) < end_ns)
        until++;
    return (struct window){from, curve_age_ns(curve, until) < end_ns ? from : until};
}

#define EACH_WINDOW(window, curve)                                                                 \
    struct window window = window_at(curve, 0);                                                    \
    (window).from < (window).until;                                                                \
    (window) = window_at(curve, (window).until)

/* The median, which one stall does not move, with the standard error of the mean. */
static struct mean window_level(const struct curve *curve, struct window window, enum series series)
{
    double *values = memory_allocate(window.until - window.from + 1, sizeof *values);
    size_t count = 0;
    for (size_t i = window.from; i < window.until; i++) {
        values[count] = point_read(&curve->points[i], series);
        count += isfinite(values[count]) != 0;
    }
    struct mean level = mean_of(values, count);
    level.value = median_sort(values, count);
    free(values);
    return level;
}

static struct window curve_latest(const struct curve *curve)
{
    return (struct window){curve->count / 2, curve->count};
}

static bool window_works_at_rest(const struct curve *curve, struct window window)
{
    size_t working = 0;
    for (size_t i = window.from; i < window.until; i++)
        working += curve->points[i].rest_cores > REST_CORES_MAX;
    return 2 * working > window.until - window.from;
}

/* The first window in which an arm is near its `latest` level and has stopped compiling. A later
 * one that is slower again is the machine's doing. */
static size_t curve_first_warm(const struct curve *curve, size_t arm, double latest)
{
    bool always_works = window_works_at_rest(curve, curve_latest(curve));
    size_t from = 0;
    for (EACH_WINDOW(window, curve)) {
        if (isnan(latest) ||
            (window_level(curve, window, (enum series)arm).value <= latest + NEAR_LATEST &&
             (always_works || !window_works_at_rest(curve, window))))
            break;
        from = window.until;
    }
    return from;
}

/* Whether an arm was faster in each third of the window than in the one before, and clearly so in
 * all. A machine that changes its speed does that in one step. */
static bool window_is_falling(const struct curve *curve, struct window window, size_t arm)
{
    struct mean thirds[3];
    size_t length = window.until - window.from;
    for (size_t i = 0; i < 3; i++)
        thirds[i] = window_level(
            curve,
            (struct window){window.from + length * i / 3, window.from + length * (i + 1) / 3},
            (enum series)arm);
    double fall = thirds[0].value - thirds[2].value;
    double later = thirds[1].value - thirds[2].value;
    return fall > fmax(SAME_RATIO / 4, STANDARD_ERRORS * hypot(thirds[0].error, thirds[2].error)) &&
           fabs(later / fall - 0.5) < 0.4;
}

/* Makes `change` that of this ratio, if it took longer to become what it is now. */
static void curve_find_change(const struct curve *curve, struct window grown, enum series series,
                              const double latest[ARMS_MAX], struct age_change *change)
{
    struct mean steady = window_level(curve, grown, series);
    double deviation = steady.error * sqrt((double)steady.count);
    double apart_ns = 0, cold_ns = 0; /* summed over time */
    double young = 0;
    uint64_t until_ns = 0;
    bool is_closing = false;
    for (EACH_WINDOW(window, curve)) {
        struct mean level = window_level(curve, window, series);
        double apart = level.value - steady.value;
        double age_ns = (double)curve_age_ns(curve, window.until);
        double length_ns = age_ns - (double)curve_age_ns(curve, window.from);
        apart_ns += isnan(apart) ? 0 : apart * length_ns;
        cold_ns += length_ns * fmax(0, fmin(window_level(curve, window, 0).value - latest[0],
                                            window_level(curve, window, 1).value - latest[1]));
        double chance = STANDARD_ERRORS * deviation / sqrt((double)level.count);
        bool is_apart = apart * copysign(1, apart_ns) > SAME_RATIO + chance &&
                        fabs(apart_ns) > SAME_RATIO * age_ns + LUCK * cold_ns;
        young = is_apart ? apart_ns / age_ns : young;
        /* Once seen, a difference is followed until hardly any is left. */
        is_closing = is_apart || (is_closing && apart * copysign(1, young) > SAME_RATIO / 4);
        if (is_closing)
            until_ns = curve_age_ns(curve, window.until);
    }
    double sign = series == SERIES_CPU_RATIO ? 1 : -1;
    if (until_ns > change->until_ns)
        *change = (struct age_change){
            until_ns, series == SERIES_CPU_RATIO ? METRIC_CPU_PER_REQUEST : METRIC_THROUGHPUT,
            expm1(sign * (steady.value + young)), expm1(sign * steady.value)};
}

static struct ratio ratio_of(struct mean level, double time_ns)
{
    return (struct ratio){level.value, level.error * level.error * time_ns};
}

struct curve_reading curve_read(const struct curve *curve)
{
    struct curve_reading reading = {0};
    double latest[ARMS_MAX];
    uint64_t warm_ns = 0;
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        latest[arm] = window_level(curve, curve_latest(curve), (enum series)arm).value;
        uint64_t own_ns = curve_age_ns(curve, curve_first_warm(curve, arm, latest[arm]));
        reading.warmup_ns[arm] = isnan(latest[arm]) ? NAN : (double)own_ns;
        warm_ns = greatest(warm_ns, own_ns);
    }
    reading.cost_ns = exp(fmax(latest[0], latest[1]));
    struct window grown = curve_latest(curve);
    while (curve_age_ns(curve, grown.from) < warm_ns)
        grown.from++;
    for (enum series series = SERIES_LATENCY_RATIO; series <= SERIES_CPU_RATIO; series++) {
        curve_find_change(curve, grown, series, latest, &reading.age_change);
        struct mean now = window_level(curve, curve_latest(curve), series);
        reading.arms_differ |= fabs(now.value) > fmax(SAME_RATIO, STANDARD_ERRORS * now.error);
    }
    reading.works_at_rest = window_works_at_rest(curve, curve_latest(curve));
    warm_ns = greatest(warm_ns, reading.age_change.until_ns);
    uint64_t age_ns = curve_age_ns(curve, curve->count);
    struct window warm = {window_at(curve, 0).until, curve->count};
    while (curve_age_ns(curve, warm.from) < warm_ns)
        warm.from++;
    reading.is_steady = curve->count >= POINTS_MIN && age_ns >= warm_ns / 2 * 3 &&
                        !window_is_falling(curve, warm, 0) && !window_is_falling(curve, warm, 1);
    for (size_t i = 0; i < warm.from && warm_ns > 0; i++)
        reading.rest_cores += fmax(curve->points[i].rest_cores, 0) *
                              (double)(curve_age_ns(curve, i + 1) - curve_age_ns(curve, i)) /
                              (double)curve_age_ns(curve, warm.from);
    double warm_for_ns = (double)(age_ns - curve_age_ns(curve, warm.from));
    reading.latency = ratio_of(window_level(curve, warm, SERIES_LATENCY_RATIO), warm_for_ns);
    reading.cpu = ratio_of(window_level(curve, warm, SERIES_CPU_RATIO), warm_for_ns);
    reading.ratios_ns = warm_for_ns;
    return reading;
}

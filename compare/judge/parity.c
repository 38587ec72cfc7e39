#include "compare/judge/parity.h"

#include <math.h>
#include <string.h>

#include "compare/judge/figure.h"

#define RESUMED_SHARE_TOLERANCE 0.25
#define STATUS_SHARE_TOLERANCE 0.01
/* The mix is checked after every round, so chance must never explain a difference. */
#define STATUS_STANDARD_ERRORS 5

static bool names_differ(const char *baseline, const char *candidate, struct text *out)
{
    if (!*baseline || !*candidate || strcmp(baseline, candidate) == 0)
        return false;
    text_format(out, "%s against %s", baseline, candidate);
    return true;
}

static double resumed_share(const struct counts *counts)
{
    uint64_t all = counts->handshakes_full + counts->handshakes_resumed;
    return all ? (double)counts->handshakes_resumed / (double)all : NAN;
}

static bool resumption_differs(const struct arm_summary *arms, struct text *out)
{
    double baseline = resumed_share(&arms[ARM_BASELINE].counts);
    double candidate = resumed_share(&arms[ARM_CANDIDATE].counts);
    text_format(out, "%s against %s of handshakes", figure_percent(baseline).text,
                figure_percent(candidate).text);
    return fabs(baseline - candidate) > RESUMED_SHARE_TOLERANCE;
}

static double status_share(const struct arm_summary *arm, uint16_t status)
{
    for (size_t i = 0; i < arm->status_count; i++)
        if (arm->statuses[i].status == status)
            return (double)arm->statuses[i].ok / (double)arm->counts.outcomes.ok;
    return 0;
}

static bool status_differs(const struct arm_summary *arms, uint16_t status, struct text *out)
{
    double baseline = status_share(&arms[ARM_BASELINE], status);
    double candidate = status_share(&arms[ARM_CANDIDATE], status);
    double share = (baseline + candidate) / 2;
    /* A request that fails shifts the mix of the rest: that is an error, not another kind of work.
     */
    double tolerance = STATUS_SHARE_TOLERANCE;
    double variance = 0;
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        tolerance += arms[arm].error_rate;
        variance += share * (1 - share) / (double)arms[arm].counts.outcomes.ok;
    }
    if (fabs(baseline - candidate) <= tolerance + STATUS_STANDARD_ERRORS * sqrt(variance))
        return false;
    text_format(out, "%u in %s against %s of successes", status, figure_percent(baseline).text,
                figure_percent(candidate).text);
    return true;
}

static bool statuses_differ(const struct arm_summary *arms, struct text *out)
{
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        for (size_t i = 0; i < arms[arm].status_count; i++)
            if (status_differs(arms, arms[arm].statuses[i].status, out))
                return true;
    return false;
}

static bool trait_differs(const struct arm_summary *arms, enum trait trait, struct text *out)
{
    const struct negotiated *baseline = &arms[ARM_BASELINE].counts.negotiated;
    const struct negotiated *candidate = &arms[ARM_CANDIDATE].counts.negotiated;
    switch (trait) {
    case TRAIT_ALPN:
        return names_differ(baseline->alpn, candidate->alpn, out);
    case TRAIT_TLS_VERSION:
        return names_differ(baseline->tls_version, candidate->tls_version, out);
    case TRAIT_TLS_CIPHER:
        return names_differ(baseline->tls_cipher, candidate->tls_cipher, out);
    case TRAIT_TLS_GROUP:
        return names_differ(baseline->tls_group, candidate->tls_group, out);
    case TRAIT_TLS_RESUMPTION:
        return resumption_differs(arms, out);
    case TRAIT_STREAMS:
        text_format(out, "%u against %u", baseline->streams, candidate->streams);
        return baseline->streams && candidate->streams && baseline->streams != candidate->streams;
    default:
        return statuses_differ(arms, out);
    }
}

bool parity_is_broken(const struct arm_summary arms[ARMS_MAX], const struct rules *rules,
                      struct text *out)
{
    if (arms[ARM_BASELINE].counts.outcomes.ok == 0 || arms[ARM_CANDIDATE].counts.outcomes.ok == 0)
        return false;
    bool is_broken = false;
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
        struct text detail = {0};
        if (!rules->may_differ[trait] && trait_differs(arms, trait, &detail)) {
            text_format(out, "%s%s: %s", is_broken ? "; " : "", trait_name(trait),
                        text_string(&detail));
            is_broken = true;
        }
        text_free(&detail);
    }
    return is_broken;
}

bool parity_bodies_differ(const struct arm_summary arms[ARMS_MAX], const struct result_case *source,
                          double factor, struct text *out)
{
    for (size_t name = 0; source->arm_count > 1 && name < source->request_names.count; name++) {
        double bytes[ARMS_MAX];
        for (size_t arm = 0; arm < ARMS_MAX; arm++) {
            const struct outcomes *outcomes = &arms[arm].requests[name].outcomes;
            bytes[arm] = outcomes->ok ? (double)outcomes->body_bytes / (double)outcomes->ok : NAN;
        }
        if (bytes[0] > factor * bytes[1] || bytes[1] > factor * bytes[0]) {
            if (source->request_names.count > 1)
                text_format(out, "%s: ", source->request_names.items[name]);
            text_format(out, "%s against %s", units_size(bytes[0]).text, units_size(bytes[1]).text);
            return true;
        }
    }
    return false;
}

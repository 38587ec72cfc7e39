#include "compare/report/text/connections.h"

#include <string.h>

#include "compare/judge/figure.h"
#include "compare/report/layout.h"

enum {
    NAME_WIDTH = 10
};

static void tls_describe(const struct counts *counts, struct text *out)
{
    const struct negotiated *negotiated = &counts->negotiated;
    text_format(out, " (%s full handshake%s, %s resumed); %s, %s",
                units_count(counts->handshakes_full).text, figure_plural(counts->handshakes_full),
                units_count(counts->handshakes_resumed).text, negotiated->tls_version,
                negotiated->tls_cipher);
    if (negotiated->tls_group[0])
        text_format(out, ", %s", negotiated->tls_group);
    text_format(out, ", %s%s", negotiated->alpn[0] ? "ALPN " : "no ALPN", negotiated->alpn);
}

static void arm_describe(const struct counts *counts, const struct plan *plan, struct text *out)
{
    uint32_t streams = counts->negotiated.streams;
    text_format(out, "%s opened", units_count(counts->connections_opened).text);
    if (counts->negotiated.tls_version[0])
        tls_describe(counts, out);
    if (plan->protocol != PROTOCOL_H1 && streams > 0)
        text_format(out, "; %u stream%s on each", streams, figure_plural(streams));
}

static bool connections_are_notable(const struct judgement *judgement,
                                    const struct result_case *source)
{
    const struct plan *plan = &source->plan;
    uint64_t kept = (uint64_t)plan->connections * (judgement->rounds ? judgement->rounds : 1);
    if (plan->is_tls || plan->protocol != PROTOCOL_H1)
        kept = 0;
    for (size_t arm = 0; arm < source->arm_count; arm++)
        if (judgement->arms[arm].counts.connections_opened > kept)
            return true;
    return false;
}

void connections_write(const struct judgement *judgement, const struct result_case *source,
                       struct text *out)
{
    if (!connections_are_notable(judgement, source))
        return;
    struct text lines[ARMS_MAX] = {0};
    for (size_t arm = 0; arm < source->arm_count; arm++)
        arm_describe(&judgement->arms[arm].counts, &source->plan, &lines[arm]);
    const char *first = text_string(&lines[0]);
    if (source->arm_count == 1)
        layout_line(out, 4, "  %s", first);
    else if (strcmp(first, text_string(&lines[1])) == 0)
        layout_line(out, NAME_WIDTH + 3, "  %-*s %s", NAME_WIDTH, "each arm", first);
    else
        for (size_t arm = 0; arm < source->arm_count; arm++)
            layout_line(out, NAME_WIDTH + 3, "  %-*s %s", NAME_WIDTH, source->arms[arm].name,
                        text_string(&lines[arm]));
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        text_free(&lines[arm]);
}

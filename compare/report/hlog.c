#include "compare/report/hlog.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "compare/judge/evidence.h"
#include "compare/result/hdr.h"
#include "compare/result/schema.h"
#include "scenarios/base/units.h"

/* A tag ends at a comma or a space. Escaping as URLs do keeps different names apart. */
static void tag_write(const char *name, struct text *out)
{
    /* As the name is stored, so that a stored result gives the same tag. */
    struct text printable = {0};
    text_add_printable(&printable, name, strlen(name));
    for (const unsigned char *at = (const unsigned char *)text_string(&printable); *at; at++)
        text_format(out, *at > ' ' && *at < 0x7f && !strchr(",/%\"", *at) ? "%c" : "%%%02X", *at);
    text_free(&printable);
}

static void interval_write(const struct evidence *evidence, const struct sample *sample, size_t arm,
                           enum phase phase, struct text *out)
{
    struct histogram *all = memory_allocate(1, sizeof *all);
    for (size_t i = 0; i < evidence->source->request_names.count; i++)
        histogram_add(all, &sample->requests[i].latency);
    struct distribution latency = histogram_pack(all, evidence->arena);
    free(all);
    if (latency.count == 0)
        return;
    text_add(out, "Tag=");
    tag_write(evidence->source->name, out);
    text_format(out, "/%s/%s,%.3f,%.3f,%.3f,", schema_arm_name(evidence->source, arm),
                phase_name(phase), (double)sample->start_ns / NS_PER_S,
                (double)sample->phase_ns / NS_PER_S, (double)latency.max_ns / NS_PER_MS);
    hdr_encode(&latency, out);
    text_add(out, "\n");
}

static void case_write(const struct result_case *source, struct text *out)
{
    struct arena arena = {0};
    struct evidence evidence = evidence_gather(source, &arena);
    if (source->diff.is_unpaired)
        text_add(out, "#[Unpaired: each arm's times count from the start of its own run]\n");
    for (size_t i = 0; i < evidence.count; i++)
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
            for (size_t arm = 0; arm < source->arm_count; arm++) {
                const struct sample *sample = evidence_sample(&evidence, i, arm, phase);
                if (sample)
                    interval_write(&evidence, sample, arm, phase, out);
            }
    arena_free(&arena);
}

void report_hlog(const struct assessment *assessment, struct text *out)
{
    const struct result *result = assessment->result;
    struct tm parts = {0};
    bool has_date = result->started && strptime(result->started, "%Y-%m-%dT%H:%M:%S", &parts);
    double started_s = has_date ? (double)timegm(&parts) : 0;
    text_format(out,
                "#[Histogram log format version 1.3]\n"
                "#[Latency from abload, in nanoseconds; Interval_Max is in milliseconds]\n"
                "#[StartTime: %.3f (seconds since epoch)]\n"
                "#[BaseTime: %.3f (seconds since epoch)]\n"
                "\"StartTimestamp\",\"Interval_Length\",\"Interval_Max\","
                "\"Interval_Compressed_Histogram\"\n",
                started_s, started_s);
    for (size_t i = 0; i < result->case_count; i++)
        case_write(&result->cases[i], out);
}

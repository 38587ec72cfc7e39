#include <math.h>

#include "compare/report/html/sections.h"

static void pairs_write(const struct pairs *pairs, struct text *out)
{
    for (size_t i = 0; i < pairs->count; i++)
        markup_fact(out, pairs->items[i].key, pairs->items[i].value);
}

/* Writes `facts` under a heading, unless there are none, and empties them. */
static void facts_flush(struct text *out, const char *title, struct text *facts)
{
    if (facts->length) {
        markup(out, "<h3>%s</h3>", title);
        text_format(out, "<dl class='facts'>\n%s</dl>\n", facts->bytes);
    }
    text_free(facts);
}

static void identity_write(const struct identity *arm, const struct counts *counts,
                           struct text *out)
{
    struct text facts = {0};
    markup_fact(&facts, "URL", arm->url);
    markup_fact(&facts, "start", arm->start);
    markup_fact(&facts, "executable", arm->executable);
    markup_fact(&facts, "SHA-256", arm->executable_sha256);
    pairs_write(&arm->artifacts, &facts);
    markup_fact(&facts, "CPU from", arm->cpu_source);
    markup_fact(&facts, "no CPU figure", arm->cpu_missing);
    if (counts->connections_opened)
        markup_fact(&facts, "connections opened", units_count(counts->connections_opened).text);
    markup_fact(&facts, "TLS version", counts->negotiated.tls_version);
    markup_fact(&facts, "TLS cipher", counts->negotiated.tls_cipher);
    markup_fact(&facts, "TLS group", counts->negotiated.tls_group);
    markup_fact(&facts, "ALPN", counts->negotiated.alpn);
    facts_flush(out, arm->name, &facts);
}

void html_setup(const struct subject *subject, struct text *out)
{
    const struct result_case *source = subject->source;
    struct text body = {0};
    struct text facts = {0};
    for (size_t arm = 0; arm < source->arm_count; arm++)
        identity_write(&source->arms[arm], &subject->judgement->arms[arm].counts, &body);
    pairs_write(&source->params, &facts);
    facts_flush(&body, "parameters", &facts);
    pairs_write(&source->labels, &facts);
    facts_flush(&body, "labels", &facts);
    pairs_write(&source->held_fixed, &facts);
    markup_fact(&facts, "fingerprint", source->fingerprint);
    if (facts.length)
        text_format(&body,
                    "<details><summary>What was held fixed</summary>"
                    "<dl class='facts'>\n%s</dl></details>\n",
                    facts.bytes);
    text_free(&facts);
    markup_section(out, "What was measured", NULL, &body);
}

static void host_write(const struct host *host, struct text *out)
{
    struct text facts = {0};
    markup_fact(&facts, "processor", host->cpu_model);
    if (host->cpus)
        markup(&facts, "<div><dt>CPUs</dt><dd>%zu usable of %zu</dd></div>\n",
               (size_t)host->usable_cpus, (size_t)host->cpus);
    if (isfinite(host->memory_bytes) && host->memory_bytes > 0)
        markup_fact(&facts, "memory", units_size(host->memory_bytes).text);
    markup_fact(&facts, "kernel", host->kernel);
    markup_fact(&facts, "architecture", host->architecture);
    markup_fact(&facts, "governor", host->governor);
    markup_fact(&facts, "virtualization", host->virtualization);
    facts_flush(out, "host", &facts);
}

void html_origin(const struct result *result, struct text *out)
{
    struct text body = {0};
    struct text facts = {0};
    if (result->command_line)
        markup(&body, "<pre class='command'>%s</pre>\n", result->command_line);
    host_write(&result->host, &body);
    pairs_write(&result->labels, &facts);
    facts_flush(&body, "labels", &facts);
    markup_fact(&facts, "abload", result->version);
    markup_fact(&facts, "method", units_count(result->method_version).text);
    pairs_write(&result->libraries, &facts);
    facts_flush(&body, "versions", &facts);
    markup_section(out, result->command_line ? "To repeat it" : "Where it ran", NULL, &body);
}

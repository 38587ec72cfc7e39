/* The parts of the page. Each writes nothing if the record has nothing for it. */
#pragma once

#include "compare/judge/evidence.h"
#include "compare/judge/judgement.h"
#include "compare/report/html/chart.h"
#include "compare/report/html/markup.h"

/* One case, as the sections see it. */
struct subject {
    const struct result_case *source;
    const struct judgement *judgement;
    struct evidence evidence;
    struct arena *arena; /* lasts as long as the page is being written */
};

/* subject.c */
enum tone verdict_tone(enum verdict verdict);
/* With its sign, if the figure is only a lower bound. */
struct quantity bound_figure(enum metric metric, double value, bool is_lower_bound);
struct quantity subject_figure(const struct subject *subject, enum metric metric, size_t arm);
/* The verdict as a badge, which tells of an exception. */
void subject_badge(const struct subject *subject, struct text *out);
/* An empty chart whose series are the arms. */
struct chart subject_chart(const struct subject *subject, const char *title);
/* The change at which a metric's margin lies: negative where more is better. */
double margin_change(enum metric metric, double margin);
/* "+3.1% to +4.0%"; either end may be open or unknown. */
void interval_describe(enum metric metric, double low, double high, struct text *out);

/* metrics.c */
void html_intervals(const struct subject *subject, struct text *out);
void html_figures(const struct subject *subject, struct text *out);
void html_rules(const struct subject *subject, struct text *out);
/* rounds.c, latency.c, timeline.c, parts.c */
void html_rounds(const struct subject *subject, struct text *out);
void html_latency(const struct subject *subject, struct text *out);
void html_timeline(const struct subject *subject, struct text *out);
void html_parts(const struct subject *subject, struct text *out);
/* trouble.c */
void html_findings(const struct subject *subject, struct text *out);
void html_errors(const struct subject *subject, struct text *out);
/* provenance.c */
void html_setup(const struct subject *subject, struct text *out);
void html_origin(const struct result *result, struct text *out);
/* cases.c */
void html_cases(const struct subject *subjects, size_t count, struct text *out);
/* style.c */
void html_style(struct text *out);

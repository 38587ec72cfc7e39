/* Phrases that the reports share. */
#pragma once

#include "compare/judge/judgement.h"
#include "scenarios/base/units.h"

#define WORDS_REJUDGED "Judged again: these are not the rules that it was measured with."

/* "REGRESSION" */
struct quantity words_banner(enum verdict verdict);

/* That of the verdict; but "ERRORS" for a run that passes although many requests failed. */
struct quantity words_case_banner(const struct judgement *judgement);

/* "PASS: the worst of 3 cases (3 pass)" */
void words_tally(const struct judgement *judgements, size_t count, struct text *out);

/* "h1, 64 connections, 1 thread, equal load 10.0k/s; 16 rounds in 70.0 s" */
void words_load(const struct judgement *judgement, const struct result_case *source,
                struct text *out);

/* "under 50.0 ms: met (12.0 ms)" */
void words_limit(const struct metric_judgement *judged, const struct limit *limit,
                 enum metric metric, struct text *out);

/* Whether it was applied. */
const char *words_waiver(const struct waiver *waiver);

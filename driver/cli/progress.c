#include "driver/cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "compare/report/report.h"
#include "compare/report/setup.h"
#include "scenarios/base/units.h"

/* A terminal has one line, redrawn. A log gets a line now and then. Neither has colour. */
enum {
    TICKS_PER_LOG_LINE = 20,
    WIDTH_IF_UNKNOWN = 80
};

/* The width of the terminal, or 0 for a log. */
static size_t progress_width(void)
{
    const char *term = getenv("TERM");
    struct winsize size;
    if ((term && strcmp(term, "dumb") == 0) || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col > 0 ? size.ws_col : WIDTH_IF_UNKNOWN;
}

void progress_clear(void)
{
    if (progress_width() > 0)
        fputs("\r\033[K", stderr);
}

static void progress_on_plan(const struct result *result, size_t index)
{
    struct text plan = {0};
    report_plan(result, index, &plan);
    progress_clear();
    fputs(text_string(&plan), stderr);
    text_free(&plan);
}

static void progress_on_round(const struct result *result, size_t index, struct text *summary)
{
    if (result->cases[index].plan.rounds != 1)
        report_progress(result, index, summary);
}

/* The most useful parts come first, since a narrow terminal cuts the line. */
static void progress_describe(const struct tick *tick, struct text *line)
{
    uint64_t left_s = (tick->left_ns + NS_PER_S - 1) / NS_PER_S;
    text_add(line, tick->summary[0] ? tick->summary : tick->activity);
    if (left_s > 0)
        text_format(line, " | %u:%02u left", (unsigned)(left_s / 60), (unsigned)(left_s % 60));
    if (tick->ok + tick->failed == 0)
        return;
    text_format(line, " | %s/s", units_number(tick->rate).text);
    if (!tick->summary[0])
        text_format(line, ", %s ok, %s failed", units_count(tick->ok).text,
                    units_count(tick->failed).text);
    if (!isnan(tick->latency_ns))
        text_format(line, ", mean %s", units_time(tick->latency_ns).text);
}

static void progress_on_tick(const struct tick *tick)
{
    size_t width = progress_width();
    if (width == 0 && tick->count % TICKS_PER_LOG_LINE != 0)
        return;
    struct text line = {0};
    progress_describe(tick, &line);
    if (width > 0)
        fprintf(stderr, "\r\033[K%.*s", (int)width - 1, text_string(&line));
    else
        fprintf(stderr, "%s\n", text_string(&line));
    text_free(&line);
}

static void progress_on_build(const struct arm *arm)
{
    progress_clear();
    if (arm->revision.is_checked_out)
        fprintf(stderr, "building the %s, %.*s%s\n", arm->name, COMMIT_SHOWN_DIGITS,
                arm->revision.commit, arm->revision.is_dirty ? " with uncommitted changes" : "");
    else
        fprintf(stderr, "building the %s\n", arm->name);
}

static void progress_on_warning(const char *message)
{
    progress_clear();
    fprintf(stderr, "abload: warning: %s\n", message);
}

static void progress_on_step(const char *line)
{
    fprintf(stderr, "%s\n", line);
}

static const struct observer case_observer = {
    .on_warning = progress_on_warning,
    .on_build = progress_on_build,
    .on_plan = progress_on_plan,
    .on_round = progress_on_round,
    .on_tick = progress_on_tick,
};

static const struct observer warning_observer = {.on_warning = progress_on_warning};

const struct study_observer progress_observer = {&case_observer, progress_on_step};
const struct study_observer progress_quiet_observer = {&warning_observer, NULL};

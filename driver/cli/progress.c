#include "driver/cli/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "compare/report/report.h"

/* A log gets a line for every few rounds; a terminal has one line, redrawn. */
enum {
    ROUNDS_PER_LOG_LINE = 4
};

/* The width of the terminal, or 0 for a log. */
static int progress_width(void)
{
    const char *term = getenv("TERM");
    struct winsize size;
    if ((term && strcmp(term, "dumb") == 0) || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col;
}

void progress_end(void)
{
    if (progress_width() > 0)
        fputs("\r\033[K", stderr);
}

static void progress_show(const char *line)
{
    int width = progress_width();
    if (width > 0)
        fprintf(stderr, "\r\033[K%.*s", width - 1, line);
    else
        fprintf(stderr, "%s\n", line);
}

static void progress_on_pilot(const struct result *result, size_t index)
{
    (void)result;
    (void)index;
    progress_show("pilot: warming up, and finding the plan");
}

static void progress_on_plan(const struct result *result, size_t index)
{
    struct text plan = {0};
    report_plan(result, index, &plan);
    progress_end();
    fputs(text_string(&plan), stderr);
    text_free(&plan);
}

static void progress_on_round(const struct result *result, size_t index)
{
    const struct result_case *current = &result->cases[index];
    bool is_log = progress_width() == 0;
    if (current->plan.rounds == 1 || (is_log && current->round_count % ROUNDS_PER_LOG_LINE != 0))
        return;
    struct text line = {0};
    report_progress(result, index, &line);
    progress_show(text_string(&line));
    text_free(&line);
}

static void progress_on_build(const struct arm *arm)
{
    progress_end();
    fprintf(stderr, "building the %s\n", arm->name);
}

static void progress_on_warning(const char *message)
{
    progress_end();
    fprintf(stderr, "abload: warning: %s\n", message);
}

const struct observer progress_observer = {
    .on_warning = progress_on_warning,
    .on_build = progress_on_build,
    .on_pilot = progress_on_pilot,
    .on_plan = progress_on_plan,
    .on_round = progress_on_round,
};

const struct observer progress_quiet_observer = {.on_warning = progress_on_warning};

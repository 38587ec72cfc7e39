/* Measures the cases that a study proposes. */
#pragma once

#include "compare/study/study.h"
#include "driver/experiment/observer.h"

/* Who is told how a study is going. */
struct study_observer {
    const struct observer *cases; /* of the builds, and of each case */
    /* After each case of an adaptive study, whose cases tell `cases` only of warnings; or NULL. */
    void (*on_step)(const char *line);
};

/* Runs the builds, and then the study that `command` names on each scenario in turn. Whatever goes
 * wrong is recorded in the result. Once `stop_descriptor` is readable, each further case ends at
 * once and is recorded as interrupted. */
struct result study_run(const char *command, const struct scenario *scenarios, size_t count,
                        int stop_descriptor, const struct study_observer *observer);

/* Prints what `abload try` sends and gets, without its secrets. */
#pragma once

#include "compare/result/mask.h"
#include "driver/experiment/rehearsal.h"

struct transcript {
    struct audience audience;
    const struct scenario *scenario; /* the caller sets it */
    struct mask mask;
    /* A secret may be known as one only after it was seen, so each part is printed at its end. */
    struct text part;
    size_t steps_ok, failures;
};

void transcript_open(struct transcript *transcript, const struct invocation *invocation);

/* Prints the last line. */
void transcript_close(struct transcript *transcript);

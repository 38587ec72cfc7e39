/* Tells on standard error how an experiment is going, between its rounds. */
#pragma once

#include "driver/experiment/experiment.h"

extern const struct observer progress_observer;
extern const struct observer progress_quiet_observer; /* warnings only */

/* Clears the line that a terminal was left with. */
void progress_end(void);

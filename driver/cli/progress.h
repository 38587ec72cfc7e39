/* Tells on standard error how an experiment is going, between its rounds. */
#pragma once

#include "driver/experiment/experiment.h"

extern const struct observer progress_observer;

/* Clears the line that a terminal was left with. */
void progress_end(void);

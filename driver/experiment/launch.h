/* Gets one arm's server from a command or a URL to the point where it can take load. */
#pragma once

#include "driver/experiment/stage.h"

/* Starts it if it has a command, finds its address, and waits until it is ready. */
MUST_CHECK bool launch_bring_up(struct stage *stage, size_t arm);

/* Opens its meter, unless it has one or cannot have one. */
void launch_meter(struct stage *stage, size_t arm, const struct address *address);

void launch_take_down(struct contender *contender);

/* Keeps CPUs from going idle. A virtual CPU that idles is handed to another guest and comes back
 * late, and a real one sleeps and slows its clock. The spinners yield to everything else. They have
 * a process of their own, so their time is never the driver's, and it ends when abload does. */
#pragma once

#include <sys/types.h>

#include "scenarios/base/error.h"
#include "scenarios/cpus.h"

/* Zeroed: none run. */
struct spinners {
    pid_t pid;
    int channel;
};

/* One on each CPU. */
MUST_CHECK bool spinners_start(struct spinners *spinners, const struct cpus *cpus,
                               struct error *error);

/* The CPU time that they have used. */
double spinners_cpu_ns(const struct spinners *spinners);

void spinners_stop(struct spinners *spinners);

/* Call first in main(). It returns unless this process was started by spinners_start(). */
void spinners_main(int argc, char **argv);

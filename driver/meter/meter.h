/* Reads what a server spends, from whichever source suits it. It never signals or pins anything. */
#pragma once

#include "compare/result/result.h"
#include "driver/meter/subject.h"

struct meter;

/* Call once the server is ready. NULL when it cannot be metered; `why` then says what to set. */
struct meter *meter_open(const struct meter_subject *subject, struct error *why);
void meter_close(struct meter *meter);

/* The name of its source, such as "cgroup". */
const char *meter_source(const struct meter *meter);

/* Whether there is a meter (not NULL) that asks the kernel, which costs the server nothing. */
bool meter_is_local(const struct meter *meter);

/* The local process that serves, or 0 if there is none or no meter (NULL). */
pid_t meter_serving(const struct meter *meter);

/* Totals since the server started; unknown if it is gone or there is no meter (NULL). */
struct usage meter_read(struct meter *meter);

/* The same, for CPU time only. With a local meter it is cheap enough to ask between slices. */
double meter_read_cpu_ns(struct meter *meter);

/* How far meter_read_cpu_ns() may lag behind a server that rests. */
double meter_step_ns(struct meter *meter);

/* Whether a thread is running or waiting for a CPU; false if that cannot be seen. */
bool meter_has_runnable_thread(const struct meter *meter);

/* Some faults of a meter show only under load, so it samples the server from a thread, once in a
 * case. Start that before the first load, and stop it after some. The end of a phase stops it too.
 */
void meter_start_sampling(struct meter *meter);
void meter_stop_sampling(struct meter *meter);

/* The readings before and after a measured phase. False, with `why`, if the phase's CPU time cannot
 * be trusted; `usage` is unknown if nothing of it can. */
struct usage meter_begin_phase(struct meter *meter);
MUST_CHECK bool meter_end_phase(struct meter *meter, struct usage *usage, struct error *why);

/* The local processes that it meters, if any. The caller frees the list. */
struct processes meter_list_processes(const struct meter *meter);

/* The CPUs that the server may run on; false if that is not known, as for another machine. */
bool meter_cpus(struct meter *meter, struct cpus *cpus);

/* What a server spends according to its metrics page, and how far that page can be trusted. */
#pragma once

#include "driver/server/meter.h"

struct page_meter;

/* NULL if the page cannot be read. What is learnt goes into `habits`, which must outlive it. */
struct page_meter *page_meter_open(const struct meter_subject *subject, struct arm_habits *habits,
                                   struct error *why);
void page_meter_close(struct page_meter *meter);

struct usage page_meter_read(struct page_meter *meter);

/* The resolution of a reading. */
double page_meter_step_ns(struct page_meter *meter);

/* A watch_look that samples the counter until its step is known. It may run beside the calls
 * above. */
uint64_t page_meter_look(void *context);

void page_meter_begin_phase(struct page_meter *meter);

/* Both take the growth of the counter in the phase. The first sets the habits' fault if the page
 * counts only some of the server. The second is false if the growth is too few steps to tell. */
void page_meter_check_workers(struct page_meter *meter, double cpu_ns);
MUST_CHECK bool page_meter_check_step(struct page_meter *meter, double cpu_ns, struct error *why);

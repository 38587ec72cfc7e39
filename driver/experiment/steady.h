/* Tells from a server's mean latency, slice by slice, when it has finished warming up. Pure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed curve is empty. */
struct curve {
    struct curve_point {
        uint64_t end_ns; /* time under load so far */
        double latency_ns;
    } * points;
    size_t count;
};

void curve_add(struct curve *curve, uint64_t length_ns, double latency_ns);
void curve_free(struct curve *curve);

/* The time under load that it took to come near this latency; NaN if it has not. */
double curve_time_to_ns(const struct curve *curve, double latency_ns);

/* The same for the latest level. The curve must not be empty. */
uint64_t curve_warmup_ns(const struct curve *curve);

/* Whether that level has lasted long enough to be believed. */
bool curve_is_steady(const struct curve *curve);

/* A simulated machine: a virtual clock, and the servers on it. It is a case's host. */
#pragma once

#include "driver/host/host.h"
#include "driver/simulation/model.h"

/* What is simulated. Both servers share one core. */
struct simulation {
    struct model models[ARMS_MAX];
    uint64_t seed;
    double drift; /* the machine's speed is log-normal with this deviation, anew every 250 ms */
    uint64_t driver_ns;    /* the driver's CPU time for a request */
    uint64_t interrupt_ns; /* when the user asks for a stop; 0 for never */
};

struct simulated_server {
    struct model_server run;
    bool is_up, is_paused, has_own_core;
    double idle_cpu_ns;
    uint32_t starts;
};

struct simulated_machine {
    struct server_host base;
    const struct simulation *simulation;
    uint64_t now_ns;
    struct simulated_server servers[ARMS_MAX];
};

void simulated_machine_init(struct simulated_machine *machine, const struct simulation *simulation);

/* Lets time pass. */
void simulated_machine_advance(struct simulated_machine *machine, uint64_t time_ns);

/* How many times as slow as it can be the arm's server is now. */
double simulated_machine_slowdown(const struct simulated_machine *machine, size_t arm);

bool simulated_machine_is_stopped(const struct simulated_machine *machine, uint64_t now_ns);
bool simulated_machine_has_crashed(const struct simulated_machine *machine, size_t arm,
                                   uint64_t now_ns);

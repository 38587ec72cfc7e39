/* What a server and its machine spent. Figures are doubles so that NaN can say "not known"; they
 * are whole numbers, and exact. */
#pragma once

struct usage {
    double cpu_ns; /* user plus system, of the whole process tree */
    double user_ns, system_ns;
    double minor_faults, major_faults;
    double voluntary_switches, involuntary_switches;
    double memory_bytes;      /* resident; in a difference, how much it grew */
    double memory_peak_bytes; /* the highest so far; in a difference, the later reading's */
    double resolution_ns;     /* how far `cpu_ns` may be off through the meter's rounding */
    /* Changes whenever a child exits, since only then does their rounding enter a difference. It
     * is not part of the server's use, and is not stored. */
    double exit_marker;
};

/* All NaN. */
struct usage usage_unknown(void);

/* Time on the CPUs that driver and servers are pinned to (all of them, if nothing is pinned). */
struct machine_time {
    double total_ns;
    double stolen_ns;  /* by the hypervisor */
    double foreign_ns; /* spent on processes other than abload and the servers */
};

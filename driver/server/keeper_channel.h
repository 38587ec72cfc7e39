/* What abload and a keeper process (keeper.h) say to each other. */
#pragma once

#include "driver/server/shell.h"
#include "scenarios/base/units.h"

#define KEEPER_STOP_TIMEOUT_NS (30 * NS_PER_S)

struct keeper_orders {
    struct shell_command start;
    const char *stop; /* or NULL; it runs like `start` */
    const char *folder;
    bool may_run_elsewhere; /* a start that succeeds need leave no process behind */
    bool reports_success;   /* the command is meant to end, and abload waits for that */
};

/* Starts a keeper that runs the command with its output in `log`. -1 on failure. The caller
 * closes `channel` either way. */
pid_t keeper_start(const struct keeper_orders *orders, int log, int *channel, struct error *error);

enum keeper_event {
    KEEPER_NO_EVENT,
    KEEPER_SERVER_GONE, /* the message says how */
    KEEPER_STOP_FAILED, /* likewise */
    KEEPER_SUCCEEDED,   /* the command, whatever it left running */
    KEEPER_ENDED,       /* the keeper itself is no more */
};

/* Waits for the next event until the deadline; 0 only looks. */
enum keeper_event keeper_receive(int channel, uint64_t deadline_ns, struct error *message);

/* Asks for an orderly stop, after which the keeper ends. */
void keeper_request_stop(int channel);

/* The keeper's own side, where the channel is standard input and the log standard output. */
bool keeper_is_invoked(int argc, char **argv);
bool keeper_read_orders(struct keeper_orders *orders, struct arena *arena);
void keeper_report(enum keeper_event event, const struct error *message);

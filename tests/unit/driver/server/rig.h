/* A started server for tests. Its command finds the test program itself in $SELF. */
#pragma once

#include "driver/os/process.h"
#include "driver/server/server.h"

struct rig {
    struct arena arena;
    struct arm arm;
    struct cpus cpus;
    uint16_t port;
    struct server *server;
    const char *folder; /* the test's own, also in $SHARED */
};

/* For cmocka: the state is a rig whose server is not yet started. */
int rig_set_up(void **state);
int rig_tear_down(void **state);
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_set_up, rig_tear_down)

void rig_start(struct rig *rig, const char *command);
void rig_stop(struct rig *rig);

/* Waits until the log holds `words`, and returns its tail. */
const char *rig_await_log(struct rig *rig, const char *words);

/* Waits until the server is gone, and returns how. */
const char *rig_await_exit(struct rig *rig);

/* Writes a file below the test's folder, and returns its path. */
const char *rig_write(struct rig *rig, const char *name, const char *contents);

/* Sleeps briefly, and fails the test once a wait has taken far too long. Count from 0. */
void rig_wait(unsigned attempt);

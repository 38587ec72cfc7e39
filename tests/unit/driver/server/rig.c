#include "tests/unit/driver/server/rig.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "driver/os/affinity.h"
#include "driver/os/port.h"
#include "driver/server/scratch.h"
#include "tests/unit/unit.h"

int rig_set_up(void **state)
{
    struct rig *rig = memory_allocate(1, sizeof *rig);
    *state = rig;
    struct error error;
    char self[PATH_MAX];
    assert_non_null(realpath("/proc/self/exe", self));
    assert_true(affinity_add(0, &rig->cpus));
    assert_true(port_find_free(&rig->port, &error));
    rig->arm.name = "baseline";
    rig->folder = scratch_create(&rig->arena, &error);
    assert_non_null(rig->folder);
    pairs_add(&rig->arm.env, &rig->arena, "SELF", self);
    pairs_add(&rig->arm.env, &rig->arena, "SHARED", rig->folder);
    return 0;
}

int rig_tear_down(void **state)
{
    struct rig *rig = *state;
    rig_stop(rig);
    scratch_remove(rig->folder);
    arena_free(&rig->arena);
    free(rig);
    return 0;
}

void rig_start(struct rig *rig, const char *command)
{
    struct error error;
    rig->arm.start = command;
    rig->server = server_start(&(struct server_launch){&rig->arm, rig->port, 3, rig->cpus}, &error);
    assert_non_null(rig->server);
}

void rig_stop(struct rig *rig)
{
    server_stop(rig->server);
    rig->server = NULL;
}

void rig_wait(unsigned attempt)
{
    assert_true(attempt < 15000);
    usleep(2000);
}

const char *rig_await_log(struct rig *rig, const char *words)
{
    for (unsigned attempt = 0;; rig_wait(attempt++)) {
        struct text tail = {0};
        server_log_tail(rig->server, &tail);
        const char *found = strstr(text_string(&tail), words);
        found = found ? arena_string(&rig->arena, text_string(&tail)) : NULL;
        text_free(&tail);
        if (found)
            return found;
    }
}

const char *rig_await_exit(struct rig *rig)
{
    struct error how;
    for (unsigned attempt = 0; !server_exited(rig->server, &how);)
        rig_wait(attempt++);
    return arena_string(&rig->arena, how.message);
}

const char *rig_write(struct rig *rig, const char *name, const char *contents)
{
    char *path = arena_format(&rig->arena, "%s/%s", rig->folder, name);
    for (char *slash = path + strlen(rig->folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(contents, file);
    fclose(file);
    return path;
}

/* Writes a starter scenario. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "driver/cli/commands.h"
#include "driver/cli/message.h"

static const char starter[] =
    "# `abload check FILE` validates this scenario, and `abload compare FILE` runs it.\n"
    "# Paths are relative to this file. `abload schema` prints a JSON Schema for your editor.\n"
    "version: 1\n"
    "hypothesis: The candidate costs no more than the baseline.\n"
    "\n"
    "# Replace these commands with your own, which must listen on $PORT. For a server that\n"
    "# is already running, give `url: http://127.0.0.1:8080/` in place of `start`.\n"
    "baseline:\n"
    "  start: '\"$ABLOAD_FIXTURE\" --port $PORT --work 60'    # abload-fixture, the bundled "
    "server\n"
    "candidate:\n"
    "  start: '\"$ABLOAD_FIXTURE\" --port $PORT --work 60'    # try 72, to see a regression\n"
    "\n"
    "ready: {path: /, timeout: 30s}\n"
    "protocol: h1                # or h2 (over TLS), h2c, h2c-upgrade\n"
    "load:\n"
    "  connections: 16           # or ${matrix:connections}, with the matrix below\n"
    "  # rate: 2000              # a second; by default flat out, and then at an equal rate\n"
    "\n"
    "# matrix:                   # one case for each combination\n"
    "#   connections: [8, 64]\n"
    "\n"
    "requests:\n"
    "  - name: home\n"
    "    path: /\n"
    "  # - name: order\n"
    "  #   method: POST\n"
    "  #   path: /orders/${random:1-1000}\n"
    "  #   headers:\n"
    "  #     Authorization: Bearer ${env:TOKEN}\n"
    "  #   body: '{\"n\": ${seq}}'\n"
    "  #   expect: {status: 201}\n"
    "\n"
    "# gates:                    # how much worse the candidate may be; these are the defaults\n"
    "#   throughput: 5%\n"
    "#   cpu_per_request: 5%\n"
    "#   error_rate: 0.1pp\n"
    "# limits:                   # absolute bounds on the candidate\n"
    "#   latency_p99: {max: 50ms}\n"
    "\n"
    "experiment:\n"
    "  max_time: 2m              # without a verdict by then, it is inconclusive\n";

static bool starter_save(const char *path, struct error *error)
{
    bool is_stdout = strcmp(path, "-") == 0;
    FILE *file = is_stdout ? stdout : fopen(path, "wxe");
    if (!file && errno == EEXIST)
        return error_set(error, "%s already exists; name another file, or - for standard output",
                         path);
    if (!file)
        return error_set(error, "cannot write %s: %s", path, strerror(errno));
    bool is_written = fputs(starter, file) != EOF;
    is_written &= (is_stdout ? fflush(file) : fclose(file)) == 0;
    if (is_written)
        return true;
    error_set(error, "cannot write %s: %s", path, strerror(errno));
    if (!is_stdout)
        unlink(path);
    return false;
}

int command_init(const struct invocation *invocation)
{
    const char *path = invocation->starter_path;
    struct error error;
    bool is_saved = starter_save(path, &error);
    if (!is_saved)
        message_complain(invocation, &error);
    else if (strcmp(path, "-") != 0)
        printf("Wrote %s. Try it with: abload compare %s\n", path, path);
    return is_saved ? EXIT_PASS : EXIT_USAGE;
}

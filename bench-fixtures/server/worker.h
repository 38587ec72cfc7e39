/* One serving thread: a loop, a listening socket, and buffers that its connections share. */
#pragma once

#include <openssl/ssl.h>
#include <uv.h>

#include "bench-fixtures/server/alarms.h"
#include "bench-fixtures/server/behaviour.h"

#define WORKER_BUFFER_BYTES (64 * 1024)

struct worker {
    uv_loop_t loop;
    uv_tcp_t listener;
    uv_check_t after_batch;
    struct alarms alarms;
    struct behaviour *behaviour;
    SSL_CTX *tls;    /* NULL in the clear */
    bool has_served; /* a counted request or its reply was handled in this turn of the loop */
    struct text output;
    char input[WORKER_BUFFER_BYTES];
    char scratch[WORKER_BUFFER_BYTES];
};

/* Starts a thread that serves `listener_fd` until the program ends. */
MUST_CHECK bool worker_start(struct behaviour *behaviour, SSL_CTX *tls, int listener_fd,
                             struct error *error);

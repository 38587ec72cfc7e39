/* $ABLOAD_TMP: the folder of one server start, with its templates and its log. */
#pragma once

#include <stdint.h>

#include "scenarios/base/memory.h"
#include "scenarios/base/text.h"

/* Its absolute path, or NULL. Other users can pass through it, but not list it. */
const char *scratch_create(struct arena *arena, struct error *error);
void scratch_remove(const char *folder);

/* Appends `bytes` with ${PORT} and ${ABLOAD_TMP} filled in. */
void scratch_expand(struct text *out, const char *bytes, size_t length, const char *folder,
                    uint16_t port);

/* Copies a template into the folder under its base name, expanded. */
MUST_CHECK bool scratch_add_template(const char *folder, const char *path, uint16_t port,
                                     struct error *error);

/* A descriptor that appends to the log and can read it, or -1. */
int scratch_open_log(const char *folder, struct error *error);

/* Gives the disk space of all but the log's end back, once there is much of it. */
void scratch_trim_log(int log);

void scratch_add_log_tail(int log, struct text *out);

/* A scenario while it is being read, with a note of where each of its settings was written. */
#pragma once

#include "scenarios/input/problems.h"
#include "scenarios/options/option.h"

/* Each is read after the one before, and overrides it. */
enum layer {
    LAYER_DEFAULT,
    LAYER_FILE,
    LAYER_FLAG
};

/* Where the user set a field. */
struct assignment {
    const void *field;
    const struct option *option;
    struct place place;
    enum layer layer;
    bool is_refused; /* the value was wrong, and that has been reported */
};

/* A --resolve, which is applied once the arms' URLs are known. */
struct resolve_rule {
    struct arm *arm;
    const char *text;
    const char *host; /* NULL for any */
    uint16_t port;    /* 0 for any */
    const char *address;
    struct place place;
};

struct builder {
    struct invocation *invocation;
    struct arena *arena;
    struct problems *problems;
    struct scenario *scenario; /* NULL while the invocation's own options are read */
    enum command kind;         /* the command whose defaults and options apply */
    enum layer layer;
    const char *folder;                /* of the scenario file; NULL for the current one */
    struct place arm_places[ARMS_MAX]; /* where each arm starts */
    struct assignment *assignments;
    size_t assignment_count;
    struct resolve_rule *resolve_rules;
    size_t resolve_rule_count;
};

/* Notes an assignment, unless it is of a default. */
void builder_record(struct builder *builder, struct assignment assignment);

/* The last time that the user set a field; NULL if it holds its default. */
const struct assignment *builder_assignment(const struct builder *builder, const void *field);

/* Where to report a conflict between two fields: where the later one that the user set is. */
struct place builder_place(const struct builder *builder, const void *field, const void *other);

/* Whether the user's value for a field was wrong. That has been reported already. */
bool builder_is_refused(const struct builder *builder, const void *field);

/* Reports `error` at the key that set `field`, which the user must have set. */
void builder_refuse(struct builder *builder, const void *field, const struct error *error);

/* Settings while they are being read: first the defaults, then the file, then the flags. */
#pragma once

#include "scenarios/input/document.h"
#include "scenarios/options/option.h"

enum layer {
    LAYER_DEFAULT,
    LAYER_FILE,
    LAYER_FLAG
};

/* That the user set a field, and where. */
struct origin {
    const void *field;
    const struct option *option;
    struct place place;
    enum layer layer;
    bool is_refused;
};

/* A --resolve, which waits until the arms' URLs are known. */
struct redirect {
    struct arm *arm;
    const char *text;
    const char *host; /* NULL for any */
    uint16_t port;    /* 0 for any */
    const char *address;
    struct place place;
};

struct draft {
    struct arena *arena;
    struct problems *problems;
    struct text *warnings;
    struct scenario *scenario; /* NULL while the invocation's own options are read */
    enum command kind;         /* the command whose defaults and options apply */
    bool is_capacity;          /* `kind` then only tells one arm from two */
    enum layer layer;
    const char *folder;                /* of the scenario file; NULL for the current one */
    struct place arm_places[ARMS_MAX]; /* where each arm starts */
    struct origin *origins;
    size_t origin_count;
    struct redirect *redirects;
    size_t redirect_count;
    struct strings *inputs; /* every path that the invocation's cases name */
    struct table **tables;  /* the data files and lists that the invocation has read */
};

/* Whether a value may be written as a list, and as a map. */
bool option_takes_list(const struct option *option);
bool option_takes_map(const struct option *option);

/* Gives every option of a scope its default. `owner` is that scope's struct. */
void draft_default(struct draft *draft, enum option_scope scope, void *owner);

/* Adds a request with its defaults. The pointer lasts, for `capacity` requests in all. */
struct request *draft_add_request(struct draft *draft, size_t capacity);

/* Sets an option from what was written at `place`, or adds problems. */
void draft_set(struct draft *draft, const struct option *option, void *owner,
               const struct node *value, struct place place);
/* The same for each member of a map that has keys of its own. `what` is the map, as "a stage". */
void draft_set_members(struct draft *draft, const struct option *(*key_at)(size_t), void *owner,
                       const struct node *map, const char *what);
void draft_set_text(struct draft *draft, const struct option *option, void *owner, const char *text,
                    struct place place);

void draft_record(struct draft *draft, struct origin origin);

/* The last time that the user set a field; NULL if it holds its default. */
const struct origin *draft_origin(const struct draft *draft, const void *field);

/* Where to report a conflict between two fields: where the later one that the user set is. */
struct place draft_place(const struct draft *draft, const void *field, const void *other);

/* Whether a field holds something other than the user asked for, which is already reported. */
bool draft_is_refused(const struct draft *draft, const void *field);

/* Takes private values out of text, in time that is linear in both. docs/results.md states the
 * rule. mask_values.c gathers the values, and mask.c finds them. */
#pragma once

#include "compare/result/fragments.h"
#include "scenarios/invocation.h"

/* What kind of text it is, which decides where a short value is masked in it. */
enum mask_scope {
    MASK_TEXT,     /* a user's or a server's: a short value is masked if it is a whole word */
    MASK_SENTENCE, /* a user's name for something: the same, but small numbers stay */
    MASK_CAUSE,    /* the program's sentence, which may quote a server after ": " or "(" */
    MASK_MESSAGE,  /* the program's lines about its input, which quote no server */
    MASK_HASHED,   /* nobody will read it, so even a short value is masked anywhere */
};

/* A zeroed mask is empty and ready. */
struct mask {
    struct arena arena;
    struct fragments fragments;
    struct pairs names; /* each with what to show for it */
    bool is_for_hashes; /* mask only whole values, so that a hash depends on all the rest */
};

/* Each value, in every form that it may take. */
void mask_add_secrets(struct mask *mask, const struct strings *secrets);

/* The same for the scenario's secrets, the credentials that it sends, and its arms' environment. */
void mask_add_scenario(struct mask *mask, const struct scenario *scenario);

/* The same for every case, and for the variables that the command's own flags name. */
void mask_add_invocation(struct mask *mask, const struct invocation *invocation);

/* A name that is masked only as a whole word, and what to show for it. NULL and "" are ignored. */
void mask_add_name(struct mask *mask, const char *name, const char *shown);

/* Appends `bytes` with every private value replaced, and the credentials of any URL in them. */
void mask_append(const struct mask *mask, enum mask_scope scope, const char *bytes, size_t length,
                 struct text *out);

/* The same for a string, into an arena. NULL stays NULL. */
const char *mask_string(const struct mask *mask, enum mask_scope scope, const char *string,
                        struct arena *arena);

void mask_free(struct mask *mask);

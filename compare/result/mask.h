/* Takes private values out of text. docs/results.md states the rule. */
#pragma once

#include "scenarios/scenario.h"

/* What a text is, which decides how readily a short value is seen in it. */
enum mask_scope {
    MASK_TEXT,     /* a user's or a server's: a short value counts where it stands as a word */
    MASK_SENTENCE, /* a name, or the program's sentence: small numbers and switches stay */
    MASK_HASHED,   /* nobody will read it, so even a short value counts anywhere */
};

/* A zeroed mask is empty and ready. */
struct mask {
    struct arena arena;
    struct mask_entry *entries;
    size_t count;
};

/* Each value, in every form that it may take. */
void mask_add_secrets(struct mask *mask, const struct strings *secrets);

/* The same for the scenario's secrets and its arms' environment. */
void mask_add_scenario(struct mask *mask, const struct scenario *scenario);

/* A name that counts only as a whole word, and what to show for it. NULL and "" are ignored. */
void mask_add_name(struct mask *mask, const char *name, const char *shown);

/* Appends `bytes` with every private value replaced. */
void mask_append(const struct mask *mask, enum mask_scope scope, const char *bytes, size_t length,
                 struct text *out);

/* The same for a string, into an arena. NULL stays NULL. */
const char *mask_string(const struct mask *mask, enum mask_scope scope, const char *string,
                        struct arena *arena);

void mask_free(struct mask *mask);

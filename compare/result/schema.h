/* How the structs of the record map to JSON: one description drives both writing and reading. */
#pragma once

#include "compare/result/result.h"

/* A value that is missing from a file takes its kind's default: zero, empty or NULL, unless said
 * here. That is how results stay readable after a field is added. */
enum kind {
    KIND_BOOL,
    KIND_UNSIGNED, /* of `size` 2, 4 or 8 */
    KIND_FIGURE,   /* a double that is NaN by default */
    KIND_NUMBER,   /* a double that is 0 by default */
    KIND_STRING,   /* a pointer */
    KIND_CHARS,    /* a string in an array of `size` */
    KIND_ENUM,     /* one of `count` names */
    KIND_CPUS,     /* struct cpus */
    KIND_PAIRS,    /* struct pairs */
    KIND_BINS,     /* the buckets of a struct distribution */
    KIND_OBJECT,   /* a struct with `count` fields */
    KIND_ARRAY,    /* an array of `count` items */
    KIND_FEW,      /* the same, and after it a size_t that counts those in use */
    KIND_NAMED,    /* the same, as an object with a name for each */
    KIND_ARMS,     /* the same, with as many as the case has arms */
    KIND_LIST,     /* a pointer to items, and after it a size_t that counts them */
    KIND_REQUESTS, /* a pointer to as many items as the case has request names, or NULL */
};

/* Whose words a string holds, which decides how secrets are taken out of it. */
enum wording {
    WORDING_FREE,     /* a user's or a server's */
    WORDING_SENTENCE, /* the program's, but it may quote them */
    WORDING_NAME,     /* a user's, and it must stay unique */
    WORDING_LABEL,    /* the same, and exceptions compare it */
    WORDING_HASHES,   /* pairs of a user's name and a hash */
    WORDING_OWN,      /* the program's alone: a fixed word, a date or a hash */
};

struct shape {
    enum kind kind;
    size_t size; /* of the C value; needed of scalars, and of the items of other shapes */
    size_t count;
    const struct field *fields;
    const struct shape *item;
    const char *const *names;             /* either this, */
    const char *(*name_of)(size_t index); /* or this */
    enum wording wording;                 /* of a string, or of the values of pairs */
    bool is_sparse; /* within it, at any depth, members that hold their default are left out */
    bool (*check)(const void *value, struct error *error); /* after reading; may be NULL */
};

struct field {
    const char *name;
    size_t offset;
    const struct shape *shape;
    bool is_required; /* the reader refuses a file in which it is missing or null */
};

/* What KIND_LIST points at. It is copied with memcpy(), since the real pointers have types. */
struct list {
    char *items;
    size_t count;
};

const struct shape *schema_result(void);

/* Whether values of this shape are a struct result_case, on which those within it depend. */
bool schema_is_case(const struct shape *shape);

/* Of a KIND_ENUM, KIND_NAMED or KIND_ARMS: the number of names, and each of them. */
size_t schema_name_count(const struct shape *shape, const struct result_case *within);
const char *schema_name(const struct shape *shape, size_t index, const struct result_case *within);

/* "baseline" and "candidate", or "target". */
const char *schema_arm_name(const struct result_case *within, size_t arm);

/* Of a KIND_FEW: where its count is. */
static inline size_t *schema_few_count(const struct shape *shape, void *items)
{
    return (size_t *)((char *)items + shape->count * shape->item->size);
}

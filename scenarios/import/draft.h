/* The requests that a reader has found, on their way to a scenario. Their text is marked. */
#pragma once

#include "scenarios/import/marked.h"
#include "scenarios/import/notes.h"

enum {
    STATUSES_MAX = 8,
    DRAFT_HEADERS_MAX = 190 /* leaves room for the user's own */
};

/* The statuses that a request was answered with, in rising order. */
struct statuses {
    uint16_t items[STATUSES_MAX];
    size_t count;
};

struct draft_request {
    struct position position;
    const char *method;
    const char *origin; /* scheme, host and port; empty if the input has only a path */
    const char *path;
    struct pairs headers;
    const char *body, *body_file; /* one at most */
    struct statuses statuses;
    uint64_t weight; /* 0 stands for 1 */
    bool follows_redirects;
};

enum draft_http2 {
    HTTP2_UNASKED,
    HTTP2_NEGOTIATED,
    HTTP2_PRIOR_KNOWLEDGE
};

/* Set `path`, and zero the rest. */
struct draft {
    const char *path; /* of the input */
    struct arena arena;
    struct notes notes;
    struct draft_request **requests;
    size_t count;
    void *index; /* a search tree of `requests` */
    size_t bytes;
    const char *site; /* the domain of the recorded page, whose hosts are preferred; or NULL */
    bool is_one_user; /* so a header's later credentials only renew its first */
    bool is_insecure;
    enum draft_http2 http2;
    const char *target; /* once it is chosen */
};

/* Adds a copy of `request`, with the origin and path of `url`, or adds to the weight of one like
 * it. What cannot be sent is left out, with a note. */
void draft_add(struct draft *draft, const struct draft_request *request, const char *url);

/* Keeps the requests for which `keeps` holds. It may change them: those that become alike merge. */
void draft_revise(struct draft *draft,
                  bool (*keeps)(struct draft *draft, struct draft_request *request, void *context),
                  void *context);

/* Notes that `request` is left out, and why. Always returns false. */
bool draft_leave_out(struct draft *draft, const struct draft_request *request, const char *why);

/* Makes the file at `path` the body. False, with a note, if a scenario could not send it. */
bool draft_use_body_file(struct draft *draft, struct draft_request *request, const char *path,
                         struct arena *arena);

/* Keeps the status that a recorded request got. False, with a note, if that was no success: a
 * scenario that expected it would hide the same failure in a candidate. */
bool draft_use_status(struct draft *draft, struct draft_request *request, unsigned status);

void draft_free(struct draft *draft);

/* Of all its text. */
size_t request_size(const struct draft_request *request);

void statuses_add(struct statuses *statuses, unsigned status);

/* A request, prepared once for the wire, and the record of one exchange. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Bytes that belong to someone else. */
struct span {
    const uint8_t *bytes;
    size_t length;
};

enum wire {
    WIRE_H1,
    WIRE_H2,
    WIRE_H2_UPGRADE
};

/* Stands for a path, a value or a body that differs between requests, and whose text in the
 * message's parts is then empty. Zeroed for one that does not. */
struct varying {
    const void *part; /* for the part_writer */
    size_t max_bytes;
};

struct header {
    const char *name;
    const char *value;
};

struct message_parts {
    bool is_tls;
    const char *method;
    const char *authority; /* a Host among the headers replaces it */
    const char *path;
    /* Already valid, and without Content-Length, which is added when there is a body or the
     * method expects one. Those that HTTP/2 forbids are left out of its form. */
    const struct header *headers;
    size_t header_count;
    struct span body;
    const char *expected_body; /* a substring to look for in the reply, or NULL */
    struct varying varying_path, varying_body;
    const struct varying *varying_headers; /* NULL, or one for each header */
};

/* A body of more bytes than this is large. */
enum {
    MESSAGE_SMALL_BODY_MAX = 64 * 1024
};

/* Immutable, so threads share it. It copies all parts but a large body, which must outlive it. */
struct message;

/* NULL when memory runs out. */
struct message *message_create(enum wire wire, const struct message_parts *parts);
void message_destroy(struct message *message);

/* The memory that message_fill() needs, a multiple of a pointer's size; 0 if nothing varies. */
size_t message_room_bytes(const struct message *message);

/* Writes a varying part, which must be valid where it goes, and returns its end. It must write the
 * same each time that it has the same context. */
typedef uint8_t *part_writer(const void *part, const void *context, uint8_t *out);

/* Makes the message to send from one that varies, with no allocation. It lies in `room`, which is
 * in use until its exchange has ended or is abandoned. */
const struct message *message_fill(const struct message *form, void *room, part_writer *write,
                                   const void *context);

/* Whether the method may be sent twice (RFC 9110, 9.2.2). */
bool message_is_idempotent(const struct message *message);

/* Which part of an HTTP/2 reply is arriving. */
enum section {
    SECTION_NONE, /* a status is due */
    SECTION_INTERIM,
    SECTION_FINAL,
    SECTION_BODY, /* or trailers */
};

/* What a reply's headers say about the length of its body. */
enum length_rule {
    LENGTH_OPEN,
    LENGTH_DECLARED,
    LENGTH_NO_BODY,
};

/* What a reply's Content-Type says of where its status is. */
enum content {
    CONTENT_OTHER,
    CONTENT_GRPC,
    CONTENT_GRPC_WEB,
    CONTENT_GRPC_WEB_TEXT,
};

enum {
    CODING_NAMES_SIZE = 19
};

/* One request and its reply. The caller owns it and sets `message`; a session resets and fills in
 * the rest, from session_submit() until the exchange ends or is abandoned. */
struct exchange {
    const struct message *message;
    uint64_t body_bytes; /* of the reply, without framing and not decoded */
    uint16_t status;     /* of the final reply; 0 until there is one */
    bool body_matches;   /* the expected body was seen, or none is expected */

    /* The session's own. */
    uint8_t section;     /* enum section */
    uint8_t length_rule; /* enum length_rule */
    uint8_t content;     /* enum content */
    bool has_call_status;
    uint8_t call_status; /* gRPC's */
    uint8_t body_fault;
    char coding[CODING_NAMES_SIZE]; /* of the body, with commas between several; or empty */
    int32_t stream_id;
    uint32_t matched_length;
    uint32_t header_bytes;
    uint64_t declared_bytes; /* 0 unless LENGTH_DECLARED */
    size_t body_sent;
    struct body_reader *reader;
    struct exchange *previous, *next;
};

enum exchange_end {
    EXCHANGE_COMPLETE,    /* a whole final reply, of any status */
    EXCHANGE_CALL_FAILED, /* a whole reply, in which a gRPC call failed */
    EXCHANGE_UNREADABLE,  /* a whole reply, whose body was to be checked and cannot be decoded */
    EXCHANGE_TURNED_AWAY, /* past GOAWAY: not processed, so another connection may carry it */
    EXCHANGE_REFUSED,     /* REFUSED_STREAM on a connection that goes on: not processed either */
    EXCHANGE_UNANSWERED,  /* an idle connection took it, and ended with no further byte */
    EXCHANGE_RESET,       /* the stream or connection ended before the reply did */
    EXCHANGE_MALFORMED,   /* the server broke the protocol or one of our limits */
};

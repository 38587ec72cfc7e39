#include "protocols/body.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocols/codings.h"

enum {
    DECODED_PIECE_BYTES = 16 * 1024
};

enum body_fault {
    BODY_VALID,
    BODY_UNKNOWN_CODING,
    BODY_INVALID,
    BODY_TOO_LONG,
    BODY_NO_MEMORY,
};

/* Only a body with a coding, or of gRPC-Web, has one. */
struct body_reader {
    const struct coding *coding; /* NULL: the bytes are taken as they are */
    void *decoder;
    uint64_t decoded_bytes;
    struct grpc_web web;
};

static bool body_open(struct exchange *exchange, uint8_t first_byte)
{
    struct body_reader *reader = exchange->reader = calloc(1, sizeof *reader);
    if (!reader || !exchange->coding[0])
        return reader;
    reader->coding = coding_find(exchange->coding);
    /* Servers also put charsets and the like there, so the text may still be found. */
    if (!reader->coding)
        exchange->body_fault = BODY_UNKNOWN_CODING;
    return !reader->coding || (reader->decoder = reader->coding->open(first_byte));
}

void body_close(struct exchange *exchange)
{
    struct body_reader *reader = exchange->reader;
    if (reader->decoder)
        reader->coding->close(reader->decoder);
    free(reader);
    exchange->reader = NULL;
}

/* Knuth-Morris-Pratt, whose whole state between reads is the length matched so far. */
static void body_search(struct exchange *exchange, const uint8_t *bytes, size_t length)
{
    const struct message *message = exchange->message;
    const uint8_t *expected = message->expected.bytes;
    const uint8_t *end = bytes + length;
    uint32_t matched = exchange->matched_length;

    for (; bytes < end; bytes++) {
        if (matched == 0) {
            bytes = memchr(bytes, expected[0], (size_t)(end - bytes));
            if (!bytes)
                break;
        }
        while (matched > 0 && expected[matched] != *bytes)
            matched = message->fallbacks[matched - 1];
        if (expected[matched] == *bytes && ++matched == message->expected.length) {
            exchange->body_matches = true;
            break;
        }
    }
    exchange->matched_length = matched;
}

static void body_look(struct exchange *exchange, struct span plain)
{
    if (!exchange->body_matches)
        body_search(exchange, plain.bytes, plain.length);
    if (grpc_is_web(exchange))
        grpc_web_read(&exchange->reader->web, exchange, plain);
    if (exchange->message->sink.on_body && plain.length > 0)
        exchange->message->sink.on_body(exchange, plain);
}

static enum body_fault body_decode(struct exchange *exchange, struct span piece)
{
    struct body_reader *reader = exchange->reader;
    uint8_t plain[DECODED_PIECE_BYTES];
    size_t length = 0;
    while (body_is_wanted(exchange) && (piece.length > 0 || length == sizeof plain)) {
        length = sizeof plain;
        bool is_valid = reader->coding->decode(reader->decoder, &piece, plain, &length);
        size_t allowed = (size_t)(SESSION_DECODED_BYTES_MAX - reader->decoded_bytes);
        body_look(exchange, (struct span){plain, length < allowed ? length : allowed});
        if (length > allowed)
            return BODY_TOO_LONG;
        if (!is_valid)
            return BODY_INVALID;
        reader->decoded_bytes += length;
    }
    return BODY_VALID;
}

void body_read(struct exchange *exchange, struct span piece)
{
    if (exchange->body_fault > BODY_UNKNOWN_CODING)
        return;
    bool needs_reader = exchange->coding[0] || grpc_is_web(exchange);
    if (needs_reader && !exchange->reader && !body_open(exchange, piece.bytes[0]))
        exchange->body_fault = BODY_NO_MEMORY;
    else if (needs_reader && exchange->reader->coding)
        exchange->body_fault = (uint8_t)body_decode(exchange, piece);
    else
        body_look(exchange, piece);
}

enum exchange_end body_explain(const struct exchange *exchange, char cause[SESSION_CAUSE_SIZE])
{
    static const char *const faults[] = {
        [BODY_UNKNOWN_CODING] = "this build of abload cannot decode it",
        [BODY_INVALID] = "the body is not valid in it",
        [BODY_TOO_LONG] = "the body decodes to more than 64 MiB",
        [BODY_NO_MEMORY] = CAUSE_NO_MEMORY,
    };
    bool has_failed = grpc_has_failed(exchange);
    bool is_readable = !exchange->body_fault ||
                       (exchange->body_matches && (!sink_wants_body(exchange) ||
                                                   exchange->body_fault == BODY_UNKNOWN_CODING));
    if (!has_failed && is_readable)
        return EXCHANGE_COMPLETE;
    if (has_failed && (exchange->call_status != 0 || !exchange->body_fault)) {
        grpc_explain_failure(exchange, cause, SESSION_CAUSE_SIZE);
        return EXCHANGE_CALL_FAILED;
    }
    snprintf(cause, SESSION_CAUSE_SIZE, "the reply cannot be checked: its coding is %s, and %s",
             exchange->coding[0] ? exchange->coding : "identity", faults[exchange->body_fault]);
    return EXCHANGE_UNREADABLE;
}

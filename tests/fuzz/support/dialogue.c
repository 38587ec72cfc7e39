#include "tests/fuzz/support/dialogue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "protocols/message.h"
#include "protocols/session.h"
#include "scenarios/base/memory.h"
#include "scenarios/base/random.h"
#include "tests/fuzz/support/fuzz.h"

enum {
    STREAMS = 3,
    RECORDS_MAX = 16,
    OUTPUTS_MAX = 1000, /* far more pieces than all the requests make */
    LARGE_BODY_BYTES = MESSAGE_SMALL_BODY_MAX + 1000,
};

/* An exchange, with a hash of all that its sink was shown. */
struct hashed_exchange {
    struct exchange exchange;
    uint64_t shown;
};

struct record {
    struct exchange *exchange; /* freed as it ends, so that the sanitizer sees any later use */
    bool is_abandoned;
    enum exchange_end end;
    struct exchange last;
    uint64_t shown;
    struct error cause;
};

struct split {
    size_t longest; /* 0 for no split */
    uint64_t seed;
    bool skips; /* garbage replaces the bytes that the session says nobody looks at */
};

struct dialogue {
    const struct message *message;
    struct split split;
    struct session *session;
    struct record records[RECORDS_MAX];
    size_t record_count;
};

static void on_body(struct exchange *exchange, struct span piece)
{
    uint64_t *shown = &((struct hashed_exchange *)exchange)->shown;
    for (size_t i = 0; i < piece.length; i++)
        *shown = random_at(*shown, piece.bytes[i]);
}

static void on_field(struct exchange *exchange, bool is_trailer, struct span name,
                     struct span value)
{
    on_body(exchange, name);
    on_body(exchange, (struct span){(const uint8_t *)(is_trailer ? "]" : ">"), 1});
    on_body(exchange, value);
}

static void record_close(struct record *record)
{
    record->shown = ((struct hashed_exchange *)record->exchange)->shown;
    record->last = *record->exchange;
    free(record->exchange);
    record->exchange = NULL;
}

static struct record *dialogue_find(struct dialogue *dialogue, const struct exchange *exchange)
{
    for (size_t i = 0; i < dialogue->record_count; i++)
        if (dialogue->records[i].exchange == exchange)
            return &dialogue->records[i];
    fuzz_fail("an exchange ended that was not under way");
}

static void on_end(void *owner, struct exchange *exchange, enum exchange_end end, const char *cause)
{
    struct record *record = dialogue_find(owner, exchange);
    fuzz_require((cause == NULL) == (end == EXCHANGE_COMPLETE));
    if (cause) {
        fuzz_require(cause[0] != '\0');
        fuzz_require_printable(cause, strlen(cause));
        error_set(&record->cause, "%s", cause);
    } else {
        fuzz_require(exchange->status >= 200 && exchange->status <= 999);
    }
    record->end = end;
    record_close(record);
}

static struct record *dialogue_oldest(struct dialogue *dialogue)
{
    for (size_t i = 0; i < dialogue->record_count; i++)
        if (dialogue->records[i].exchange)
            return &dialogue->records[i];
    return NULL;
}

static bool dialogue_is_over(struct dialogue *dialogue)
{
    enum session_state state = dialogue->session->state;
    bool is_over = state == SESSION_OVER || state == SESSION_BROKEN;
    fuzz_require(!is_over || !dialogue_oldest(dialogue));
    fuzz_require(session_free_streams(dialogue->session) <= (state == SESSION_OPEN ? STREAMS : 0));
    return is_over;
}

static void dialogue_submit(struct dialogue *dialogue)
{
    while (dialogue->record_count < RECORDS_MAX && session_free_streams(dialogue->session) > 0) {
        struct exchange *exchange = memory_allocate(1, sizeof(struct hashed_exchange));
        exchange->message = dialogue->message;
        dialogue->records[dialogue->record_count++].exchange = exchange;
        fuzz_require(session_submit(dialogue->session, exchange));
    }
}

static bool dialogue_send_piece(struct dialogue *dialogue)
{
    bool has_output = session_has_output(dialogue->session);
    size_t length = session_output(dialogue->session).length;
    fuzz_require(length <= (has_output ? SESSION_OUTPUT_MAX : 0));
    return length > 0;
}

static void dialogue_send(struct dialogue *dialogue)
{
    for (size_t count = 0; dialogue_send_piece(dialogue); count++)
        fuzz_require(count < OUTPUTS_MAX);
}

static void dialogue_abandon(struct dialogue *dialogue)
{
    struct record *record = dialogue_oldest(dialogue);
    if (!record)
        return;
    session_abandon(dialogue->session, record->exchange);
    fuzz_require(record->exchange);
    record->is_abandoned = true;
    record_close(record);
}

static void dialogue_move(struct dialogue *dialogue, uint8_t letter)
{
    switch (letter) {
    case 'a':
        dialogue_abandon(dialogue);
        break;
    case 'f':
        dialogue_send(dialogue);
        break;
    case 'p':
        dialogue_send_piece(dialogue);
        break;
    case 'q':
        dialogue_submit(dialogue);
        break;
    case 'x':
        session_end(dialogue->session, "the connection was reset");
        break;
    default:
        dialogue_submit(dialogue);
        dialogue_send(dialogue);
    }
}

static void dialogue_receive(struct dialogue *dialogue, struct span input)
{
    const struct split *split = &dialogue->split;
    for (size_t offset = 0; offset < input.length && !dialogue_is_over(dialogue);) {
        size_t left = input.length - offset;
        size_t length = split->longest ? 1 + random_at(split->seed, offset) % split->longest : left;
        length = length < left ? length : left;
        uint8_t *piece = memory_allocate(length, 1);
        memcpy(piece, input.bytes + offset, length);
        uint64_t skippable = split->skips ? session_skippable(dialogue->session) : 0;
        memset(piece, '\n', skippable < length ? skippable : length);
        session_receive(dialogue->session, (struct span){piece, length});
        free(piece);
        offset += length;
    }
}

static void dialogue_play(struct dialogue *dialogue, const struct protocol_ops *protocol,
                          struct span script)
{
    struct session_context *context = session_context_create(protocol, STREAMS, on_end);
    fuzz_require(context);
    dialogue->session = memory_allocate(1, protocol->session_bytes);
    fuzz_require(session_open(dialogue->session, context, dialogue));
    while (!dialogue_is_over(dialogue)) {
        const uint8_t *move = memmem(script.bytes, script.length, "~~", 2);
        size_t length = move ? (size_t)(move - script.bytes) : script.length;
        dialogue_receive(dialogue, (struct span){script.bytes, length});
        if (script.length < length + 3 || dialogue_is_over(dialogue))
            break;
        dialogue_move(dialogue, script.bytes[length + 2]);
        script = (struct span){script.bytes + length + 3, script.length - length - 3};
    }
    session_end(dialogue->session, NULL);
    fuzz_require(dialogue_is_over(dialogue));
    session_close(dialogue->session);
    free(dialogue->session);
    session_context_destroy(context);
}

/* What is counted of an exchange. Only a complete reply's status and body count. */
static struct error record_describe(const struct record *record)
{
    struct error words;
    if (record->is_abandoned)
        error_set(&words, "abandoned");
    else if (record->end != EXCHANGE_COMPLETE)
        error_set(&words, "end %d", record->end);
    else
        error_set(&words, "status %u, %" PRIu64 " bytes, match %d, shown %" PRIx64,
                  record->last.status, record->last.body_bytes, record->last.body_matches,
                  record->shown);
    return words;
}

static void dialogues_compare(const struct dialogue *whole, const struct dialogue *split)
{
    fuzz_require(whole->record_count == split->record_count);
    for (size_t i = 0; i < whole->record_count; i++) {
        struct error expected = record_describe(&whole->records[i]);
        struct error actual = record_describe(&split->records[i]);
        if (strcmp(expected.message, actual.message) != 0)
            fuzz_fail("exchange %zu, whole: %s (%s)\nin pieces of up to %zu: %s (%s)", i,
                      expected.message, whole->records[i].cause.message, split->split.longest,
                      actual.message, split->records[i].cause.message);
    }
}

static struct message *message_choose(const struct protocol_ops *protocol, uint8_t choice)
{
    static const uint8_t body[LARGE_BODY_BYTES];
    static const struct reply_sink sink = {on_field, on_body, NULL};
    static const struct header closing = {"Connection", "close"};
    static const struct message_parts requests[] = {
        {.method = "GET"},
        {.method = "GET", .expected_body = "abac"},
        {.method = "HEAD"},
        {.method = "POST", .body = {body, 5}},
        {.method = "POST", .body = {body, sizeof body}},
        {.method = "DELETE"},
        {.method = "GET", .headers = &closing, .header_count = 1},
        {.method = "GET", .is_tls = true},
    };
    struct message_parts parts = requests[choice % COUNT_OF(requests)];
    parts.authority = "example.test";
    parts.path = "/";
    parts.sink = choice / COUNT_OF(requests) % 2 ? &sink : NULL;
    return message_create(protocol, &parts);
}

void dialogue_check(const struct protocol_ops *protocol, struct span input)
{
    if (input.length < 2)
        return;
    struct message *message = message_choose(protocol, input.bytes[0]);
    fuzz_require(message);
    uint8_t seed = input.bytes[1];
    struct span script = {input.bytes + 2, input.length - 2};
    struct dialogue whole = {.message = message};
    dialogue_play(&whole, protocol, script);
    const struct split splits[] = {{.longest = 1},
                                   {.longest = 2U + seed % 64U, .seed = seed, .skips = true}};
    for (size_t i = 0; i < COUNT_OF(splits); i++) {
        struct dialogue split = {.message = message, .split = splits[i]};
        dialogue_play(&split, protocol, script);
        dialogues_compare(&whole, &split);
    }
    message_destroy(message);
}

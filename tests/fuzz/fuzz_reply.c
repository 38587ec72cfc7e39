/* A reply to a step that captures in every way. The input is its headers, a line each, then an
 * empty line and its body. */
#include <stdlib.h>
#include <string.h>

#include "driver/journey/excerpt.h"
#include "driver/journey/inspector.h"
#include "scenarios/reader/arguments.h"
#include "tests/fuzz/support/fuzz.h"

static const char SCENARIO[] =
    "{version: 1, target: 'http://127.0.0.1:1', journeys: [{steps: ["
    "{path: /a, capture: {a: {json: '$.a[1].b'}}, expect: {json: {$.n: 1}}},"
    "{path: /b, capture: {b: {header: X-B}}},"
    "{path: /c, capture: {c: {cookie: c}}},"
    "{path: /d, capture: {d: {regex: 'd=\"(.*?)\"'}}},"
    "{path: /e, capture: {e: {json: $.e}}}]}]}";

static void reply_read(struct reply *reply, const uint8_t *bytes, size_t length)
{
    const char *at = (const char *)bytes, *end = at + length, *line_end;
    for (; (line_end = memchr(at, '\n', (size_t)(end - at))) && line_end > at; at = line_end + 1) {
        const char *colon = memchr(at, ':', (size_t)(line_end - at));
        if (!colon || colon == at || memchr(at, '\0', (size_t)(line_end - at)))
            continue;
        text_format(&reply->fields, "%.*s%c%.*s%c", (int)(colon - at), at, 0,
                    (int)(line_end - colon - 1), colon + 1, 0);
    }
    text_append(&reply->body, at, (size_t)(end - at));
}

static void cookies_check(const struct reply *reply, struct jar *jar)
{
    for (EACH_FIELD_NAMED(field, reply, "Set-Cookie"))
        if (!jar_take(jar, field.value, "/a/b?c"))
            break;
    fuzz_require(jar->records.length <= JAR_MAX_KIB * 1024);
    struct text header = {0};
    jar_write(jar, "/a/c", "own=1", &header);
    for (size_t i = 0; i < header.length; i++)
        fuzz_require(!byte_breaks_header((unsigned char)header.bytes[i]));
    text_free(&header);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const char *const words[] = {"abload", "check", "/dev/null"};
    struct invocation invocation;
    struct text message = {0};
    fuzz_files_fill((const uint8_t *)SCENARIO, strlen(SCENARIO));
    if (invocation_read(&invocation, COUNT_OF(words), words, &message) != INVOCATION_READY)
        fuzz_fail("%s", message.bytes);
    const struct scenario *scenario = invocation.scenarios;

    struct reply reply = {.status = 200};
    struct visit visit = {0};
    reply_read(&reply, bytes, length);
    visit_begin(&visit, scenario->variables.count, NULL);
    cookies_check(&reply, &visit.jar);
    struct inspector *inspector =
        inspector_create(scenario->requests, scenario->request_count, &scenario->variables);
    for (size_t step = 0; step < scenario->request_count; step++) {
        struct error why;
        if (!inspector_examine(inspector, step, &reply, (struct draw){0}, &visit, &why))
            fuzz_require_printable(why.message, strlen(why.message));
    }
    char excerpt[EXCERPT_SIZE];
    excerpt_write(&reply, &visit, excerpt);
    fuzz_require_printable(excerpt, strlen(excerpt));
    fuzz_require(!strchr(excerpt, '\n'));

    inspector_destroy(inspector);
    visit_free(&visit);
    text_free(&reply.fields);
    text_free(&reply.body);
    invocation_free(&invocation);
    return 0;
}

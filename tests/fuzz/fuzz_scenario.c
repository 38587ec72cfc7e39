/* Scenario files and flags. The input is a file, whose first line can be "#!" and a command line.
 */
#include <string.h>

#include "scenarios/reader/arguments.h"
#include "tests/fuzz/support/fuzz.h"

/* Any path that exists will do, since fuzz_files_fill() provides the contents. */
#define DEFAULT_COMMAND "#! check /dev/null"

static struct strings words_read(const uint8_t *bytes, size_t length, struct arena *arena)
{
    char *line = arena_copy(arena, bytes, length);
    if (strncmp(line, "#!", 2) != 0)
        line = arena_string(arena, DEFAULT_COMMAND);
    line[strcspn(line, "\n")] = '\0';
    struct strings words = {0};
    strings_add(&words, arena, "abload");
    char *rest = NULL;
    for (char *word = strtok_r(line + 2, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        strings_add(&words, arena, word);
    return words;
}

/* Nothing that was accepted may end a line of the request early. */
static void request_check(const struct request *request)
{
    fuzz_require(request->method[0] && !strpbrk(request->method, " \r\n"));
    fuzz_require(!request->path ||
                 !strpbrk(request->path, request->path_template ? "\r\n" : " \r\n"));
    for (size_t i = 0; i < request->headers.count; i++) {
        const struct pair *header = &request->headers.items[i];
        fuzz_require(header->key[0] && !strpbrk(header->key, ": \r\n"));
        fuzz_require(!strpbrk(header->value, "\r\n"));
    }
}

static void invocation_check(const struct invocation *invocation)
{
    fuzz_require(invocation->scenario_count > 0);
    for (size_t i = 0; i < invocation->scenario_count; i++) {
        const struct scenario *scenario = &invocation->scenarios[i];
        fuzz_require(scenario->arm_count >= 1 && scenario->arm_count <= ARMS_MAX);
        fuzz_require(scenario->request_count > 0);
        for (size_t j = 0; j < scenario->request_count; j++)
            request_check(&scenario->requests[j]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct arena arena = {0};
    struct strings words = words_read(bytes, length, &arena);
    struct invocation invocation;
    struct text message = {0};
    fuzz_files_fill(bytes, length);
    enum invocation_status status =
        invocation_read(&invocation, (int)words.count, words.items, &message);
    fuzz_require((status == INVOCATION_READY) == (message.length == 0));
    fuzz_require_printable(message.bytes, message.length);
    if (status == INVOCATION_READY)
        invocation_check(&invocation);
    invocation_free(&invocation);
    text_free(&message);
    arena_free(&arena);
    return 0;
}

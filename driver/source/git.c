#include "driver/source/git.h"

#include "driver/server/scratch.h"
#include "driver/server/shell.h"
#include "scenarios/base/units.h"
#include "scenarios/input/file.h"

#define GIT_TIMEOUT_NS (120 * NS_PER_S)

enum {
    ANSWER_MAX_MIB = 64
};

char *git_ask(const char *folder, const char *script, const char *first, const char *second,
              struct arena *arena, struct error *error)
{
    const char *scratch = scratch_create(arena, error);
    if (!scratch)
        return NULL;
    const char *path = arena_format(arena, "%s/answer", scratch);
    /* Without optional locks, no question rewrites the user's index. */
    struct pair variables[] = {
        {"FIRST", first}, {"SECOND", second}, {"ANSWER", path}, {"GIT_OPTIONAL_LOCKS", "0"}};
    struct shell_command command = {.line = arena_format(arena, "exec >\"$ANSWER\"; %s", script),
                                    .cwd = folder,
                                    .env = {variables, COUNT_OF(variables)}};
    struct text text = {0};
    char *answer = NULL;
    if (shell_run(&command, GIT_TIMEOUT_NS, NULL, error) &&
        file_read(path, ANSWER_MAX_MIB, &text, error))
        answer = arena_copy(arena, text_string(&text), text.length ? text.length - 1 : 0);
    text_free(&text);
    scratch_remove(scratch);
    return answer;
}

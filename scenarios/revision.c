#include "scenarios/revision.h"

#include <string.h>

#include "scenarios/base/memory.h"

const char *revision_abbreviate(const struct revision *revision, struct arena *arena)
{
    return arena_format(arena, "%.*s", COMMIT_SHOWN_DIGITS,
                        revision->commit ? revision->commit : "");
}

const char *revision_describe(const struct revision *revision, struct arena *arena)
{
    if (!revision->commit)
        return NULL;
    return arena_format(arena, "%s %s%s", revision_abbreviate(revision, arena),
                        revision->subject ? revision->subject : "",
                        revision->is_dirty ? " (dirty: with uncommitted changes)" : "");
}

bool revisions_share_commit(const struct revision *one, const struct revision *other)
{
    return one->commit && other->commit && strcmp(one->commit, other->commit) == 0;
}

#include "compare/study/joining.h"

#include <math.h>
#include <string.h>

#include "scenarios/base/path.h"

static void part_add(struct result *joined, struct part part)
{
    const char *name = part.source;
    for (size_t i = 0; i < joined->part_count; i++)
        if (strcmp(joined->parts[i].source, name) == 0)
            part.source = arena_format(&joined->arena, "%s #%zu", name, joined->part_count + 1);
    joined->parts = arena_extend(&joined->arena, joined->parts, joined->part_count, sizeof part);
    joined->parts[joined->part_count++] = part;
}

void result_join(struct result *joined, const struct result *stored, const char *path)
{
    joined->version = ABLOAD_VERSION;
    joined->host.memory_bytes = NAN;
    joined->is_rejudged |= stored->is_rejudged;
    joined->method_version = (uint32_t)greatest(joined->method_version, stored->method_version);
    if (stored->started && (!joined->started || strcmp(stored->started, joined->started) > 0))
        joined->started = stored->started;
    part_add(joined,
             (struct part){arena_string(&joined->arena, path_base_name(path)), stored->command,
                           stored->started, stored->host, (uint32_t)stored->case_count});
    for (size_t i = 0; i < stored->case_count; i++) {
        joined->cases =
            arena_extend(&joined->arena, joined->cases, joined->case_count, sizeof *joined->cases);
        struct result_case *own = &joined->cases[joined->case_count++];
        *own = stored->cases[i];
        own->scenario = own->name;
        own->name = arena_format(&joined->arena, "%s: %s",
                                 joined->parts[joined->part_count - 1].source, own->name);
    }
    joined->planned_cases = (uint32_t)joined->case_count;
}

const char *host_describe(const struct host *host, struct arena *arena)
{
    return arena_format(
        arena, "%s, %u CPUs, %s", host->cpu_model ? host->cpu_model : "an unknown processor",
        host->usable_cpus, host->architecture ? host->architecture : "unknown architecture");
}

#include "driver/profile/profiler.h"

#include <stdlib.h>
#include <string.h>

#include "driver/profile/elf.h"
#include "driver/profile/names.h"
#include "driver/profile/recording.h"
#include "scenarios/base/path.h"

struct profiler {
    struct arena arena;
    struct recording **recordings[ARMS_MAX];
    size_t counts[ARMS_MAX];
};

/* Names the addresses of one arm, and reads each file once. */
struct namer {
    struct arena arena;
    const struct identity *arm;
    const struct symbols *kernel;
    const struct recording *recording;
    struct named_file {
        const char *path;
        const struct recording *only; /* that a map is of, since ids repeat in a container */
        struct symbols symbols;
    } * files;
    size_t file_count;
};

struct profiler *profiler_create(void)
{
    return memory_allocate(1, sizeof(struct profiler));
}

bool profiler_begin(struct profiler *profiler, size_t arm, const struct processes *processes,
                    const struct cpus *cpus, uint64_t period_ns, struct error *error)
{
    if (!elf_is_supported())
        return error_set(
            error, "this abload was built without libdw; install libdw-dev, and build it again");
    struct recording *recording = recording_begin(processes, cpus, period_ns, error);
    if (!recording)
        return false;
    profiler->recordings[arm] = arena_extend(&profiler->arena, profiler->recordings[arm],
                                             profiler->counts[arm], sizeof recording);
    profiler->recordings[arm][profiler->counts[arm]++] = recording;
    return true;
}

void profiler_end(struct profiler *profiler, size_t arm)
{
    recording_end(profiler->recordings[arm][profiler->counts[arm] - 1]);
}

static const char *namer_look_up(struct namer *namer, const char *path, uint64_t address,
                                 struct symbols (*read)(const char *path, struct arena *arena))
{
    const struct recording *only = read == symbols_of_map ? namer->recording : NULL;
    size_t at = namer->file_count;
    while (at > 0 &&
           (namer->files[at - 1].only != only || strcmp(namer->files[at - 1].path, path) != 0))
        at--;
    if (at == 0) {
        namer->files =
            arena_extend(&namer->arena, namer->files, namer->file_count, sizeof *namer->files);
        namer->files[namer->file_count] = (struct named_file){
            arena_string(&namer->arena, path), only,
            read(root_locate(namer->recording->root, path, &namer->arena), &namer->arena)};
        at = ++namer->file_count;
    }
    return symbols_find(&namer->files[at - 1].symbols, address);
}

/* NULL if the address is in no code. */
static const char *namer_name(struct namer *namer, pid_t pid, uint64_t address, struct arena *arena)
{
    pid_t own_pid;
    const struct perf_mapping *mapping = recording_locate(namer->recording, pid, address, &own_pid);
    bool is_file = mapping && mapping->path[0] == '/' && mapping->path[1] != '/';
    const char *name =
        is_file ? namer_look_up(namer, mapping->path, address - mapping->start + mapping->offset,
                                elf_read_symbols)
                : NULL;
    if (name)
        return name_of_compiled(name, arena);
    name = namer_look_up(namer, arena_format(arena, "/tmp/perf-%d.map", own_pid), address,
                         symbols_of_map);
    if (name)
        return name_of_generated(name, namer->arm->script, arena);
    if (!mapping)
        return NULL;
    if (!is_file && strcmp(mapping->path, "[vdso]") != 0)
        return UNNAMED_JIT;
    /* The arms' own programs need not have one name. */
    const char *file = path_base_name(mapping->path), *own = namer->arm->executable;
    return name_of_file(own && strcmp(file, own) == 0 ? "the executable" : file, arena);
}

/* Without frame pointers the callers are noise, so a stack ends at the first that is in no code. */
static void stack_fold(struct namer *namer, const struct perf_stack *stack, struct text *frames)
{
    struct arena arena = {0};
    const char *names[PERF_FRAMES_MAX];
    size_t count = 0;
    for (; count < stack->count; count++) {
        /* A caller's address is that of the instruction after the call. */
        uint64_t address = stack->addresses[count] - (count != 0 && count != stack->kernel_count);
        if (count < stack->kernel_count) {
            const char *name = symbols_find(namer->kernel, address);
            names[count] = name
                               ? arena_format(&arena, "%s [kernel]", name_of_compiled(name, &arena))
                               : UNNAMED_KERNEL;
        } else if (!(names[count] = namer_name(namer, stack->pid, address, &arena))) {
            break;
        }
    }
    text_cut(frames, 0);
    text_add(frames, count ? "" : "[unknown]");
    for (size_t i = count; i-- > 0;)
        if (i + 1 == count || strcmp(names[i], names[i + 1]) != 0)
            text_format(frames, "%s%s", frames->length ? ";" : "", names[i]);
    arena_free(&arena);
}

void profiler_collect(const struct profiler *profiler, const struct identity *arms,
                      struct stack_counts *counts)
{
    struct arena arena = {0};
    struct symbols kernel = symbols_of_kernel(&arena);
    struct text frames = {0};
    for (size_t arm = 0; arm < ARMS_MAX; arm++) {
        struct namer namer = {.arm = &arms[arm], .kernel = &kernel};
        for (size_t round = 0; round < profiler->counts[arm]; round++) {
            const struct recording *recording = namer.recording = profiler->recordings[arm][round];
            counts->profile->lost += recording->listener.lost;
            counts->profile->hides_kernel |= recording->listener.hides_kernel;
            for (size_t i = 0; i < recording->stack_count; i++) {
                stack_fold(&namer, &recording->stacks[i]->stack, &frames);
                stack_counts_add(counts, arm, round, text_string(&frames),
                                 recording->stacks[i]->samples);
            }
        }
        arena_free(&namer.arena);
    }
    text_free(&frames);
    arena_free(&arena);
}

void profiler_destroy(struct profiler *profiler)
{
    if (!profiler)
        return;
    for (size_t arm = 0; arm < ARMS_MAX; arm++)
        for (size_t i = 0; i < profiler->counts[arm]; i++)
            recording_free(profiler->recordings[arm][i]);
    arena_free(&profiler->arena);
    free(profiler);
}

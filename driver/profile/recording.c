#include "driver/profile/recording.h"

#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/os/periodic.h"
#include "scenarios/base/units.h"

#define READ_INTERVAL_NS (10 * NS_PER_MS)

enum {
    ANCESTORS_MAX = 16
};

static size_t stack_size(const struct perf_stack *stack)
{
    return offsetof(struct perf_stack, addresses) + stack->count * sizeof *stack->addresses;
}

static int stack_compare(const void *left, const void *right)
{
    const struct perf_stack *a = &((const struct recorded_stack *)left)->stack;
    const struct perf_stack *b = &((const struct recorded_stack *)right)->stack;
    if (a->pid != b->pid || a->count != b->count)
        return a->pid != b->pid ? a->pid - b->pid : (int)a->count - (int)b->count;
    return memcmp(a->addresses, b->addresses, a->count * sizeof *a->addresses);
}

static int process_compare(const void *left, const void *right)
{
    return ((const struct recorded_process *)left)->pid -
           ((const struct recorded_process *)right)->pid;
}

static struct recorded_process *process_find(const struct recording *recording, pid_t pid)
{
    struct recorded_process **found =
        tfind(&(struct recorded_process){.pid = pid}, &recording->process_index, process_compare);
    return found ? *found : NULL;
}

static struct recorded_process *process_note(struct recording *recording, pid_t pid)
{
    struct recorded_process *process = process_find(recording, pid);
    if (process)
        return process;
    process = arena_allocate(&recording->arena, 1, sizeof *process);
    *process = (struct recorded_process){.pid = pid, .own_pid = process_own_pid(pid)};
    if (!tsearch(process, &recording->process_index, process_compare))
        memory_exhausted();
    return process;
}

static void recording_on_sample(struct perf_listener *listener, const struct perf_stack *stack)
{
    struct recording *recording = (struct recording *)listener;
    struct arena *arena = &recording->arena;
    struct recorded_stack key = {.stack = *stack};
    struct recorded_stack **found = tfind(&key, &recording->stack_index, stack_compare);
    if (!found) {
        size_t size = offsetof(struct recorded_stack, stack) + stack_size(stack);
        struct recorded_stack *kept = memcpy(arena_allocate(arena, 1, size), &key, size);
        recording->stacks =
            arena_extend(arena, recording->stacks, recording->stack_count, sizeof kept);
        recording->stacks[recording->stack_count++] = kept;
        found = tsearch(kept, &recording->stack_index, stack_compare);
    }
    if (!found)
        memory_exhausted();
    (*found)->samples++;
}

static void recording_on_mapping(struct perf_listener *listener, const struct perf_mapping *mapping)
{
    struct recording *recording = (struct recording *)listener;
    struct recorded_process *process = process_note(recording, mapping->pid);
    process->mappings =
        arena_extend(&recording->arena, process->mappings, process->mapping_count, sizeof *mapping);
    process->mappings[process->mapping_count] = *mapping;
    process->mappings[process->mapping_count++].path =
        arena_string(&recording->arena, mapping->path);
}

static void recording_on_fork(struct perf_listener *listener, pid_t child, pid_t parent)
{
    process_note((struct recording *)listener, child)->parent = parent;
}

static uint64_t recording_read(void *session)
{
    perf_drain(session);
    return READ_INTERVAL_NS;
}

struct recording *recording_begin(const struct processes *processes, const struct cpus *cpus,
                                  uint64_t period_ns, struct error *error)
{
    struct recording *recording = memory_allocate(1, sizeof *recording);
    recording->listener = (struct perf_listener){.on_sample = recording_on_sample,
                                                 .on_mapping = recording_on_mapping,
                                                 .on_fork = recording_on_fork};
    recording->root =
        open(process_locate(processes->items[processes->count - 1].pid, "/", &recording->arena),
             O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    recording->session = perf_open(processes, cpus, period_ns, &recording->listener, error);
    if (recording->session)
        recording->reader = periodic_start(recording_read, recording->session, READ_INTERVAL_NS);
    if (recording->reader)
        return recording;
    if (recording->session)
        error_set(error, "there is no thread to read the samples");
    recording_free(recording);
    return NULL;
}

void recording_end(struct recording *recording)
{
    periodic_stop(recording->reader);
    if (recording->session)
        perf_drain(recording->session);
    perf_close(recording->session);
    recording->reader = NULL;
    recording->session = NULL;
}

const struct perf_mapping *recording_locate(const struct recording *recording, pid_t pid,
                                            uint64_t address, pid_t *own_pid)
{
    const struct recorded_process *process = process_find(recording, pid);
    *own_pid = process ? process->own_pid : pid;
    for (size_t steps = 0; process && steps < ANCESTORS_MAX; steps++) {
        for (size_t i = process->mapping_count; i-- > 0;)
            if (address - process->mappings[i].start < process->mappings[i].length)
                return &process->mappings[i];
        process = process_find(recording, process->parent);
    }
    return NULL;
}

static void node_keep(void *node)
{
    (void)node;
}

void recording_free(struct recording *recording)
{
    recording_end(recording);
    tdestroy(recording->stack_index, node_keep);
    tdestroy(recording->process_index, node_keep);
    if (recording->root >= 0)
        close(recording->root);
    arena_free(&recording->arena);
    free(recording);
}

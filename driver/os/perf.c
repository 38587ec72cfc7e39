#include "driver/os/perf.h"

#include <dirent.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "driver/os/procfs.h"
#include "scenarios/base/arithmetic.h"
#include "scenarios/base/memory.h"

enum {
    RING_BYTES = 256 * 1024 /* two of these are what any user may lock for each CPU */
};

/* The kernel follows new threads only for events that are each of one thread on one CPU. Those of
 * a CPU share the ring of the first. */
struct ring {
    int owner;
    struct perf_event_mmap_page *page;
};

struct perf_session {
    struct arena arena;
    struct perf_listener *listener;
    struct perf_event_attr attributes;
    struct ring *rings;
    size_t ring_count;
    int *events;
    size_t event_count;
};

/* The records that are asked for, as the kernel lays them out. */
union record {
    struct perf_event_header header;
    struct {
        uint64_t header;
        uint32_t pid, tid;
        uint64_t count, addresses[UINT16_MAX / sizeof(uint64_t)];
    } sample;
    struct {
        uint64_t header;
        uint32_t pid, tid;
        uint64_t start, length, offset;
        char path[PATH_MAX];
    } mapping;
    struct {
        uint64_t header;
        uint32_t pid, parent;
    } fork;
    struct {
        uint64_t header, id, count;
    } lost;
    char bytes[UINT16_MAX + 1];
};

static size_t ring_size(void)
{
    return (size_t)getpagesize() + RING_BYTES;
}

static bool event_refuse(struct error *error)
{
    if (errno != EACCES && errno != EPERM && errno != ENOSYS)
        return error_set(error, "the servers cannot be sampled: %s", strerror(errno));
    double paranoid = procfs_read_number("/proc/sys/kernel", "perf_event_paranoid", NULL);
    if (paranoid > 2)
        return error_set(error,
                         "sampling is forbidden here (kernel.perf_event_paranoid is %.0f); run "
                         "`sudo sysctl kernel.perf_event_paranoid=1`",
                         paranoid);
    return error_set(error,
                     "sampling is forbidden here (%s); run abload as the servers' user and, in "
                     "Docker, add `--cap-add PERFMON`",
                     strerror(errno));
}

/* A thread that has ended since it was listed is no failure. */
static bool event_open(struct perf_session *session, pid_t thread, int cpu, struct ring *ring,
                       struct error *error)
{
    int event = (int)syscall(SYS_perf_event_open, &session->attributes, thread, cpu, -1,
                             PERF_FLAG_FD_CLOEXEC);
    if (event < 0 && errno == EACCES && !session->attributes.exclude_kernel) {
        session->listener->hides_kernel = true;
        session->attributes.exclude_kernel = true;
        session->attributes.exclude_callchain_kernel = true;
        return event_open(session, thread, cpu, ring, error);
    }
    if (event < 0)
        return errno == ESRCH || event_refuse(error);
    session->events =
        arena_extend(&session->arena, session->events, session->event_count, sizeof event);
    session->events[session->event_count++] = event;
    if (ring->page)
        return ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, ring->owner) == 0 || event_refuse(error);
    void *page = mmap(NULL, ring_size(), PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    if (page == MAP_FAILED)
        return error_set(error, "there is no locked memory for the samples (%s); raise `ulimit -l`",
                         strerror(errno));
    *ring = (struct ring){event, page};
    return true;
}

/* All are listed before any is sampled, since a later one would then be sampled twice. */
static size_t threads_list(const struct processes *processes, pid_t **threads, struct arena *arena)
{
    size_t count = 0;
    for (size_t i = 0; i < processes->count; i++) {
        DIR *folder = opendir(arena_format(arena, "/proc/%d/task", processes->items[i].pid));
        for (const struct dirent *entry; folder && (entry = readdir(folder));) {
            if (entry->d_name[0] == '.')
                continue;
            *threads = arena_extend(arena, *threads, count, sizeof **threads);
            (*threads)[count++] = (pid_t)strtol(entry->d_name, NULL, 10);
        }
        if (folder)
            closedir(folder);
    }
    return count;
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static void mappings_tell(pid_t pid, struct perf_listener *listener)
{
    struct text maps = {0};
    procfs_read(&maps, "/proc/%d/maps", pid);
    for (char *rest = maps.bytes, *line; (line = strsep(&rest, "\n")) && *line;) {
        struct perf_mapping mapping = {.pid = pid, .start = strtoull(line, &line, 16)};
        mapping.length = strtoull(line + 1, &line, 16) - mapping.start;
        if (strlen(line) < strlen(" r-xp") || line[3] != 'x')
            continue;
        mapping.offset = strtoull(line + strlen(" r-xp"), &line, 16);
        mapping.path = line + strcspn(line, "/[");
        listener->on_mapping(listener, &mapping);
    }
    text_free(&maps);
}

struct perf_session *perf_open(const struct processes *processes, const struct cpus *cpus,
                               uint64_t period_ns, struct perf_listener *listener,
                               struct error *error)
{
    struct perf_session *session = memory_allocate(1, sizeof *session);
    /* The clock is there on virtual machines too, which have no hardware counters. */
    *session =
        (struct perf_session){.listener = listener,
                              .attributes = {.type = PERF_TYPE_SOFTWARE,
                                             .size = sizeof session->attributes,
                                             .config = PERF_COUNT_SW_CPU_CLOCK,
                                             .sample_period = period_ns,
                                             .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN,
                                             .inherit = true,
                                             .exclude_hv = true,
                                             .mmap = true,
                                             .task = true},
                              .ring_count = cpus_count(cpus)};
    session->rings = arena_allocate(&session->arena, session->ring_count, sizeof *session->rings);
    pid_t *threads = NULL;
    size_t count = threads_list(processes, &threads, &session->arena);
    for (size_t i = 0; i < count * session->ring_count; i++) {
        size_t ring = i % session->ring_count;
        if (!event_open(session, threads[i / session->ring_count],
                        (int)cpus_nth(cpus, (unsigned)ring), &session->rings[ring], error)) {
            perf_close(session);
            return NULL;
        }
    }
    for (size_t i = 0; i < processes->count; i++)
        mappings_tell(processes->items[i].pid, listener);
    return session;
}

static void sample_tell(const union record *record, struct perf_listener *listener)
{
    struct perf_stack stack = {.pid = (pid_t)record->sample.pid};
    bool is_kernel = false;
    for (size_t i = 0; i < record->sample.count && stack.count < PERF_FRAMES_MAX; i++) {
        uint64_t address = record->sample.addresses[i];
        if (address >= (uint64_t)PERF_CONTEXT_MAX) {
            is_kernel = address == (uint64_t)PERF_CONTEXT_KERNEL;
        } else {
            stack.addresses[stack.count++] = address;
            stack.kernel_count += is_kernel;
        }
    }
    listener->on_sample(listener, &stack);
}

static void record_tell(const union record *record, struct perf_listener *listener)
{
    if (record->header.type == PERF_RECORD_SAMPLE)
        sample_tell(record, listener);
    else if (record->header.type == PERF_RECORD_MMAP)
        listener->on_mapping(listener,
                             &(struct perf_mapping){(pid_t)record->mapping.pid,
                                                    record->mapping.start, record->mapping.length,
                                                    record->mapping.offset, record->mapping.path});
    else if (record->header.type == PERF_RECORD_FORK && record->fork.pid != record->fork.parent)
        listener->on_fork(listener, (pid_t)record->fork.pid, (pid_t)record->fork.parent);
    else if (record->header.type == PERF_RECORD_LOST)
        listener->lost += record->lost.count;
}

static void ring_drain(struct perf_event_mmap_page *page, struct perf_listener *listener)
{
    const char *bytes = (const char *)page + page->data_offset;
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), tail = page->data_tail;
    for (union record record; tail < head; tail += record.header.size) {
        size_t at = tail % RING_BYTES;
        memcpy(&record.header, bytes + at, sizeof record.header);
        size_t size = record.header.size, before_end = least(size, RING_BYTES - at);
        memcpy(record.bytes, bytes + at, before_end);
        memcpy(record.bytes + before_end, bytes, size - before_end);
        record_tell(&record, listener);
    }
    __atomic_store_n(&page->data_tail, tail, __ATOMIC_RELEASE);
}

void perf_drain(struct perf_session *session)
{
    for (size_t i = 0; i < session->ring_count; i++)
        if (session->rings[i].page)
            ring_drain(session->rings[i].page, session->listener);
}

void perf_close(struct perf_session *session)
{
    if (!session)
        return;
    for (size_t i = 0; i < session->ring_count; i++)
        if (session->rings[i].page)
            munmap(session->rings[i].page, ring_size());
    for (size_t i = 0; i < session->event_count; i++)
        close(session->events[i]);
    arena_free(&session->arena);
    free(session);
}

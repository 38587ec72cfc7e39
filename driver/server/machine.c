#include "driver/server/machine.h"

#include <unistd.h>
#include <uv.h>

#include "driver/os/affinity.h"
#include "driver/os/cpu.h"

struct host machine_describe(struct arena *arena)
{
    struct cpus usable = affinity_own();
    struct cpu_facts cpu = cpu_describe(cpus_count(&usable) > 0 ? cpus_nth(&usable, 0) : 0, arena);
    struct host host = {
        .cpus = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN),
        .usable_cpus = cpus_count(&usable),
        .cpu_model = cpu.model,
        .governor = cpu.governor,
        .virtualization = cpu.virtualization,
        .memory_bytes = (double)uv_get_total_memory(),
    };
    uv_utsname_t names;
    if (uv_os_uname(&names) == 0) {
        host.kernel = arena_format(arena, "%s %s", names.sysname, names.release);
        host.architecture = arena_string(arena, names.machine);
    }
    return host;
}

#include "scenarios/cpus.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "scenarios/base/memory.h"

void cpus_add(struct cpus *cpus, unsigned cpu)
{
    if (cpu < CPUS_MAX)
        cpus->bits[cpu / 64] |= UINT64_C(1) << cpu % 64;
}

bool cpus_has(const struct cpus *cpus, unsigned cpu)
{
    return cpu < CPUS_MAX && (cpus->bits[cpu / 64] >> cpu % 64 & 1);
}

unsigned cpus_count(const struct cpus *cpus)
{
    unsigned count = 0;
    for (size_t i = 0; i < COUNT_OF(cpus->bits); i++)
        count += (unsigned)__builtin_popcountll(cpus->bits[i]);
    return count;
}

bool cpus_overlap(const struct cpus *a, const struct cpus *b)
{
    for (size_t i = 0; i < COUNT_OF(a->bits); i++)
        if (a->bits[i] & b->bits[i])
            return true;
    return false;
}

unsigned cpus_nth(const struct cpus *cpus, unsigned index)
{
    unsigned count = cpus_count(cpus);
    unsigned remaining = count ? index % count : 0;
    for (unsigned cpu = 0; cpu < CPUS_MAX; cpu++)
        if (cpus_has(cpus, cpu) && remaining-- == 0)
            return cpu;
    return 0;
}

/* Reads a number and the white space around it. */
static bool cpu_read(const char **at, unsigned long *cpu)
{
    char *end = NULL;
    *at += strspn(*at, " ");
    if (!isdigit((unsigned char)**at))
        return false;
    *cpu = strtoul(*at, &end, 10);
    *at = end + strspn(end, " \n");
    return true;
}

static bool range_read(const char **at, unsigned long *first, unsigned long *last)
{
    if (!cpu_read(at, first))
        return false;
    *last = *first;
    if (**at != '-')
        return true;
    ++*at;
    return cpu_read(at, last) && *first <= *last;
}

bool cpus_parse(struct cpus *cpus, const char *string, struct error *error)
{
    *cpus = (struct cpus){0};
    for (const char *at = string;; at++) {
        unsigned long first = 0;
        unsigned long last = 0;
        if (!range_read(&at, &first, &last) || (*at && *at != ','))
            return error_set(error, "\"%s\" is not a list of CPUs such as 0-3,8", string);
        if (last >= CPUS_MAX)
            return error_set(error, "\"%s\" names a CPU above %d", string, CPUS_MAX - 1);
        for (unsigned long cpu = first; cpu <= last; cpu++)
            cpus_add(cpus, (unsigned)cpu);
        if (!*at)
            return true;
    }
}

void cpus_format(const struct cpus *cpus, struct text *out)
{
    const char *separator = "";
    for (unsigned cpu = 0; cpu < CPUS_MAX; cpu++) {
        if (!cpus_has(cpus, cpu))
            continue;
        unsigned first = cpu;
        while (cpus_has(cpus, cpu + 1))
            cpu++;
        text_format(out, "%s%u", separator, first);
        if (cpu > first)
            text_format(out, "-%u", cpu);
        separator = ",";
    }
}

#include "compare/result/fragments.h"

#include <ctype.h>
#include <stdlib.h>

#include "compare/result/unescape.h"
#include "scenarios/base/memory.h"
#include "scenarios/base/random.h"

enum {
    DISTINCT_MIN = 6,
    MIXED_MIN = 4,    /* with both letters and digits */
    ENDING_BYTES = 4, /* a shorter fragment is filed under its last byte */
    ENDING_BITS = 18
};

struct fragment_slot {
    uint64_t hash; /* 0 in a free slot */
    unsigned marks;
};

bool fragment_is_distinct(const char *bytes, size_t length)
{
    if (length >= DISTINCT_MIN)
        return true;
    bool has_letter = false;
    bool has_digit = false;
    for (size_t i = 0; i < length; i++) {
        has_letter |= isalpha((unsigned char)bytes[i]) != 0;
        has_digit |= isdigit((unsigned char)bytes[i]) != 0;
    }
    return length >= MIXED_MIN && has_letter && has_digit;
}

static uint8_t byte_fold(char byte)
{
    return (uint8_t)(byte == '+' ? ' ' : byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte);
}

/* FNV-1a, mixed so that its low bits can choose a slot. */
static uint64_t bytes_hash(const char *bytes, size_t length, bool folds)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (folds ? byte_fold(bytes[i]) : (uint8_t)bytes[i])) * UINT64_C(0x100000001b3);
    return random_at(hash, length) | UINT64_C(1) << 63;
}

static uint64_t fragment_hash(const char *bytes, size_t length)
{
    return bytes_hash(bytes, length, fragment_is_distinct(bytes, length));
}

static size_t ending_index(uint32_t ending)
{
    return (ending * UINT32_C(0x9e3779b1)) >> (32 - ENDING_BITS);
}

/* The slot with this hash, or the free one where it belongs. */
static struct fragment_slot *slot_find(const struct fragments *set, uint64_t hash)
{
    size_t index = hash & (set->capacity - 1);
    while (set->slots[index].hash && set->slots[index].hash != hash)
        index = (index + 1) & (set->capacity - 1);
    return &set->slots[index];
}

static struct fragment_slot *slot_claim(struct fragments *set, uint64_t hash)
{
    if (set->count >= set->capacity / 2) {
        struct fragments old = *set;
        set->capacity = old.capacity ? old.capacity * 2 : 256;
        set->slots = memory_allocate(set->capacity, sizeof *set->slots);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].hash)
                *slot_find(set, old.slots[i].hash) = old.slots[i];
        free(old.slots);
    }
    struct fragment_slot *slot = slot_find(set, hash);
    set->count += !slot->hash;
    slot->hash = hash;
    return slot;
}

void fragments_add(struct fragments *set, const char *bytes, size_t length, unsigned marks)
{
    if (!set->lengths)
        set->lengths = memory_allocate((size_t)1 << ENDING_BITS, sizeof *set->lengths);
    uint32_t ending = 0;
    for (size_t i = length - (length < ENDING_BYTES ? 1 : ENDING_BYTES); i < length; i++)
        ending = ending << 8 | byte_fold(bytes[i]);
    set->lengths[ending_index(ending)] |= (uint16_t)(1U << (length - 1));
    slot_claim(set, fragment_hash(bytes, length))->marks |= marks;
}

bool fragments_is_new(struct fragments *set, const void *bytes, size_t length)
{
    size_t before = set->count;
    slot_claim(set, bytes_hash(bytes, length, false) ^ 1);
    return set->count > before;
}

struct search {
    const struct fragments *set;
    void (*on_match)(void *context, const struct fragment_match *match);
    void *context;
    /* Rings of the last bytes, and of where each stood in the text. A byte is stored twice, so
     * that every fragment is in one piece. */
    char bytes[2 * FRAGMENT_MAX];
    const char *starts[FRAGMENT_MAX];
    size_t count;
    uint32_t ending;
};

static void search_report(const struct search *search, unsigned lengths, const char *end)
{
    for (size_t length = 1; length <= FRAGMENT_MAX && length <= search->count; length++) {
        if (!(lengths >> (length - 1) & 1))
            continue;
        size_t first = (search->count - length) % FRAGMENT_MAX;
        struct fragment_match match = {search->starts[first], end, search->bytes + first, length,
                                       0};
        match.marks = slot_find(search->set, fragment_hash(match.bytes, length))->marks;
        if (match.marks)
            search->on_match(search->context, &match);
    }
}

static inline void search_step(struct search *search, char byte, const char *start, const char *end)
{
    size_t index = search->count++ % FRAGMENT_MAX;
    search->bytes[index] = search->bytes[index + FRAGMENT_MAX] = byte;
    search->starts[index] = start;
    search->ending = search->ending << 8 | byte_fold(byte);
    unsigned lengths = search->set->lengths[ending_index(search->ending)] |
                       search->set->lengths[ending_index(search->ending & 0xff)];
    if (lengths)
        search_report(search, lengths, end);
}

void fragments_search(const struct fragments *set, const char *text, size_t length, bool unescapes,
                      void (*on_match)(void *context, const struct fragment_match *match),
                      void *context)
{
    struct search search = {.set = set, .on_match = on_match, .context = context};
    const char *end = text + length;
    for (const char *at = text; set->lengths && at < end;) {
        if (!unescapes || !unescape_may_start(*at)) {
            search_step(&search, *at, at, at + 1);
            at++;
            continue;
        }
        struct unescaped next = unescape_next(at, end);
        for (size_t i = 0; i < next.length; i++)
            search_step(&search, next.bytes[i], at, next.end);
        at = next.end;
    }
}

void fragments_free(struct fragments *set)
{
    free(set->slots);
    free(set->lengths);
    *set = (struct fragments){0};
}

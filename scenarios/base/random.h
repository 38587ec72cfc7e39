/* Seeded randomness without state: the nth value of a stream is a function of its key and n. */
#pragma once

#include <stdint.h>

/* SplitMix64. Its results also serve as keys, to derive one stream from another. */
static inline uint64_t random_at(uint64_t key, uint64_t index)
{
    uint64_t bits = key + (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Uniform in (0, 1]. */
static inline double random_fraction(uint64_t bits)
{
    return (double)((bits >> 11) + 1) * 0x1p-53;
}

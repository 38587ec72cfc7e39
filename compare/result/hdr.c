#include "compare/result/hdr.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    INNER_COOKIE = 0x1c849313,
    OUTER_COOKIE = 0x1c849314,
    INNER_HEADER_BYTES = 40,
    OUTER_HEADER_BYTES = 8,
    NUMBER_BYTES_MAX = 9,
    INNER_BYTES_MAX = INNER_HEADER_BYTES + NUMBER_BYTES_MAX * HISTOGRAM_BUCKETS,
    SIGNIFICANT_DIGITS = 3,
};

static void big_endian_put(unsigned char *at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        at[i] = (unsigned char)(value >> 8 * (size - 1 - i));
}

static void inner_header_put(unsigned char *at, size_t payload_length)
{
    big_endian_put(at, INNER_COOKIE, 4);
    big_endian_put(at + 4, payload_length, 4);
    big_endian_put(at + 8, 0, 4); /* the normalising offset */
    big_endian_put(at + 12, SIGNIFICANT_DIGITS, 4);
    big_endian_put(at + 16, 1, 8); /* the lowest value told apart from 0 */
    big_endian_put(at + 24, HISTOGRAM_HIGHEST_NS, 8);
    big_endian_put(at + 32, UINT64_C(0x3ff0000000000000), 8); /* a ratio of 1.0, as a double */
}

static void outer_header_put(unsigned char *at, size_t compressed_length)
{
    big_endian_put(at, OUTER_COOKIE, 4);
    big_endian_put(at + 4, compressed_length, 4);
}

/* LEB128, but the ninth byte has eight bits. In ZigZag, a count n is 2n, and n empty buckets
 * are 2n - 1. */
static unsigned char *number_put(unsigned char *at, uint64_t number)
{
    for (size_t i = 1; i < NUMBER_BYTES_MAX && number >= 0x80; i++, number >>= 7)
        *at++ = (unsigned char)(number | 0x80);
    *at = (unsigned char)number;
    return at + 1;
}

static bool number_take(const unsigned char **at, const unsigned char *end, uint64_t *number)
{
    *number = 0;
    for (unsigned i = 0; *at < end; i++) {
        uint64_t byte = *(*at)++;
        bool is_last = byte < 0x80 || i == NUMBER_BYTES_MAX - 1;
        *number |= (is_last ? byte : byte & 0x7f) << 7 * i;
        if (is_last)
            return true;
    }
    return false;
}

static size_t inner_put(unsigned char *inner, const struct distribution *distribution)
{
    unsigned char *at = inner + INNER_HEADER_BYTES;
    uint32_t next = 0;
    for (size_t i = 0; i < distribution->bin_count; i++) {
        const struct bin *bin = &distribution->bins[i];
        uint64_t empty = bin->bucket - next;
        if (empty)
            at = number_put(at, empty == 1 ? 0 : 2 * empty - 1);
        at = number_put(at, 2 * bin->count);
        next = bin->bucket + 1;
    }
    size_t length = (size_t)(at - inner);
    inner_header_put(inner, length - INNER_HEADER_BYTES);
    return length;
}

static size_t outer_put(unsigned char *outer, size_t capacity, const unsigned char *inner,
                        size_t length)
{
    enum {
        MEMORY_LEVEL = 4
    };
    z_stream stream = {.next_in = inner,
                       .avail_in = (uInt)length,
                       .next_out = outer + OUTER_HEADER_BYTES,
                       .avail_out = (uInt)(capacity - OUTER_HEADER_BYTES)};
    /* Counts are noise around a curve. Searching it for repeats only makes it larger, while
     * short blocks, each with its own code, follow the curve. */
    if (deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, MAX_WBITS, MEMORY_LEVEL,
                     Z_HUFFMAN_ONLY) != Z_OK ||
        deflate(&stream, Z_FINISH) != Z_STREAM_END)
        abort(); /* zlib could not get its 140 KB */
    outer_header_put(outer, stream.total_out);
    deflateEnd(&stream);
    return OUTER_HEADER_BYTES + stream.total_out;
}

void hdr_encode(const struct distribution *distribution, struct text *out)
{
    struct arena scratch = {0};
    unsigned char *inner = arena_allocate(
        &scratch, INNER_HEADER_BYTES + 2 * NUMBER_BYTES_MAX * distribution->bin_count, 1);
    size_t length = inner_put(inner, distribution);
    size_t capacity = OUTER_HEADER_BYTES + deflateBound(NULL, length);
    unsigned char *outer = arena_allocate(&scratch, capacity, 1);
    length = outer_put(outer, capacity, inner, length);
    unsigned char *base64 = arena_allocate(&scratch, length / 3 + 2, 4);
    text_append(out, base64, (size_t)EVP_EncodeBlock(base64, outer, (int)length));
    arena_free(&scratch);
}

/* NULL unless `base64` is exactly what encoding the bytes gives, since OpenSSL is lenient. */
static unsigned char *base64_decode(const char *base64, size_t *length, struct arena *scratch)
{
    size_t characters = strlen(base64);
    if (characters == 0 || characters % 4 || characters > 2 * INNER_BYTES_MAX)
        return NULL;
    unsigned char *bytes = arena_allocate(scratch, characters, 1);
    int decoded = EVP_DecodeBlock(bytes, (const unsigned char *)base64, (int)characters);
    decoded -= (base64[characters - 1] == '=') + (base64[characters - 2] == '=');
    if (decoded <= 0)
        return NULL;
    unsigned char *again = arena_allocate(scratch, characters + 1, 1);
    EVP_EncodeBlock(again, bytes, decoded);
    *length = (size_t)decoded;
    return memcmp(again, base64, characters) == 0 ? bytes : NULL;
}

/* `inner` holds INNER_BYTES_MAX. */
static bool outer_take(const unsigned char *outer, size_t length, unsigned char *inner,
                       size_t *inner_length)
{
    if (length < OUTER_HEADER_BYTES)
        return false;
    unsigned char header[OUTER_HEADER_BYTES];
    uLong consumed = length - OUTER_HEADER_BYTES, produced = INNER_BYTES_MAX;
    outer_header_put(header, consumed);
    if (memcmp(outer, header, sizeof header) != 0 ||
        uncompress2(inner, &produced, outer + OUTER_HEADER_BYTES, &consumed) != Z_OK)
        return false;
    *inner_length = produced;
    return consumed == length - OUTER_HEADER_BYTES && produced >= INNER_HEADER_BYTES;
}

/* Only counts the bins if `bins` is NULL. */
static bool bins_take(struct distribution *distribution, const unsigned char *at,
                      const unsigned char *end)
{
    const uint64_t bucket_limit = histogram_bucket(HISTOGRAM_HIGHEST_NS) + 1;
    distribution->count = distribution->bin_count = 0;
    for (uint64_t bucket = 0, number; at < end;) {
        if (!number_take(&at, end, &number))
            return false;
        uint64_t count = number & 1 ? 0 : number / 2, width = number & 1 ? number / 2 + 1 : 1;
        if (width > bucket_limit - bucket || count > INT64_MAX - distribution->count)
            return false;
        if (count && distribution->bins)
            distribution->bins[distribution->bin_count] = (struct bin){(uint32_t)bucket, count};
        distribution->bin_count += count != 0;
        distribution->count += count;
        bucket += width;
    }
    return true;
}

static bool inner_take(struct distribution *distribution, const unsigned char *inner, size_t length,
                       struct arena *arena, struct error *error)
{
    unsigned char header[INNER_HEADER_BYTES];
    inner_header_put(header, length - INNER_HEADER_BYTES);
    if (memcmp(inner, header, sizeof header) != 0)
        return error_set(error, "the histogram is not one of 3 digits from 1 ns to 1 hour");
    distribution->bins = NULL;
    if (!bins_take(distribution, inner + INNER_HEADER_BYTES, inner + length))
        return error_set(error, "the histogram's counts are cut off or out of range");
    distribution->bins = arena_allocate(arena, distribution->bin_count, sizeof(struct bin));
    return bins_take(distribution, inner + INNER_HEADER_BYTES, inner + length);
}

bool hdr_decode(struct distribution *distribution, const char *base64, struct arena *arena,
                struct error *error)
{
    struct arena scratch = {0};
    unsigned char *inner = memory_resize(NULL, INNER_BYTES_MAX, 1);
    size_t outer_length = 0, inner_length = 0;
    const unsigned char *outer = base64_decode(base64, &outer_length, &scratch);
    bool is_decoded = false;
    if (!outer)
        error_set(error, "the histogram is not valid base64");
    else if (!outer_take(outer, outer_length, inner, &inner_length))
        error_set(error, "the histogram is damaged, or is not a compressed V2 HdrHistogram");
    else
        is_decoded = inner_take(distribution, inner, inner_length, arena, error);
    free(inner);
    arena_free(&scratch);
    return is_decoded;
}

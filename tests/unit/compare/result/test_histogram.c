#include "tests/unit/unit.h"

#include "compare/result/hdr.h"
#include "scenarios/base/random.h"

/* Written by HdrHistogram 2.1.11 for Java, from the values in the test that reads it. */
static const char from_java[] =
    "HISTFAAAADl4nJNpmSzMwMAgzgABzFCaEch0M9ixgMH+A0SAiYmB6as8E0t74A2WjWxMr+8xMr3czMgEAP3iC1o=";

static struct histogram *histogram_new(struct arena *arena)
{
    return arena_allocate(arena, 1, sizeof(struct histogram));
}

static void assert_same_bins(const struct distribution *a, const struct distribution *b)
{
    assert_int_equal(a->count, b->count);
    assert_int_equal(a->bin_count, b->bin_count);
    for (size_t i = 0; i < a->bin_count; i++) {
        assert_int_equal(a->bins[i].bucket, b->bins[i].bucket);
        assert_int_equal(a->bins[i].count, b->bins[i].count);
    }
}

static void buckets_tile_the_range_to_three_digits(void **state)
{
    (void)state;
    uint64_t next = 0;
    for (uint32_t bucket = 0; bucket < histogram_bucket(HISTOGRAM_HIGHEST_NS); bucket++) {
        uint64_t highest = histogram_bucket_highest(bucket);
        assert_int_equal(histogram_bucket_lowest(bucket), next);
        assert_int_equal(histogram_bucket(next), bucket);
        assert_int_equal(histogram_bucket(highest), bucket);
        assert_true(highest - next <= next / 1000);
        next = highest + 1;
    }
    assert_true(histogram_bucket(UINT64_MAX) < HISTOGRAM_BUCKETS);
}

static void quantiles_are_nearest_ranks(void **state)
{
    (void)state;
    struct arena arena = {0};
    assert_true(isnan(distribution_quantile(&(struct distribution){0}, 0.5)));
    struct histogram *histogram = histogram_new(&arena);
    for (uint64_t value = 1; value <= 1000; value++)
        histogram_record(histogram, value);
    struct distribution packed = histogram_pack(histogram, &arena);
    for (int rank = 1; rank <= 1000; rank++)
        assert_near(distribution_quantile(&packed, rank / 1000.0), rank, 0);

    histogram_record(histogram, 2 * HISTOGRAM_HIGHEST_NS);
    packed = histogram_pack(histogram, &arena);
    assert_near(distribution_quantile(&packed, 1), 7.2e12, 0);
    arena_free(&arena);
}

static void parts_merge_to_the_whole_and_clear_to_nothing(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct histogram *whole = histogram_new(&arena), *merged = histogram_new(&arena);
    struct histogram *added = histogram_new(&arena), *part = histogram_new(&arena);
    for (uint64_t seed = 0; seed < 50; seed++) {
        for (uint64_t i = 0; i < seed % 7 * 100; i++) {
            uint64_t value = random_at(seed, i) >> (20 + (seed + i % 3) % 44);
            histogram_record(whole, value);
            histogram_record(part, value);
        }
        histogram_merge(merged, part);
        struct distribution packed = histogram_pack(part, &arena), decoded = {0};
        histogram_add(added, &packed);
        histogram_clear(part);

        struct text encoded = {0};
        struct error error;
        hdr_encode(&packed, &encoded);
        assert_true(hdr_decode(&decoded, encoded.bytes, &arena, &error));
        assert_same_bins(&decoded, &packed);
        text_free(&encoded);
    }
    assert_memory_equal(merged, whole, sizeof *whole);
    assert_memory_equal(added, whole, sizeof *whole);
    assert_memory_equal(part, histogram_new(&arena), sizeof *part);
    arena_free(&arena);
}

static void agrees_with_the_java_library(void **state)
{
    (void)state;
    static const uint64_t values[] = {0, 1, 3, 2047, 2048, 2049, 96200, 1500000000, 3600000000000};
    struct arena arena = {0};
    struct histogram *histogram = histogram_new(&arena);
    for (size_t i = 0; i < COUNT_OF(values) + 300; i++)
        histogram_record(histogram, i < COUNT_OF(values) ? values[i] : 70000);
    struct distribution packed = histogram_pack(histogram, &arena), decoded = {0};
    struct error error;
    assert_true(hdr_decode(&decoded, from_java, &arena, &error));
    assert_same_bins(&decoded, &packed);
    assert_near(distribution_quantile(&packed, 0.01), 2047, 0);
    assert_near(distribution_quantile(&packed, 0.5), 70015, 0);
    assert_near(distribution_quantile(&packed, 0.992), 96255, 0);
    assert_near(distribution_quantile(&packed, 0.995), 1500512255, 0);
    arena_free(&arena);
}

static void damaged_encodings_are_refused(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct distribution decoded;
    struct error error;
    for (size_t at = 0; from_java[at]; at++) {
        assert_false(hdr_decode(&decoded, arena_copy(&arena, from_java, at), &arena, &error));
        char *changed = arena_string(&arena, from_java);
        changed[at] = ' ';
        assert_false(hdr_decode(&decoded, changed, &arena, &error));
    }
    struct text encoded = {0};
    struct bin beyond = {HISTOGRAM_BUCKETS, 1};
    hdr_encode(&(struct distribution){.bins = &beyond, .bin_count = 1}, &encoded);
    assert_false(hdr_decode(&decoded, encoded.bytes, &arena, &error));
    assert_contains(error.message, "out of range");
    text_free(&encoded);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buckets_tile_the_range_to_three_digits),
        cmocka_unit_test(quantiles_are_nearest_ranks),
        cmocka_unit_test(parts_merge_to_the_whole_and_clear_to_nothing),
        cmocka_unit_test(agrees_with_the_java_library),
        cmocka_unit_test(damaged_encodings_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

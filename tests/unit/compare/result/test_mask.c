#include "compare/result/redact.h"
#include "tests/unit/unit.h"

static void values_go_and_other_text_stays(void **state)
{
    (void)state;
    static const struct {
        const char *secret, *text, *masked;
    } rows[] = {
        {"1", "N=1 on 127.0.0.1, 10 of 201", "N=(secret) on 127.0.0.1, 10 of 201"},
        {"new", "renewed as new.", "renewed as (secret)."},
        {"new", "\x1b[31mnew a%20new", "\x1b[31m(secret) a%20(secret)"},
        {"4821", "pin4821 148213", "pin(secret) 148213"},
        {"abcde", "db -pabcde", "db -p(secret)"},
        {"s3cr3t", "xS3CR3Tx", "x(secret)x"},
        {"p@ss w/rd", "?a=p%40ss+w%2frd&b=p@ss w\\/rd", "?a=(secret)&b=(secret)"},
        {"p%40ssword", "p@ssword p%40ssword", "(secret) (secret)"},
        {"a%25b\\\\c", "a%25b\\\\c", "(secret)"},
        {"hunter2", "aHVudGVyMg== dXNlcjpodW50ZXIy", "(secret) dXNlcjp(secret)"},
        {"Bearer abcd1234efgh", "token abcd1234efgh", "token (secret)"},
        {"0123456789abcdef", "6789abcdef cut 0123456789", "(secret) cut (secret)"},
        {"https://u:pw@db.example:443/hook/abcdefgh", "https://db.example/hook/abcdefgh",
         "https://(secret)/hook/(secret)"},
        {"abababab", "ababababab!", "(secret)!"},
        {"", "as it is", "as it is"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct mask mask = {0};
        mask_add_scenario(&mask,
                          &(struct scenario){.secrets = {(const char *[]){rows[i].secret}, 1}});
        assert_string_equal(mask_string(&mask, MASK_TEXT, rows[i].text, &mask.arena),
                            rows[i].masked);
        mask_free(&mask);
    }
}

static void names_count_as_words_and_statuses_stay(void **state)
{
    (void)state;
    struct mask mask = {0};
    mask_add_scenario(&mask, &(struct scenario){.secrets = {(const char *[]){"503"}, 1}});
    mask_add_name(&mask, "root", "(user)");
    mask_add_name(&mask, "/root", "~");
    assert_string_equal(mask_string(&mask, MASK_SENTENCE,
                                    "503: root, chroot /root/a /rootfs :80/root", &mask.arena),
                        "503: (user), chroot ~/a /rootfs :80/(user)");
    mask_free(&mask);
}

static const char *fingerprint_with(const char *secret, const char *other, struct arena *arena)
{
    struct request request = {.method = "POST",
                              .path = arena_format(arena, "/%s?key=a%s", secret, secret),
                              .body = arena_format(arena, "%s=x%s", other, secret),
                              .expected_body = secret};
    request.body_length = strlen(request.body);
    pairs_add(&request.headers, arena, "X-Tenant", secret);
    struct scenario scenario = {.requests = &request, .request_count = 1, .secrets = {&secret, 1}};
    struct pairs held = redact_held_fixed(&scenario, arena);
    return result_fingerprint(&held, arena);
}

static void no_hash_depends_on_a_secret(void **state)
{
    (void)state;
    struct arena arena = {0};
    const char *first = fingerprint_with("pin", "user", &arena);
    assert_string_equal(first, fingerprint_with("a-longer-one", "user", &arena));
    assert_string_not_equal(first, fingerprint_with("pin", "item", &arena));
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_go_and_other_text_stays),
        cmocka_unit_test(names_count_as_words_and_statuses_stay),
        cmocka_unit_test(no_hash_depends_on_a_secret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

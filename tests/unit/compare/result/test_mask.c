#include <inttypes.h>

#include "compare/result/redact.h"
#include "scenarios/base/random.h"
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
        {"a&b<c>d", "a\\u0026b\\u003cc\\u003Ed a&amp;b&lt;c&#62;d", "(secret) (secret)"},
        {"a&b\"c/d", "a%2526b%2522c%252Fd a\\\\u0026b\\\\\\\"c\\\\/d", "(secret) (secret)"},
        {"a&b\"c/d", "a\\x26b\\x22c/d a%26b%5C%22c%2Fd a&#x26;b&quot;c/d",
         "(secret) (secret) (secret)"},
        {"p\xc3\xa4ss\xf0\x9f\x94\x91", "p\\u00e4ss\\ud83d\\udd11 p\\303\\244ss\\U0001f511",
         "(secret) (secret)"},
        {"ab\tc\r\nde", "ab\\tc\\r\\nde ab\\x09c\\x0d\\x0ade", "(secret) (secret)"},
        {"41abcdef", "100%41abcdef", "100%(secret)"},
        {" padded-value\n", "[padded-value]", "[(secret)]"},
        {"0123456789abcdefghijklmnopqrstuvwxyz", "<56789abcdefghijklmnop>", "<(secret)>"},
        {"0123456789abcdef", "said: 6789abcdef\nno \"0123456789\"",
         "said: (secret)\nno \"(secret)\""},
        {"1", "/${random:1-1000}/1", "/${random:1-1000}/(secret)"},
        {"s3cr3t", "${random: said s3cr3t }", "${random: said (secret) }"},
        {"secret", "(secret) secret", "(secret) (secret)"},
        {"", "GET /a?page=2&access_token=abc&keyword=x\\u0026sig=Zz9 HTTP/1.1",
         "GET /a?page=2&access_token=(secret)&keyword=x\\u0026sig=(secret) HTTP/1.1"},
        {"", "psql postgres://me:pw@db/x http://db:80/a@b",
         "psql postgres://me:(secret)@db/x http://db:80/a@b"},
        {"", "/?token=${env:TOKEN}&key=$KEY", "/?token=${env:TOKEN}&key=$KEY"},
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

static void what_only_a_server_gets_leaves_our_words_alone(void **state)
{
    (void)state;
    struct mask mask = {0};
    struct request request = {.path = "/?token=exited"};
    struct scenario scenario = {.arm_count = 1, .requests = &request, .request_count = 1};
    pairs_add(&request.headers, &mask.arena, "X-Key", "with");
    pairs_add(&scenario.arms[0].env, &mask.arena, "SHOW", "status");
    pairs_add(&scenario.arms[0].env, &mask.arena, "N", "1");
    mask_add_name(&mask, "server", "(host)");
    mask_add_scenario(&mask, &scenario);
    assert_string_equal(
        mask_string(&mask, MASK_CAUSE, "the server exited with status 1: bad status", &mask.arena),
        "the server exited with status 1: bad (secret)");
    assert_string_equal(mask_string(&mask, MASK_SENTENCE, "a server with status", &mask.arena),
                        "a (host) (secret) (secret)");
    assert_string_equal(mask_string(&mask, MASK_TEXT, "worker 1 has N=1, not N=12", &mask.arena),
                        "worker 1 has N=(secret), not N=12");
    mask_free(&mask);
}

/* Trying each value at each place would take hours here. */
static void many_values_are_found_in_a_long_text(void **state)
{
    (void)state;
    struct mask mask = {0};
    struct strings tokens = {0};
    struct text text = {0}, expected = {0};
    for (uint64_t i = 0; i < 5000; i++) {
        strings_add(&tokens, &mask.arena,
                    arena_format(&mask.arena, "eyJhbGciOiJIUzI1NiJ9.%" PRIx64, random_at(1, i)));
        text_format(&text, "%400s%s\n", "%41 ", tokens.items[i]);
        text_format(&expected, "%400s(secret)\n", "%41 ");
    }
    mask_add_secrets(&mask, &tokens);
    assert_true(strcmp(mask_string(&mask, MASK_TEXT, text.bytes, &mask.arena), expected.bytes) ==
                0);
    text_free(&text);
    text_free(&expected);
    mask_free(&mask);
}

static void a_hash_loses_only_whole_values(void **state)
{
    (void)state;
    struct mask mask = {.is_for_hashes = true};
    mask_add_secrets(&mask, &(struct strings){(const char *[]){"one-long-shared-start-A"}, 1});
    assert_string_equal(mask_string(&mask, MASK_HASHED,
                                    "?key=one-long-shared-start-B&a=one-long-shared-start-A",
                                    &mask.arena),
                        "?key=one-long-shared-start-B&a=(secret)");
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
    return result_fingerprint(&held, METHOD_LATEST, arena);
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
        cmocka_unit_test(what_only_a_server_gets_leaves_our_words_alone),
        cmocka_unit_test(many_values_are_found_in_a_long_text),
        cmocka_unit_test(a_hash_loses_only_whole_values),
        cmocka_unit_test(no_hash_depends_on_a_secret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

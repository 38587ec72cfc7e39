#include "driver/journey/cookies.h"

#include <stdio.h>

#include "scenarios/base/memory.h"
#include "tests/unit/unit.h"

static void header_require(const struct jar *jar, const char *target, const char *own,
                           const char *wanted)
{
    struct text header = {0};
    jar_write(jar, target, own, &header);
    assert_string_equal(text_string(&header), wanted);
    text_free(&header);
}

static void a_jar_keeps_what_a_browser_would(void **state)
{
    (void)state;
    static const struct {
        const char *set[3], *target, *wanted;
    } cases[] = {
        {{"a=1", " b = x=y ; HttpOnly; Secure"}, "/shop/1", "a=1; b=x=y"},
        {{"a=1", "a=2"}, "/shop", "a=2"},
        {{"a=1"}, "/", ""},
        {{"a=1"}, "/shopping", ""},
        {{"a=1; Path=/", "a=2; path=/shop/cart"}, "/shop/cart?x", "a=2; a=1"},
        {{"a=1; Path=relative"}, "/shop/", "a=1"},
        {{"a=1", "a=; Max-Age=0"}, "/shop", ""},
        {{"a=1", "a=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"}, "/shop", ""},
        {{"a=1", "a=; expires=Thu, 01-Jan-1970 00:00:01 GMT"}, "/shop", ""},
        {{"a=1; Expires=Fri, 01-Jan-2100 00:00:00 GMT"}, "/shop", "a=1"},
        {{"a=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT"}, "/shop", "a=1"},
        {{"a=1; Max-Age=soon"}, "/shop", "a=1"},
        {{"a", "=1", "b=1\r\nX: y"}, "/shop", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct jar jar = {0};
        for (size_t k = 0; k < COUNT_OF(cases[i].set) && cases[i].set[k]; k++)
            assert_true(jar_take(&jar, cases[i].set[k], "/shop/login?next=/a/b"));
        header_require(&jar, cases[i].target, NULL, cases[i].wanted);
        text_free(&jar.records);
    }
}

static void the_users_own_cookies_win(void **state)
{
    (void)state;
    struct jar jar = {0};
    assert_true(jar_take(&jar, "a=1", "/") && jar_take(&jar, "ab=2", "/"));
    header_require(&jar, "/", "z=0; a=9", "ab=2");
    text_free(&jar.records);
}

static void a_cookie_and_a_jar_have_limits(void **state)
{
    (void)state;
    struct jar jar = {0};
    char cookie[5000];
    snprintf(cookie, sizeof cookie, "big=%04100d", 0);
    assert_true(jar_take(&jar, cookie, "/"));
    assert_null(jar_find(&jar, "big"));
    for (int i = 0; i < 9; i++) {
        snprintf(cookie, sizeof cookie, "c%d=%04000d", i, 0);
        assert_int_equal(jar_take(&jar, cookie, "/"), i < 8);
    }
    text_free(&jar.records);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_jar_keeps_what_a_browser_would),
        cmocka_unit_test(the_users_own_cookies_win),
        cmocka_unit_test(a_cookie_and_a_jar_have_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

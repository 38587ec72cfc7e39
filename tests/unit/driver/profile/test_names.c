#include "driver/profile/elf.h"
#include "driver/profile/names.h"
#include "scenarios/base/text.h"
#include "tests/unit/unit.h"

static void test_a_compiled_name_is_the_same_in_every_build(void **state)
{
    (void)state;
    static const struct pair names[] = {{"parse.isra.0", "parse"},
                                        {"parse.cold", "parse"},
                                        {"main.(*Server).handle", "main.(*Server).handle"},
                                        {"write@@GLIBC_2.2.5", "write"},
                                        {"_ZNK4shop4Cart5totalEi", "shop::Cart::total"},
                                        {"_ZN4shop5total17h0123456789abcdefE", "shop::total"},
                                        {"a;b\x1b", "a,b\\x1b"}};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (elf_is_supported() || names[i].key[0] != '_')
            assert_string_equal(name_of_compiled(names[i].key, &arena), names[i].value);
    arena_free(&arena);
}

static void test_a_generated_name_has_no_tier_path_or_line(void **state)
{
    (void)state;
    static const struct pair names[] = {
        {"JS:*render /tmp/a b/0001/server.js:10:3", "render"},
        {"LazyCompile:~render /tmp/0002/server.js:12", "render"},
        {"JS:^get length node:internal/buffer:5:1", "get length"},
        {"JS:* /tmp/0001/lib/cart.js:7:20", "(anonymous) in cart.js"},
        {"JS:~ /tmp/0001/a.js:7:20", "(anonymous) in the main script"},
        {"Builtin:ArrayMap", "Builtin:ArrayMap"},
        {"py::render:/app/views.py", "py::render"},
        {"int shop.Cart.total(java.util.List, int)", "shop.Cart.total"},
        {"void Shop$$Lambda$7/0x00007f1c.handle(Exchange)", "Shop$$Lambda.handle"},
        {"StubRoutines (2)", "StubRoutines (2)"}};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(name_of_generated(names[i].key, "a.js", &arena), names[i].value);
    arena_free(&arena);
}

static void test_of_two_functions_at_one_address_the_later_is_found(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct symbols symbols = {0};
    symbols_add(&symbols, 120, 40, "old", &arena);
    symbols_add(&symbols, 100, 40, "new", &arena);
    symbols_sort(&symbols);
    assert_null(symbols_find(&symbols, 99));
    assert_string_equal(symbols_find(&symbols, 139), "new");
    assert_string_equal(symbols_find(&symbols, 140), "old");
    assert_null(symbols_find(&symbols, 160));
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_compiled_name_is_the_same_in_every_build),
        cmocka_unit_test(test_a_generated_name_has_no_tier_path_or_line),
        cmocka_unit_test(test_of_two_functions_at_one_address_the_later_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

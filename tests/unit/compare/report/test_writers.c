/* The writers, given models that no assessment is behind. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "compare/report/write/writers.h"

#define HOSTILE "=<b>\"|*\x1b"

struct draft {
    struct report report;
    struct block *section;
    struct text text;
};

#define draft_test(test) cmocka_unit_test_setup_teardown(test, draft_create, draft_destroy)

static int draft_create(void **state)
{
    struct draft *draft = *state = memory_allocate(1, sizeof *draft);
    draft->report.answer = (struct block){
        .title = "PASS", .text = "fine", .answer.badge = "pass", .arena = &draft->report.arena};
    draft->section = block_add_section(&draft->report.answer, "Commits", "Commits", NULL);
    return 0;
}

static int draft_destroy(void **state)
{
    struct draft *draft = *state;
    arena_free(&draft->report.arena);
    text_free(&draft->text);
    free(draft);
    return 0;
}

static const char *draft_write(struct draft *draft,
                               void (*write)(const struct report *, struct text *))
{
    text_free(&draft->text);
    write(&draft->report, &draft->text);
    return text_string(&draft->text);
}

static void a_table_needs_only_headings_and_cells(void **state)
{
    struct draft *draft = *state;
    const struct column columns[] = {{"commit", .is_left = true}, {.heading = "change"}};
    struct block *table = block_add_table(draft->section, TABLE_GRID, columns, COUNT_OF(columns));
    TABLE_ADD(table, "0123abcd", "+1%", "ef", "+1000.0%");
    assert_string_equal(draft_write(draft, write_text), "PASS: fine\n\nCommits\n"
                                                        "  commit     change\n"
                                                        "  0123abcd      +1%\n"
                                                        "  ef       +1000.0%\n");
    assert_string_equal(draft_write(draft, write_markdown),
                        "## PASS: fine\n\n**Commits**\n\n| commit | change |\n|---|--:|\n"
                        "| 0123abcd | +1% |\n| ef | +1000.0% |\n");
    assert_contains(draft_write(draft, write_html), "data-heading='change'>+1000.0%</td></tr>");
}

static void what_is_for_another_medium_is_dropped(void **state)
{
    struct draft *draft = *state;
    const struct column columns[] = {{"long", .only = MEDIUM_PAGE}, {.heading = "short"}};
    struct block *table = block_add_table(draft->section, TABLE_GRID, columns, COUNT_OF(columns));
    TABLE_ADD(table, "a", "b")->only = MEDIUM_DOCUMENT;
    TABLE_ADD(table, "c", "d");
    struct block *other = block_add_section(&draft->report.answer, "Other", "Other", NULL);
    block_add_note(other, NULL, "later")->only = MEDIUM_LOG;
    block_add_facts(other, "none");
    block_select(&draft->report.answer, MEDIUM_TERMINAL);
    assert_string_equal(draft_write(draft, write_text),
                        "PASS: fine\n\nCommits\n  short\n      d\n");
}

static void every_string_of_the_model_stays_text(void **state)
{
    struct draft *draft = *state;
    struct report *report = &draft->report;
    const struct column columns[] = {{.heading = HOSTILE}, {.heading = HOSTILE}};
    struct block *nested = block_add(&report->answer, BLOCK_ANSWER, HOSTILE, HOSTILE);
    nested->answer = (struct answer_details){HOSTILE, HOSTILE, HOSTILE, .number = 1};
    report->title = report->command = report->started = nested->aside = HOSTILE;
    struct block *section = block_add_section(nested, HOSTILE, HOSTILE, HOSTILE);
    block_add(section, BLOCK_NOTE, HOSTILE, HOSTILE)->aside = HOSTILE;
    for (enum table_style style = TABLE_GRID; style <= TABLE_TILES; style++) {
        struct block *table = block_add_table(section, style, columns, COUNT_OF(columns));
        table->title = TABLE_ADD(table, HOSTILE, HOSTILE)->cells[1].aside = HOSTILE;
    }
    report_add_check(report, report_add_suite(report, HOSTILE, 0),
                     (struct check){HOSTILE, HOSTILE, HOSTILE, CHECK_FAILURE, HOSTILE});
    report->sheet = (struct sheet){.column_count = 2, .line_end = "\n"};
    report_add_field(report, HOSTILE, false);
    report_add_field(report, "-1", true);

    assert_null(strchr(draft_write(draft, write_text), '\x1b'));
    assert_null(strpbrk(draft_write(draft, write_markdown), "<\x1b"));
    assert_null(strstr(draft->text.bytes, "\"|"));
    assert_null(strstr(draft_write(draft, write_html), "=<b>"));
    assert_null(strchr(draft->text.bytes, '\x1b'));
    assert_null(strstr(draft_write(draft, write_junit), "<b>"));
    assert_null(strchr(draft->text.bytes, '\x1b'));
    assert_string_equal(draft_write(draft, write_csv), "\"'=<b>\"\"|*\\x1b\",-1\n");
}

static void markdown_makes_no_markup_of_text(void **state)
{
    static const char *const cases[][2] = {
        {"<b>&", "&lt;b&gt;&amp;"},
        {"a|b\\|", "a\\|b\\\\\\|"},
        {"[x](y) *a* _b_ c_d `e`", "\\[x\\](y) \\*a\\* \\_b\\_ c_d \\`e\\`"},
        {"@team #12", "@&#8203;team \\#&#8203;12"},
        {"http://a www.b", "http:&#8203;//a www.&#8203;b"},
        {"a\n\n---\x1b", "a ---\\\\x1b"},
    };
    struct draft *draft = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        draft->report.answer.text = cases[i][0];
        assert_contains(draft_write(draft, write_markdown),
                        arena_format(&draft->report.arena, "## PASS: %s\n", cases[i][1]));
    }
    block_add_note(draft->section, NULL, "1. first");
    block_add(draft->section, BLOCK_CODE, NULL, "````\r\n<b>");
    assert_contains(draft_write(draft, write_markdown),
                    "- &#8203;1. first\n\n`````text\n````\n<b>\n`````\n");
}

static void intervals_are_drawn_with_worse_to_the_right(void **state)
{
    struct draft *draft = *state;
    struct column columns[CHANGE_VERDICT + 1];
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        columns[i] = (struct column){.heading = ""};
    struct block *table =
        block_add_table(draft->section, TABLE_CHANGES, columns, COUNT_OF(columns));
    TABLE_ADD(table, "rate", "", "", "", "", "", "")->interval = (struct interval){
        .margin = 0.05, .low = -0.08, .change = -0.07, .high = -0.0501, .more_is_better = true};
    assert_contains(draft_write(draft, write_text), " :         |[--*-]\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        draft_test(a_table_needs_only_headings_and_cells),
        draft_test(what_is_for_another_medium_is_dropped),
        draft_test(every_string_of_the_model_stays_text),
        draft_test(markdown_makes_no_markup_of_text),
        draft_test(intervals_are_drawn_with_worse_to_the_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The first line is a template, and the rest is both a data file and a list of URLs. */
#include <stdlib.h>

#include "scenarios/traffic/template.h"
#include "tests/fuzz/support/fuzz.h"

struct files {
    struct arena arena;
    struct problems problems;
    const struct table *data;
};

static const struct table *data_get(void *owner, const char *column)
{
    struct files *files = owner;
    if (!files->data)
        files->data = csv_read("data.csv", column, &files->arena, &files->problems);
    return files->data;
}

static size_t breaks_count(const void *bytes, size_t length, enum template_use use)
{
    size_t count = 0;
    for (const uint8_t *at = bytes; length > 0; at++, length--)
        count += byte_breaks_header(*at) || (use == USE_PATH && (*at == ' ' || *at == '\t'));
    return count;
}

/* `breaks` is how many the template's own text has. */
static void template_check(const struct template *template, enum template_use use, size_t breaks)
{
    uint8_t *out = memory_allocate(template->max_bytes + 1, 1);
    for (uint64_t index = 0; index < 8; index++) {
        struct draw draw = {index, UINT64_MAX - index, index, NULL};
        size_t length = (size_t)(template_render(template, &draw, out) - out);
        fuzz_require(length <= template->max_bytes);
        fuzz_require((use != USE_PATH && use != USE_HEADER) ||
                     breaks_count(out, length, use) <= breaks);
    }
    free(out);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const uint8_t *newline = memchr(bytes, '\n', length);
    size_t text_length = newline ? (size_t)(newline - bytes) + 1 : length;
    fuzz_files_fill(bytes + text_length, length - text_length);
    text_length -= newline != NULL;

    struct text lines = {0};
    struct strings secrets = {0};
    struct files files = {.problems = {.lines = &lines, .warnings = &lines}};
    struct template_source source = {&files.arena, &secrets,        data_get,
                                     &files,       &files.problems, NULL};
    for (enum template_use use = USE_PATH; use <= USE_FORM_BODY; use++) {
        struct error error;
        const struct template *template =
            template_parse((const char *)bytes, text_length, use, 0, &source, &error);
        if (template)
            template_check(template, use, breaks_count(bytes, text_length, use));
    }
    fuzz_require(!files.data || files.data->row_count || files.problems.count);
    const struct table *list = url_list_read("urls.txt", &files.arena, &files.problems);
    if (list->row_count)
        template_check(template_of_list(list, &files.arena), USE_PATH, 0);
    fuzz_require_printable(text_string(&lines), lines.length);
    text_free(&lines);
    arena_free(&files.arena);
    return 0;
}

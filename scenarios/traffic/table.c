#include "scenarios/traffic/table.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "scenarios/base/random.h"

size_t table_find(const struct table *table, const char *name, size_t *column)
{
    size_t count = 0;
    for (int is_exact = 1; is_exact >= 0 && count == 0; is_exact--) {
        for (size_t i = 0; i < table->column_count; i++) {
            if ((is_exact ? strcmp : strcasecmp)(table->columns[i].name, name) == 0) {
                *column = i;
                count++;
            }
        }
    }
    return count;
}

unsigned table_find_non_json(const struct table *table, size_t column)
{
    for (size_t row = 0; row < table->row_count && !table->columns[column].is_json; row++) {
        const uint32_t *offset = &table->offsets[row * table->column_count + column];
        json_t *value =
            json_loadb(table->bytes + offset[0], offset[1] - offset[0],
                       JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
        if (!value)
            return table->lines[row];
        json_decref(value);
    }
    table->columns[column].is_json = true;
    return 0;
}

void line_list_add(struct line_list *line_list, unsigned line)
{
    if (line_list->count < LINE_LIST_KEPT)
        line_list->lines[line_list->count] = line;
    line_list->count++;
}

struct hint line_list_text(const struct line_list *line_list)
{
    struct text text = {0};
    text_add(&text, line_list->count == 1 ? "line" : "lines");
    for (size_t i = 0; i < line_list->count && i < LINE_LIST_KEPT; i++)
        text_format(&text, "%s %u", i ? "," : "", line_list->lines[i]);
    if (line_list->count > LINE_LIST_KEPT)
        text_format(&text, " and %zu more", line_list->count - LINE_LIST_KEPT);
    struct hint hint;
    snprintf(hint.text, sizeof hint.text, "%s", text_string(&text));
    text_free(&text);
    return hint;
}

static void table_mark_offset(struct table_builder *builder)
{
    uint32_t offset = (uint32_t)builder->bytes.length;
    text_append(&builder->offsets, &offset, sizeof offset);
}

void table_add_cell(struct table_builder *builder, const char *bytes, size_t length, unsigned line)
{
    struct table *table = builder->table;
    struct column *column = &table->columns[builder->cell_count++ % table->column_count];
    if (column == table->columns)
        text_append(&builder->lines, &line, sizeof line);
    uint64_t hash = random_at(column->hash, length);
    bool has_control = false;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        hash = random_at(hash, byte);
        column->needs_escapes |= !byte_is_unreserved(byte);
        has_control |= byte_breaks_header(byte);
    }
    if (has_control)
        line_list_add(&column->controls, line);
    if (length == 0)
        line_list_add(&column->empty, line);
    else if (bytes[0] == '/')
        line_list_add(&column->paths, line);
    else if (strncasecmp(bytes, "http://", 7) == 0 || strncasecmp(bytes, "https://", 8) == 0)
        line_list_add(&column->urls, line);
    column->hash = hash;
    if (length > column->longest_bytes)
        column->longest_bytes = length;
    table_mark_offset(builder);
    text_append(&builder->bytes, bytes, length);
}

void table_finish(struct table_builder *builder, bool is_kept, struct arena *arena)
{
    struct table *table = builder->table;
    if (is_kept) {
        table_mark_offset(builder);
        table->row_count = builder->cell_count / table->column_count;
        table->bytes = arena_copy(arena, text_string(&builder->bytes), builder->bytes.length);
        uint32_t *offsets = arena_allocate(arena, builder->cell_count + 1, sizeof *offsets);
        table->offsets = memcpy(offsets, builder->offsets.bytes, builder->offsets.length);
        unsigned *lines = arena_allocate(arena, table->row_count, sizeof *lines);
        table->lines = memcpy(lines, text_string(&builder->lines), builder->lines.length);
    }
    text_free(&builder->bytes);
    text_free(&builder->offsets);
    text_free(&builder->lines);
}

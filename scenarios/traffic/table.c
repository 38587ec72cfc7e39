#include "scenarios/traffic/table.h"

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

static void table_mark_offset(struct table_builder *builder)
{
    uint32_t offset = (uint32_t)builder->bytes.length;
    text_append(&builder->offsets, &offset, sizeof offset);
}

void table_add_cell(struct table_builder *builder, const char *bytes, size_t length, unsigned line)
{
    struct table *table = builder->table;
    struct column *column = &table->columns[builder->cell_count++ % table->column_count];
    uint64_t hash = random_at(column->hash, length);
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        hash = random_at(hash, byte);
        column->needs_escapes |= !byte_is_unreserved(byte);
        if (!column->control_line && byte_breaks_header(byte))
            column->control_line = line;
    }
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
    }
    text_free(&builder->bytes);
    text_free(&builder->offsets);
}

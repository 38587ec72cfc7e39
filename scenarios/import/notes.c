#include "scenarios/import/notes.h"

#include <stdlib.h>
#include <string.h>

#include "scenarios/base/units.h"

enum {
    CAUSES_MAX = 100,
    POSITIONS_KEPT = 12
};

struct note {
    const char *cause;
    size_t order;
    uint64_t count;
    struct position positions[POSITIONS_KEPT];
    size_t position_count;
};

static struct note *note_find(struct notes *notes, const char *cause)
{
    for (size_t i = 0; i < notes->count; i++)
        if (strcmp(notes->items[i].cause, cause) == 0)
            return &notes->items[i];
    return NULL;
}

void notes_add_many(struct notes *notes, struct position position, uint64_t count,
                    const char *cause)
{
    struct note *note = note_find(notes, cause);
    if (!note && position.line && notes->count >= CAUSES_MAX) {
        cause = "left out or changed, for further causes than can be listed";
        note = note_find(notes, cause);
    }
    if (!note) {
        notes->items = arena_extend(&notes->arena, notes->items, notes->count, sizeof *note);
        note = &notes->items[notes->count];
        *note = (struct note){.cause = arena_string(&notes->arena, cause), .order = notes->count++};
    }
    for (size_t i = 0; i < note->position_count; i++)
        if (note->positions[i].line == position.line && note->positions[i].entry == position.entry)
            return;
    note->count += count;
    if (note->position_count < POSITIONS_KEPT)
        note->positions[note->position_count++] = position;
}

void notes_add(struct notes *notes, struct position position, const char *format, ...)
{
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&cause, format, arguments);
    va_end(arguments);
    notes_add_many(notes, position, 1, cause.message);
}

static int note_compare(const void *left, const void *right)
{
    const struct note *a = left, *b = right;
    /* Line 0 wraps around, and so comes last. */
    unsigned a_line = a->positions[0].line - 1, b_line = b->positions[0].line - 1;
    if (a_line != b_line)
        return a_line < b_line ? -1 : 1;
    return a->order < b->order ? -1 : a->order > b->order;
}

static void positions_write(const struct note *note, struct text *out)
{
    const struct position *positions = note->positions;
    if (note->count == 1 && positions->entry)
        text_format(out, " (entry %u)", positions->entry);
    if (note->count <= 1)
        return;
    text_format(out, " (%s %s: ", units_count(note->count).text,
                positions->entry ? "entries" : "lines");
    for (size_t i = 0; i < note->position_count; i++)
        text_format(out, "%s%u", i ? ", " : "",
                    positions[i].entry ? positions[i].entry : positions[i].line);
    text_add(out, note->count > note->position_count ? ", ...)" : ")");
}

void notes_write(struct notes *notes, const char *source, struct text *out)
{
    if (notes->count)
        qsort(notes->items, notes->count, sizeof *notes->items, note_compare);
    for (size_t i = 0; i < notes->count; i++) {
        const struct note *note = &notes->items[i];
        text_add_printable(out, source, strlen(source));
        if (note->positions[0].line)
            text_format(out, ":%u", note->positions[0].line);
        text_add(out, ": ");
        text_add_printable(out, note->cause, strlen(note->cause));
        positions_write(note, out);
        text_add(out, "\n");
    }
}

/* Anyone's text stays text here: it makes no markup, HTML, link, mention or emoji. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "compare/report/write/writers.h"

static bool is_alphanumeric(char byte)
{
    return isalnum((unsigned char)byte) != 0;
}

/* Sites find links, mentions, references and emoji after escapes are resolved, so only something
 * between the characters stops them. */
static bool needs_break_after(const char *start, const char *at)
{
    if (*at == '.')
        return at - start >= 3 && strncasecmp(at - 3, "www", 3) == 0;
    if (*at == '-')
        return at - start >= 2 && strncasecmp(at - 2, "gh", 2) == 0 && is_alphanumeric(at[1]);
    if (*at == ':')
        return at[1] && at[1] != ' ' && !isdigit((unsigned char)at[1]);
    return *at == '@' || *at == '#';
}

static void printable_escape(struct text *out, const char *start)
{
    for (const char *at = start; *at; at++) {
        bool is_in_word =
            *at == '_' && at > start && is_alphanumeric(at[-1]) && is_alphanumeric(at[1]);
        if (strchr("<>&", *at))
            text_add(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else if (strchr("\\`*_[]|~$#", *at) && !is_in_word)
            text_format(out, "\\%c", *at);
        else
            text_append(out, at, 1);
        if (needs_break_after(start, at))
            text_add(out, "&#8203;");
    }
}

/* Markup, the text on one line, and markup; or nothing if there is no text. Text must not begin a
 * line, where "-" or "1." would be markup. */
static void words_write(struct text *out, const char *before, const char *string, const char *after)
{
    if (!string || !*string)
        return;
    struct text printable = {0};
    while (*string) {
        size_t length = strcspn(string, "\n");
        text_add_printable(&printable, string, length);
        string += length + strspn(string + length, "\n");
        text_add(&printable, *string ? " " : "");
    }
    text_add(out, before);
    printable_escape(out, text_string(&printable));
    text_add(out, after);
    text_free(&printable);
}

/* A blank line, and the lines in a fence that none of them can close. */
static void fence_write(struct text *out, const char *language, const char *lines)
{
    struct text fence = {0};
    text_add(&fence, "```");
    while (strstr(lines, fence.bytes))
        text_add(&fence, "`");
    text_format(out, "\n%s%s\n", fence.bytes, language);
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        text_add_printable(out, lines, length - (length > 0 && lines[length - 1] == '\r'));
        text_add(out, "\n");
        lines += length + (lines[length] != '\0');
    }
    text_format(out, "%s\n", fence.bytes);
    text_free(&fence);
}

static void note_write(const struct block *note, const char *lead, struct text *out)
{
    text_add(out, lead);
    /* A zero-width space keeps "-" or "1." from being the start of a list. */
    bool is_markup = !note->title && note->text && !isalpha((unsigned char)note->text[0]);
    text_add(out, is_markup ? "&#8203;" : "");
    words_write(out, "**", note->title, note->text ? ":** " : "**");
    words_write(out, "", note->text, "");
    words_write(out, " ", note->aside, "");
    text_add(out, "\n");
    for (const struct block *child = note->first; child; child = child->next)
        note_write(child, "  - ", out);
    if (note->log && *note->log)
        fence_write(out, "text", note->log);
}

static void cell_write(const struct cell *cell, struct text *out)
{
    words_write(out, " ", cell->text, "");
    words_write(out, ", ", cell->aside, "");
}

/* Facts with a title share one item of a list; others have an item each. */
static void facts_write(const struct block *block, struct text *out)
{
    words_write(out, "- **", block->title, ":**");
    for (size_t i = 0; i < block->table.row_count; i++) {
        const struct cell *cells = block->table.rows[i].cells;
        if (block->title)
            words_write(out, i ? "; " : " ", cells->text, ":");
        else
            words_write(out, i ? "\n- **" : "- **", cells->text, ":**");
        cell_write(&cells[1], out);
    }
    text_add(out, "\n");
}

static void grid_write(const struct block *block, struct text *out)
{
    const struct table *table = &block->table;
    words_write(out, "**", block->title, "**\n\n");
    for (size_t k = 0; k < table->column_count; k++) {
        text_add(out, "| ");
        words_write(out, "", table->columns[k].heading, " ");
    }
    text_add(out, "|\n");
    for (size_t k = 0; k < table->column_count; k++)
        text_add(out, table->columns[k].is_left ? "|---" : "|--:");
    text_add(out, "|\n");
    for (size_t i = 0; i < table->row_count; i++) {
        for (size_t k = 0; k < table->column_count; k++) {
            text_add(out, k ? " |" : "|");
            cell_write(&table->rows[i].cells[k], out);
        }
        text_add(out, " |\n");
    }
    for (const struct block *note = block->first; note; note = note->next)
        note_write(note, note == block->first ? "\n- " : "- ", out);
}

static void section_write(const struct block *section, struct text *out)
{
    bool is_in_list = false;
    words_write(out, "\n**", section->title, "**\n");
    for (const struct block *block = section->first; block; block = block->next) {
        bool is_facts = block->table.style == TABLE_FACTS || block->table.style == TABLE_TILES;
        bool is_item = block->kind == BLOCK_NOTE || is_facts;
        if (block->kind == BLOCK_CODE) {
            words_write(out, "\n**", block->title, "**\n");
            fence_write(out, block->aside ? block->aside : "text", block->text);
        } else {
            text_add(out, is_item && is_in_list ? "" : "\n");
        }
        if (block->kind == BLOCK_NOTE)
            note_write(block, "- ", out);
        else if (block->kind == BLOCK_TABLE)
            (is_facts ? facts_write : grid_write)(block, out);
        is_in_list = is_item && !block->log;
    }
}

static void answer_write(const struct block *answer, const char *heading, struct text *out)
{
    const char *subject = answer->answer.subject;
    words_write(out, heading, answer->title, "");
    words_write(out, ": ", subject, "");
    words_write(out, subject ? "\n\n**Verdict:** " : ": ", answer->text, "");
    text_add(out, "\n");
    words_write(out, "\n**Load:** ", answer->answer.load, "\n");
    words_write(out, "\n**Note:** ", answer->aside, "\n");
    for (const struct block *block = answer->first; block; block = block->next) {
        if (block->kind == BLOCK_SECTION)
            section_write(block, out);
        else if (block->kind == BLOCK_ANSWER)
            answer_write(block, "\n### ", out);
        else
            note_write(block, "\n", out);
    }
}

void write_markdown(const struct report *report, struct text *out)
{
    answer_write(&report->answer, "## ", out);
    words_write(out, "\nMeasured by abload at ", report->started, ".\n");
}

#include <math.h>

#include "compare/report/write/html/chart.h"
#include "compare/report/write/html/flame.h"
#include "compare/report/write/html/markup.h"
#include "compare/report/write/html/style.h"
#include "compare/report/write/writers.h"

/* The sign says the same as the colour. */
static const struct {
    const char *class, *sign;
} tones[] = {[TONE_NONE] = {"neutral", ""},      [TONE_NEUTRAL] = {"neutral", ""},
             [TONE_GOOD] = {"good", "\u2713 "},  [TONE_UNSURE] = {"unsure", "? "},
             [TONE_INVALID] = {"invalid", "! "}, [TONE_BAD] = {"bad", "\u2715 "}};

static void badge_write(enum tone tone, const char *words, struct text *out)
{
    if (words && *words)
        markup(out, "<span class='badge %s'><span aria-hidden='true'>%s</span>%s</span>",
               tones[tone].class, tones[tone].sign, words);
}

static void note_write(const struct block *note, struct text *out)
{
    markup(out, "<div class='item'><p>");
    if (note->tone)
        badge_write(note->tone, note->title, out);
    else if (note->title)
        markup(out, "<b>%s%s</b>", note->title, note->text ? ":" : "");
    markup(out, " <span>%s</span></p><p class='note'>%s</p>", note->text, note->aside);
    if (note->log)
        markup(out, "<pre>%s</pre>", note->log);
    for (const struct block *child = note->first; child; child = child->next)
        note_write(child, out);
    markup(out, "</div>\n");
}

static void cell_write(const struct cell *cell, struct text *out)
{
    if (cell->link)
        markup(out, "<a href='#case-%zu'>%zu. %s</a>", cell->link, cell->link, cell->text);
    else if (cell->tone)
        badge_write(cell->tone, cell->text, out);
    else
        markup(out, "%s", cell->text);
    if (cell->aside)
        markup(out, "<small> %s</small>", cell->aside);
}

/* On a narrow screen each row folds into a block, so every cell carries its column's heading. */
static void grid_write(const struct table *table, struct text *out)
{
    markup(out, "<div class='table'><table><thead><tr>");
    for (size_t k = 0; k < table->column_count; k++)
        markup(out, "<th scope='col' class='%s'>%s</th>", table->columns[k].is_left ? "left" : "",
               table->columns[k].heading);
    markup(out, "</tr></thead><tbody>\n");
    for (size_t i = 0; i < table->row_count; i++) {
        markup(out, "<tr><th scope='row'>");
        for (size_t k = 0; k < table->column_count; k++) {
            if (k)
                markup(out, "<td class='%s' data-heading='%s'>",
                       table->columns[k].is_left ? "left" : "", table->columns[k].heading);
            cell_write(&table->rows[i].cells[k], out);
            text_add(out, k ? "</td>" : "</th>");
        }
        markup(out, "</tr>\n");
    }
    markup(out, "</tbody></table></div>\n");
}

static void facts_write(const struct table *table, struct text *out)
{
    markup(out, "<dl class='%s'>\n", table->style == TABLE_TILES ? "tiles" : "facts");
    for (size_t i = 0; i < table->row_count; i++) {
        markup(out, "<div><dt>%s</dt><dd>", table->rows[i].cells[0].text);
        cell_write(&table->rows[i].cells[1], out);
        markup(out, "</dd></div>\n");
    }
    markup(out, "</dl>\n");
}

/* Only the rows that have a margin, or only those that have none. */
static void changes_write(const struct table *table, bool with_margin, struct text *out)
{
    for (size_t i = 0; i < table->row_count; i++) {
        const struct cell *cells = table->rows[i].cells;
        const struct interval *interval = &table->rows[i].interval;
        if (!isnan(interval->margin) != with_margin)
            continue;
        markup(out,
               "<div class='interval-row %s' data-metric='%s'>"
               "<div><b>%s</b><small>%s \u2192 %s</small></div>"
               "<div class='change'><b>%s</b><small>%s</small></div><div class='drawing'>",
               tones[cells[CHANGE_VERDICT].tone].class, interval->key, cells[CHANGE_NAME].text,
               cells[CHANGE_BEFORE].text, cells[CHANGE_AFTER].text, cells[CHANGE_FIGURE].text,
               cells[CHANGE_INTERVAL].text);
        if (isfinite(interval->change))
            chart_write_interval(interval, out);
        markup(out, "</div><div class='verdict'>");
        cell_write(&cells[CHANGE_VERDICT], out);
        markup(out, "</div></div>\n");
    }
}

static void table_write(const struct block *block, struct text *out)
{
    const struct table *table = &block->table;
    if (block->is_folded)
        markup(out, "<details><summary>%s</summary>", block->title);
    else if (block->title)
        markup(out, "<h3>%s</h3>", block->title);
    if (table->style == TABLE_FACTS || table->style == TABLE_TILES) {
        facts_write(table, out);
    } else if (table->style == TABLE_CHANGES) {
        changes_write(table, true, out);
        changes_write(table, false, out);
    } else {
        grid_write(table, out);
    }
    markup(out, "<div class='footnotes'>");
    for (const struct block *note = block->first; note; note = note->next)
        note_write(note, out);
    text_add(out, block->is_folded ? "</div></details>\n" : "</div>\n");
}

/* One without a title has no frame. Neighbouring charts stand side by side where they fit. */
static void section_write(const struct block *section, struct text *out)
{
    bool is_in_charts = false;
    if (section->title)
        markup(out, "<section><h2>%s</h2>\n<p class='note'>%s</p>\n", section->title,
               section->text);
    for (const struct block *block = section->first; block; block = block->next) {
        if (is_in_charts != (block->kind == BLOCK_CHART))
            text_add(out, is_in_charts ? "</div>\n" : "<div class='charts'>\n");
        is_in_charts = block->kind == BLOCK_CHART;
        if (block->kind == BLOCK_CHART)
            chart_write(block, out);
        else if (block->kind == BLOCK_FLAME)
            flame_write(block, out);
        else if (block->kind == BLOCK_TABLE)
            table_write(block, out);
        else if (block->kind == BLOCK_CODE)
            markup(out, "<pre class='code'>%s</pre>\n", block->text);
        else
            note_write(block, out);
    }
    text_format(out, "%s%s", is_in_charts ? "</div>\n" : "", section->title ? "</section>\n" : "");
}

/* It holds the answer's own notes, wherever they stand among its sections. */
static void header_write(const struct block *block, const char *heading, struct text *out)
{
    const struct answer_details *answer = &block->answer;
    markup(out, "<header class='%s'>", tones[block->tone].class);
    badge_write(block->tone, answer->badge, out);
    badge_write(TONE_NEUTRAL, answer->is_incomplete ? "incomplete" : NULL, out);
    markup(out, "<%s>%s</%s>\n", heading, block->text, heading);
    if (answer->load)
        markup(out, "<p class='note'><b>%s</b>: %s</p>\n", answer->subject, answer->load);
    markup(out, "<p>%s</p>", block->aside);
    for (const struct block *note = block->first; note; note = note->next)
        if (note->kind == BLOCK_NOTE)
            note_write(note, out);
    markup(out, "</header>\n");
}

static void answer_write(const struct block *answer, const char *heading, struct text *out)
{
    header_write(answer, heading, out);
    for (const struct block *block = answer->first; block; block = block->next)
        if (block->kind == BLOCK_SECTION && block->is_key)
            section_write(block, out);
    for (const struct block *block = answer->first; block; block = block->next) {
        if (block->kind == BLOCK_SECTION && !block->is_key)
            section_write(block, out);
        if (block->kind != BLOCK_ANSWER)
            continue;
        text_format(out, "<details class='case'%s>", block->is_folded ? "" : " open=''");
        markup(out, "<summary><b>%zu. %s</b> ", block->answer.number, block->answer.subject);
        badge_write(block->tone, block->answer.badge, out);
        markup(out, "</summary><div id='case-%zu'>\n", block->answer.number);
        answer_write(block, "h2", out);
        markup(out, "</div></details>\n");
    }
}

void write_html(const struct report *report, struct text *out)
{
    markup(out,
           "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'/>\n"
           "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
           "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\"/>\n"
           "<meta name='viewport' content='width=device-width, initial-scale=1'/>\n"
           "<title>%s</title>\n<style>\n",
           report->title);
    style_write(out);
    markup(out,
           "</style></head><body><main>\n"
           "<p class='masthead'><span><b>abload</b> %s</span><span>%s</span></p>\n",
           report->command, report->started);
    answer_write(&report->answer, "h1", out);
    markup(out, "</main></body></html>\n");
}

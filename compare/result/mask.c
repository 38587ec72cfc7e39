/* Finds a mask's values in a text, and replaces them. */
#include "compare/result/mask.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "compare/result/mask_marks.h"
#include "scenarios/options/credentials.h"

enum {
    PLACEHOLDER_MAX = 80 /* the length of a template's hole, at most */
};

/* Spans are joined if their `shown` is the same pointer. */
static const char mask_shown[] = MASK_SHOWN;

struct span {
    const char *start, *end;
    const char *shown;
};

struct scan {
    const struct mask *mask;
    enum mask_scope scope;
    const char *start, *end;
    const char *quotes_start; /* before it, only a setting can be a secret */
    struct span chain;        /* for hashes: the fragments of a long value so far, from its first */
    struct text spans;        /* an array of what to hide */
};

/* Whether a span is inside a template's hole, or inside what an earlier masking put there. */
static bool span_is_in_placeholder(const struct scan *scan, struct span span)
{
    static const char *const openings[] = {
        "${random:", "${seq}", "${uuid}", "${data:", "${raw:", "${env:", "${PORT}", MASK_SHOWN};
    const char *at = span.start;
    while (at > scan->start && span.start - at < PLACEHOLDER_MAX && *at != '$' && *at != '(')
        at--;
    size_t left = (size_t)(scan->end - at);
    for (size_t i = 0; i < COUNT_OF(openings); i++) {
        if (left < strlen(openings[i]) || memcmp(at, openings[i], strlen(openings[i])) != 0)
            continue;
        const char *last = at + strlen("${");
        while (last < scan->end && last - at < PLACEHOLDER_MAX &&
               (isalnum((unsigned char)*last) || *last == ':' || *last == '-' || *last == '_'))
            last++;
        return last < scan->end && (*last == '}' || *last == ')') && span.end <= last + 1;
    }
    return false;
}

static void span_hide(struct scan *scan, struct span span)
{
    if (span_is_in_placeholder(scan, span))
        return;
    struct span *last =
        scan->spans.length ? (struct span *)(scan->spans.bytes + scan->spans.length) - 1 : NULL;
    if (last && span.start >= last->start && span.start < last->end && span.shown == last->shown)
        last->end = span.end > last->end ? span.end : last->end;
    else
        text_append(&scan->spans, &span, sizeof span);
}

/* The text's byte at `offset` from `at`, or 0 beyond its ends. */
static int byte_at(const struct scan *scan, const char *at, ptrdiff_t offset)
{
    return offset >= scan->start - at && offset < scan->end - at ? (unsigned char)at[offset] : 0;
}

/* Whether a value goes on as a longer word past its outermost byte `edge`, which ends at `at`. */
static bool word_continues(const struct scan *scan, const char *at, ptrdiff_t step, int edge,
                           size_t length)
{
    int next = byte_at(scan, at, step);
    if (!isalnum(edge))
        return false;
    if (length > MASK_TINY_MAX)
        return isdigit(edge) ? isdigit(next) : isalpha(next);
    if (next == '.' && isdigit(edge)) /* 127.0.0.1 */
        return isdigit(byte_at(scan, at, 2 * step));
    return isalnum(next);
}

/* "%20", "\n", a colour's "ESC[31m" and an option's " -p" end in a letter or digit that is no
 * part of the word after it. */
static bool follows_escape(const char *at, const char *start)
{
    if (at - start >= 3 && (at[-3] == '%' || (at[-3] == ' ' && at[-2] == '-')))
        return true;
    if ((at - start >= 2 && at[-2] == '\\') || (at - start >= 4 && memcmp(at - 4, "\\x", 2) == 0) ||
        (at - start >= 6 && memcmp(at - 6, "\\u", 2) == 0))
        return true;
    if (at == start || *--at != 'm')
        return false;
    while (at > start && (isdigit((unsigned char)at[-1]) || at[-1] == ';'))
        at--;
    return at > start && at[-1] == '[';
}

static bool match_is_word(const struct scan *scan, const struct fragment_match *match)
{
    int first = (unsigned char)match->bytes[0];
    int last = (unsigned char)match->bytes[match->length - 1];
    return (follows_escape(match->start, scan->start) ||
            !word_continues(scan, match->start, -1, first, match->length)) &&
           !word_continues(scan, match->end - 1, 1, last, match->length);
}

static bool match_is_all(const struct fragment_match *match, int (*is_kind)(int))
{
    for (size_t i = 0; i < match->length; i++)
        if (!is_kind((unsigned char)match->bytes[i]))
            return false;
    return true;
}

/* Whether it is one of the program's words or numbers, which a value only happens to equal. */
static bool match_is_programs_word(const struct scan *scan, const struct fragment_match *match)
{
    bool is_number = match_is_all(match, isdigit);
    if (scan->scope != MASK_TEXT && is_number && match->length <= MASK_TINY_MAX)
        return true;
    int before = byte_at(scan, match->start, -1);
    bool is_quoted = before && strchr("/=@\"", before);
    return !(match->marks & MARK_SETTING) && match->start < scan->quotes_start && !is_quoted &&
           match->length < FRAGMENT_MAX && (is_number || match_is_all(match, isalpha));
}

/* Whether it is what is left of a value in a log or cause that was shortened: at the end of a line,
 * or at the start of what is quoted. */
static bool match_is_cut(const struct scan *scan, const struct fragment_match *match)
{
    int before = byte_at(scan, match->start, -1);
    int after = byte_at(scan, match->end, 0);
    if (match->marks & MARK_HEAD && (!after || after == '\n' || after == '"' ||
                                     (after == '.' && byte_at(scan, match->end, 1) == '.')))
        return true;
    return match->marks & MARK_TAIL && (!before || before == '\n' ||
                                        (before == '.' && byte_at(scan, match->start, -2) == '.') ||
                                        (before == ' ' && byte_at(scan, match->start, -2) == ':'));
}

/* Hides a long value only once its fragments have led from its first to its last. */
static void chain_extend(struct scan *scan, const struct fragment_match *match)
{
    if (!scan->chain.start || match->start >= scan->chain.end)
        scan->chain.start = match->marks & MARK_FIRST ? match->start : NULL;
    scan->chain.end = match->end;
    if (scan->chain.start && match->marks & MARK_LAST)
        span_hide(scan, (struct span){scan->chain.start, scan->chain.end, mask_shown});
}

static void match_hide_if_secret(void *context, const struct fragment_match *match)
{
    struct scan *scan = context;
    bool counts = match_is_cut(scan, match);
    if (match->marks & MARK_INSIDE && scan->mask->is_for_hashes)
        chain_extend(scan, match);
    else if (match->marks & MARK_INSIDE)
        counts = true;
    if (match->marks & MARK_WHOLE)
        counts |= scan->scope == MASK_HASHED || fragment_is_distinct(match->bytes, match->length) ||
                  match_is_word(scan, match);
    if (counts && (scan->scope == MASK_HASHED || !match_is_programs_word(scan, match)))
        span_hide(scan, (struct span){match->start, match->end, mask_shown});
}

static void secrets_hide(struct scan *scan)
{
    size_t length = (size_t)(scan->end - scan->start);
    fragments_search(&scan->mask->fragments, scan->start, length, false, match_hide_if_secret,
                     scan);
    scan->chain.start = NULL;
    if (memchr(scan->start, '%', length) || memchr(scan->start, '\\', length) ||
        memchr(scan->start, '&', length))
        fragments_search(&scan->mask->fragments, scan->start, length, true, match_hide_if_secret,
                         scan);
}

static bool name_is_word(const struct scan *scan, const char *start, const char *end)
{
    int before = byte_at(scan, start, -1);
    int after = byte_at(scan, end, 0);
    bool is_programs_word =
        start < scan->quotes_start && *start != '/' && before == ' ' && after == ' ';
    return !is_programs_word && !isalnum(after) &&
           (!isalnum(before) || follows_escape(start, scan->start));
}

static void name_hide(struct scan *scan, struct pair name)
{
    size_t length = strlen(name.key);
    const char *at = scan->start;
    for (; (at = memmem(at, (size_t)(scan->end - at), name.key, length)); at++)
        if (name_is_word(scan, at, at + length))
            span_hide(scan, (struct span){at, at + length, name.value});
}

static void credentials_hide(struct scan *scan)
{
    for (struct credential found = {.end = scan->start};
         (found = credential_find_in_text(found.end, scan->end)).start;)
        span_hide(scan, (struct span){found.start, found.end, mask_shown});
}

/* By start, and the longest first. */
static int span_compare(const void *one, const void *other)
{
    const struct span *a = one;
    const struct span *b = other;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->end > b->end ? -1 : a->end < b->end;
}

static void spans_write(const struct scan *scan, struct text *out)
{
    struct span *spans = (struct span *)scan->spans.bytes;
    size_t count = scan->spans.length / sizeof *spans;
    if (count > 0)
        qsort(spans, count, sizeof *spans, span_compare);
    const char *done = scan->start;
    for (size_t i = 0; i < count; i++) {
        if (spans[i].start >= done) {
            text_append(out, done, (size_t)(spans[i].start - done));
            text_add(out, spans[i].shown);
        }
        done = spans[i].end > done ? spans[i].end : done;
    }
    text_append(out, done, (size_t)(scan->end - done));
}

/* Where the program's own words end, and the text may begin to quote a server. */
static const char *quotes_start_find(enum mask_scope scope, const char *start, const char *end)
{
    if (scope != MASK_CAUSE)
        return scope == MASK_MESSAGE ? end : start;
    for (const char *at = start; at + 1 < end; at++)
        if (*at == '(' || (*at == ':' && isspace((unsigned char)at[1])))
            return at;
    return end;
}

void mask_append(const struct mask *mask, enum mask_scope scope, const char *bytes, size_t length,
                 struct text *out)
{
    struct scan scan = {.mask = mask,
                        .scope = scope,
                        .start = bytes,
                        .end = bytes + length,
                        .quotes_start = quotes_start_find(scope, bytes, bytes + length)};
    secrets_hide(&scan);
    for (size_t i = 0; i < mask->names.count; i++)
        name_hide(&scan, mask->names.items[i]);
    if (!mask->is_for_hashes)
        credentials_hide(&scan);
    spans_write(&scan, out);
    text_free(&scan.spans);
}

const char *mask_string(const struct mask *mask, enum mask_scope scope, const char *string,
                        struct arena *arena)
{
    if (!string)
        return NULL;
    struct text masked = {0};
    mask_append(mask, scope, string, strlen(string), &masked);
    const char *copy = arena_string(arena, text_string(&masked));
    text_free(&masked);
    return copy;
}

void mask_free(struct mask *mask)
{
    fragments_free(&mask->fragments);
    arena_free(&mask->arena);
    *mask = (struct mask){0};
}

/* Converts a file, as an editor or a spreadsheet saved it, to plain UTF-8. */
#include <iconv.h>
#include <string.h>

#include "scenarios/input/file.h"
#include "scenarios/traffic/table.h"

static bool text_starts_with(const struct text *text, const char *mark, size_t length)
{
    return text->length >= length && memcmp(text->bytes, mark, length) == 0;
}

static const char *encoding_guess(const struct text *raw)
{
    if (text_starts_with(raw, "\xff\xfe\0\0", 4) || text_starts_with(raw, "\0\0\xfe\xff", 4))
        return "UTF-32";
    if (text_starts_with(raw, "\xff\xfe", 2) || text_starts_with(raw, "\xfe\xff", 2))
        return "UTF-16";
    if (raw->length >= 2 && !raw->bytes[0] != !raw->bytes[1])
        return raw->bytes[0] ? "UTF-16LE" : "UTF-16BE";
    return "UTF-8";
}

/* On failure, `text` has all that comes before the fault. */
static bool encoding_convert(const char *encoding, const struct text *raw, struct text *text)
{
    text->length = 0;
    text_add(text, "");
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    char *input = raw->bytes;
    size_t left = raw->length;
    for (size_t before = 0; left > 0 && left != before;) {
        char block[16384];
        char *output = block;
        size_t unused = sizeof block;
        before = left;
        iconv(converter, &input, &left, &output, &unused);
        text_append(text, block, sizeof block - unused);
    }
    iconv_close(converter);
    return left == 0;
}

static bool text_is_ascii(const struct text *text)
{
    for (size_t i = 0; i < text->length; i++)
        if (text->bytes[i] & 0x80)
            return false;
    return true;
}

/* Drops byte order marks at the starts of lines, where joining files leaves them, and DOS's end
 * mark. Stops at a NUL. Returns the last line. */
static unsigned marks_drop(struct text *text)
{
    char *kept = text->bytes;
    unsigned line = 1;
    bool is_line_start = true;
    for (const char *at = kept; *at && !(at[0] == '\x1a' && !at[1]); at++) {
        if (is_line_start && strncmp(at, "\xef\xbb\xbf", 3) == 0) {
            at += 2;
            continue;
        }
        is_line_start = line_end_length(at) == 1;
        line += is_line_start;
        *kept++ = *at;
    }
    *kept = '\0';
    text->length = (size_t)(kept - text->bytes);
    return line;
}

static bool text_decode(const char *path, const struct text *raw, struct text *text,
                        struct problems *problems)
{
    const char *encoding = encoding_guess(raw);
    bool is_valid = encoding_convert(encoding, raw, text);
    /* A file that began as UTF-8 and goes on as something else is damaged, not Latin-1. */
    if (!is_valid && strcmp(encoding, "UTF-8") == 0 && text_is_ascii(text))
        is_valid = encoding_convert("WINDOWS-1252", raw, text);
    bool has_nul = strlen(text->bytes) != text->length;
    struct place place = {.source = path, .line = marks_drop(text)};
    if (has_nul)
        problems_add(problems, place, "a NUL byte: this is not text; save it as CSV or plain text");
    else if (!is_valid)
        problems_add(problems, place, "this is not valid %s; save the file as UTF-8", encoding);
    return is_valid && !has_nul;
}

bool table_text_read(const char *path, struct text *text, struct problems *problems)
{
    struct text raw = {0};
    struct error error;
    bool is_read = file_read(path, TABLE_MAX_MIB, &raw, &error);
    if (!is_read)
        problems_add(problems, (struct place){.source = path}, "cannot read it: %s", error.message);
    is_read = is_read && text_decode(path, &raw, text, problems);
    text_free(&raw);
    return is_read;
}

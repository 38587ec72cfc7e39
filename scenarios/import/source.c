#include "scenarios/import/source.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "scenarios/traffic/table.h"

enum {
    BLOCK_BYTES = 256 * 1024,
    STREAMED_MAX_GIB = 4,
    SAMPLED_LINES = 1000
};

/* From `start` on. NULs, which a log has after it was truncated in place, become spaces. */
static void line_ends_unify(struct source *source, size_t start)
{
    struct text *text = &source->text;
    bool is_after_cr = source->ends_with_cr;
    size_t kept = start;
    for (size_t i = start; i < text->length; i++) {
        char byte = text->bytes[i];
        if (byte == '\r' || !byte)
            text->bytes[kept++] = byte ? '\n' : ' ';
        else if (byte != '\n' || !is_after_cr)
            text->bytes[kept++] = byte;
        is_after_cr = byte == '\r';
    }
    source->ends_with_cr = is_after_cr;
    text_cut(text, kept);
}

/* Keeps the unfinished line, and reads on. False at the end of the file. */
static bool block_read(struct source *source)
{
    struct text *text = &source->text;
    if (!source->file || feof(source->file) || ferror(source->file))
        return false;
    size_t kept = text->length - source->offset;
    kept = kept > STREAMED_LINE_MAX ? STREAMED_LINE_MAX + 1 : kept;
    if (kept)
        memmove(text->bytes, text->bytes + source->offset, kept);
    source->offset = 0;
    text_cut(text, kept);
    text_cut(text, kept + fread(text_extend(text, BLOCK_BYTES), 1, BLOCK_BYTES, source->file));
    line_ends_unify(source, kept);
    return true;
}

bool source_open(struct source *source, const char *path, struct problems *problems)
{
    *source = (struct source){.path = path};
    struct place place = {.source = path};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    if ((uint64_t)status.st_size > (uint64_t)STREAMED_MAX_GIB << 30) {
        problems_add(problems, place, "the file is larger than %d GiB; import a part of it",
                     STREAMED_MAX_GIB);
        return false;
    }
    source->file = fopen(path, "rbe");
    block_read(source);
    if (strncmp(text_string(&source->text), "\x1f\x8b", 2) != 0)
        return true;
    problems_add(problems, place, "the file is compressed; use zcat FILE | abload import -");
    return false;
}

bool source_load(struct source *source, struct problems *problems)
{
    struct stat status;
    bool is_too_large = source->file && fstat(fileno(source->file), &status) == 0 &&
                        status.st_size > (off_t)TABLE_MAX_MIB << 20;
    if (is_too_large)
        problems_add(problems, (struct place){.source = source->path},
                     "the file is larger than %d MiB, which only an access log may be",
                     TABLE_MAX_MIB);
    if (!source_close(source, problems) || is_too_large ||
        !table_text_read(source->path, &source->text, problems))
        return false;
    line_ends_unify(source, 0);
    return true;
}

char *source_take_line(struct source *source)
{
    struct text *text = &source->text;
    while (!strchr(text_string(text) + source->offset, '\n') && block_read(source))
        continue;
    if (source->offset == text->length)
        return NULL;
    char *line = text->bytes + source->offset;
    char *end = line + strcspn(line, "\n");
    source->offset += (size_t)(end - line) + (*end != '\0');
    source->line++;
    while (end > line && (end[-1] == ' ' || end[-1] == '\t' || end[-1] == '\x1a'))
        end--;
    *end = '\0';
    if (strncmp(line, "\xef\xbb\xbf", 3) == 0)
        line += 3;
    return line + strspn(line, " \t");
}

bool text_has_line(const char *text, bool (*matches)(const char *line))
{
    struct text line = {0};
    bool is_found = false;
    for (size_t count = 0; !is_found && *text && count < SAMPLED_LINES; count++) {
        text += strspn(text, " \t\n");
        size_t length = strcspn(text, "\n");
        text_cut(&line, 0);
        text_append(&line, text, length < STREAMED_LINE_MAX ? length : STREAMED_LINE_MAX);
        is_found = matches(line.bytes);
        text += length;
    }
    text_free(&line);
    return is_found;
}

bool source_close(struct source *source, struct problems *problems)
{
    bool has_failed = source->file && ferror(source->file);
    if (has_failed)
        problems_add(problems, (struct place){.source = source->path}, "cannot read it to its end");
    if (source->file)
        fclose(source->file);
    text_free(&source->text);
    *source = (struct source){.path = source->path};
    return !has_failed;
}

/* The man page is the text of --help in roff, so that the two cannot disagree. */
#include <ctype.h>
#include <string.h>

#include "scenarios/manual/manual.h"
#include "scenarios/options/help.h"

/* Unescaped, these would be typeset as characters that cannot be pasted into a shell. */
static void line_write(const char *line, size_t length, struct text *out)
{
    static const char special[] = "\\-'`^~";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ha", "\\(ti"};
    text_add(out, "\\&");
    for (size_t i = 0; i < length; i++) {
        const char *found = strchr(special, line[i]);
        if (found)
            text_add(out, escapes[found - special]);
        else
            text_append(out, &line[i], 1);
    }
    text_add(out, "\n");
}

static void heading_write(const char *title, struct text *out)
{
    text_add(out, ".SH ");
    if (strcmp(title, "Usage:") == 0)
        title = "Synopsis:";
    for (; *title != ':'; title++)
        text_format(out, "%c", toupper((unsigned char)*title));
    text_add(out, "\n");
}

/* A flag or a command: two spaces or more part it from its description. */
static void entry_write(const char *entry, struct text *out)
{
    const char *gap = strstr(entry, "  ");
    text_add(out, ".TP\n.B ");
    line_write(entry, gap ? (size_t)(gap - entry) : strlen(entry), out);
    if (gap) {
        gap += strspn(gap, " ");
        line_write(gap, strlen(gap), out);
    }
}

static void help_line_write(const char *line, const char *section, struct text *out)
{
    const char *words = line + strspn(line, " ");
    if (strncmp(line, "  -", 3) == 0 || strncmp(line, "      --", 8) == 0 ||
        strcmp(section, "Commands:") == 0) {
        entry_write(words, out);
        return;
    }
    if (strncmp(line, "  abload ", 9) == 0)
        text_add(out, ".br\n");
    line_write(words, strlen(words), out);
}

void man_page_write(struct text *out)
{
    struct text help = {0};
    const char *section = "";
    help_write(COMMAND_COUNT, &help);
    text_add(out, ".TH ABLOAD 1 \"\" \"abload " ABLOAD_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
                  ".SH NAME\nabload \\- HTTP load generator with a paired A/B comparison\n"
                  ".SH DESCRIPTION\n");
    bool follows_blank = false;
    for (char *rest = help.bytes, *line = NULL; (line = strsep(&rest, "\n"));) {
        if (*line && *line != ' ' && line[strlen(line) - 1] == ':') {
            section = line;
            heading_write(line, out);
        } else if (*line) {
            text_add(out, follows_blank ? ".PP\n" : "");
            help_line_write(line, section, out);
        }
        follows_blank = !*line;
    }
    text_add(out, ".SH FILES\nUnder the prefix where abload is installed, such as /usr:\n"
                  ".TP\n.I share/doc/abload/\nthe full manual\n"
                  ".TP\n.I share/abload/examples/\nexample scenarios\n");
    text_free(&help);
}

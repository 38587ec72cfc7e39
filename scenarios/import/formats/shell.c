#include "scenarios/import/formats/shell.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    WORDS_MAX = 2000
};

#define NO_BREAK_SPACE "\u00a0"

struct shell {
    const char *at;
    struct text word;
    bool is_cmd;
    const char *fault;
};

static bool take(struct shell *shell, const char *sign)
{
    bool is_next = strncmp(shell->at, sign, strlen(sign)) == 0;
    shell->at += is_next ? strlen(sign) : 0;
    return is_next;
}

/* Pages leave spaces after the sign, and the second prompt on the next line. PowerShell's sign is
 * the backtick. */
static bool continuation_take(struct shell *shell)
{
    if (*shell->at != '\\' && *shell->at != '`')
        return false;
    const char *end = shell->at + 1 + strspn(shell->at + 1, " \t");
    if (*end && *end != '\n')
        return false;
    shell->at = end + (*end != '\0');
    take(shell, "> ");
    return true;
}

static bool expansion_take(struct shell *shell)
{
    const char *at = shell->at;
    if (shell->is_cmd || (*at != '$' && *at != '`'))
        return false;
    bool is_braced = at[1] == '{';
    size_t length = *at == '$' ? variable_name_length(at + 1 + is_braced) : 0;
    if (length && (!is_braced || at[2 + length] == '}')) {
        marked_add_variable(&shell->word, at + 1 + is_braced, length);
        shell->at += 1 + length + (is_braced ? 2 : 0);
        return true;
    }
    if (*at == '`' || is_braced || at[1] == '(' || isdigit((unsigned char)at[1]))
        shell->fault = "it needs a shell to work out a value; put the value, or a $VARIABLE, there";
    return false;
}

/* After the u of \uHHHH. JSON has the same escape, and two of them may be one character. */
static void character_read(struct shell *shell)
{
    for (int length = 6; length <= 12; length += 6) {
        char literal[16];
        json_t *string = NULL;
        if (snprintf(literal, sizeof literal, "\"%.*s\"", length, shell->at - 2) == length + 2)
            string = json_loads(literal, JSON_DECODE_ANY, NULL);
        if (string) {
            text_add(&shell->word, json_string_value(string));
            shell->at += length - 2;
            json_decref(string);
            return;
        }
    }
    marked_add_byte(&shell->word, 0);
}

/* After a backslash inside $'...'. */
static void escape_read(struct shell *shell)
{
    static const char letters[] = "abefnrtv\\'\"?", bytes[] = "\a\b\x1b\f\n\r\t\v\\'\"?";
    const char *letter = *shell->at ? strchr(letters, *shell->at) : NULL;
    bool is_hex = *shell->at == 'x';
    char digits[4] = "", *end;
    snprintf(digits, is_hex ? 3 : 4, "%s", shell->at + is_hex);
    unsigned long number = strtoul(digits, &end, is_hex ? 16 : 8);
    if (letter) {
        text_append(&shell->word, &bytes[letter - letters], 1);
        shell->at++;
    } else if (take(shell, "u")) {
        character_read(shell);
    } else if (isxdigit((unsigned char)*digits) && end > digits) {
        marked_add_byte(&shell->word, (unsigned char)number);
        shell->at += is_hex + (end - digits);
    } else {
        text_add(&shell->word, "\\");
    }
}

/* As inside double quotes. */
static void expanded_byte_read(struct shell *shell)
{
    if (take(shell, "\\\n") || expansion_take(shell))
        return;
    shell->at += shell->at[0] == '\\' && shell->at[1] &&
                 strchr(shell->is_cmd ? "\\\"" : "\\\"$`", shell->at[1]);
    text_append(&shell->word, shell->at++, 1);
}

static void escaped_byte_read(struct shell *shell)
{
    if (take(shell, "\\"))
        escape_read(shell);
    else
        text_append(&shell->word, shell->at++, 1);
}

static void plain_byte_read(struct shell *shell)
{
    text_append(&shell->word, shell->at++, 1);
}

static bool quoted_take(struct shell *shell)
{
    /* Word processors and blogs curl the quotes. */
    static const struct {
        const char *open, *close;
        void (*read)(struct shell *shell);
    } quotes[] = {{"\"", "\"", expanded_byte_read},
                  {"'", "'", plain_byte_read},
                  {"$'", "'", escaped_byte_read},
                  {"\u201c", "\u201d", expanded_byte_read},
                  {"\u2018", "\u2019", plain_byte_read}};
    for (size_t i = 0; i < (shell->is_cmd ? 1 : COUNT_OF(quotes)); i++) {
        if (!take(shell, quotes[i].open))
            continue;
        while (!take(shell, quotes[i].close)) {
            if (!*shell->at) {
                shell->fault = "a quote is not closed, so all that follows is inside it";
                break;
            }
            quotes[i].read(shell);
        }
        return true;
    }
    return false;
}

static void blanks_pass(struct shell *shell)
{
    while (take(shell, " ") || take(shell, "\t") || take(shell, NO_BREAK_SPACE) ||
           continuation_take(shell))
        continue;
}

/* Docs print <placeholders>, and URLs with a bare &, which are meant as part of the word. */
static bool word_ends(const char *at)
{
    return strchr(" \t\n;|", *at) || strncmp(at, NO_BREAK_SPACE, 2) == 0 ||
           (*at == '&' && strchr(" \t\n&", at[1]));
}

static const char *word_read(struct shell *shell, struct arena *arena)
{
    text_cut(&shell->word, 0);
    while (!word_ends(shell->at)) {
        if (continuation_take(shell) || quoted_take(shell) || expansion_take(shell))
            continue;
        shell->at += *shell->at == '\\' && !shell->is_cmd;
        plain_byte_read(shell);
    }
    return arena_string(arena, text_string(&shell->word));
}

/* From the end of the command's line. */
static const char *document_read(struct shell *shell, const char *end_word, bool is_expanded,
                                 struct arena *arena)
{
    text_cut(&shell->word, 0);
    take(shell, "\n");
    for (;;) {
        const char *line = shell->at + strspn(shell->at, " \t");
        size_t length = strcspn(line, "\n");
        if (length == strlen(end_word) && strncmp(line, end_word, length) == 0) {
            shell->at = line + length;
            break;
        }
        if (!*line) {
            shell->fault = "its here-document has no end";
            break;
        }
        while (shell->at < line + length + (line[length] != '\0'))
            (is_expanded && strncmp(shell->at, "\\\"", 2) != 0 ? expanded_byte_read
                                                               : plain_byte_read)(shell);
    }
    return arena_string(arena, text_string(&shell->word));
}

/* Passes "> FILE", "2>&1" and their like. */
static bool redirection_take(struct shell *shell, struct arena *arena)
{
    const char *sign = shell->at + (*shell->at && strchr("12&", *shell->at));
    if (*sign != '>')
        return false;
    shell->at = sign + strspn(sign, ">&");
    blanks_pass(shell);
    word_read(shell, arena);
    return true;
}

static void words_read(struct shell *shell, struct shell_command *command, struct arena *arena)
{
    const char *end_word = NULL;
    bool is_expanded = false, is_piped = false;
    for (blanks_pass(shell);; blanks_pass(shell)) {
        if (*shell->at == '#')
            shell->at += strcspn(shell->at, "\n");
        if (strchr("\n;", *shell->at) || take(shell, "&&") || take(shell, "||") ||
            (*shell->at == '&' && word_ends(shell->at)))
            break;
        if (take(shell, "|")) {
            is_piped = true;
        } else if (take(shell, "<<<")) {
            blanks_pass(shell);
            command->input = word_read(shell, arena);
        } else if (take(shell, "<<-") || take(shell, "<<")) {
            blanks_pass(shell);
            is_expanded = !strchr("'\"\\", *shell->at);
            end_word = word_read(shell, arena);
        } else if (!redirection_take(shell, arena)) {
            const char *word = word_read(shell, arena);
            if (command->words.count == WORDS_MAX)
                shell->fault = "it has over 2,000 words";
            else if (!is_piped)
                strings_add(&command->words, arena, word);
        }
    }
    shell->at += *shell->at == ';' || *shell->at == '&';
    if (end_word) {
        shell->at += strcspn(shell->at, "\n");
        command->input = document_read(shell, end_word, is_expanded, arena);
    }
}

/* cmd.exe takes the carets out before the program splits its line. A caret at the end of a line
 * joins the next, and keeps that line's first character, which may be another line end. */
static const char *carets_remove(const char *at, struct text *line)
{
    bool is_quoted = false;
    for (; *at && *at != '\n'; at++) {
        const char *next = at + 1 + (*at == '^' ? strspn(at + 1, " \t") : 0);
        if (at[0] == '^' && at[1] && !is_quoted)
            at = *next == '\n' && next[1] ? next + 1 : at + 1;
        else if (*at == '&' && !is_quoted)
            return at + strspn(at, "&");
        else
            is_quoted ^= *at == '"';
        text_append(line, at, 1);
    }
    return at;
}

const char *shell_command_read(struct shell_command *command, const char *text, struct arena *arena)
{
    *command = (struct shell_command){0};
    size_t length = strcspn(text, "\n"), unquoted = strcspn(text, "\"'\n");
    while (length && isblank((unsigned char)text[length - 1]))
        length--;
    struct shell shell = {.at = text,
                          .is_cmd = (length && text[length - 1] == '^') ||
                                    (unquoted && strncmp(text + unquoted - 1, "^\"", 2) == 0)};
    struct text line = {0};
    const char *end = shell.is_cmd ? carets_remove(text, &line) : NULL;
    shell.at = shell.is_cmd ? text_string(&line) : text;
    words_read(&shell, command, arena);
    command->fault = shell.fault;
    text_free(&shell.word);
    text_free(&line);
    return end ? end : shell.at;
}

/* curl commands, among whatever else was copied with them. */
#include <string.h>

#include "scenarios/import/format.h"
#include "scenarios/import/formats/curl_options.h"

/* Passes a prompt, such as "$ ". */
static const char *command_start(const char *line)
{
    return line + strspn(line, " \t$%>");
}

static bool line_is_curl(const char *line)
{
    const char *command = command_start(line);
    if (strncmp(command, "curl", 4) != 0)
        return false;
    command += strncmp(command + 4, ".exe", 4) == 0 ? 8 : 4;
    return *command && strchr(" \t\xc2", *command);
}

static bool curl_recognizes(const char *text)
{
    return text_has_line(text, line_is_curl);
}

/* Returns the end of the command. */
static const char *command_read(const char *text, struct position position, struct draft *draft)
{
    struct arena scratch = {0};
    struct shell_command command;
    const char *end = shell_command_read(&command, text, &scratch);
    if (command.fault)
        notes_add(&draft->notes, position, "left out: %s", command.fault);
    else
        curl_command_add(&command, position, draft, &scratch);
    arena_free(&scratch);
    return end;
}

static void curl_read(struct source *source, struct draft *draft)
{
    struct position position = {.line = 1};
    for (const char *at = text_string(&source->text), *end; *at; at = end) {
        const char *start = command_start(at);
        if (line_is_curl(start)) {
            end = command_read(start, position, draft);
        } else {
            end = start + strcspn(start, "\n");
            if (end > start && *start != '#' && strncmp(start, "```", 3) != 0)
                notes_add(&draft->notes, position, "left out: not a curl command");
        }
        end += *end == '\n';
        for (; at < end; at++)
            position.line += *at == '\n';
    }
}

const struct format curl_format = {"curl commands", curl_recognizes, curl_read, false};

/* Each shell completes the commands, the flags that a command takes, their words, and files. */
#include <string.h>

#include "scenarios/manual/manual.h"
#include "scenarios/options/help.h"

/* The first flag of `command` from `*index` on, which is moved past it; NULL after the last. */
static const struct option *flag_next(enum command command, size_t *index)
{
    const struct option *option = NULL;
    while (command_has_cases(command) && (option = option_at((*index)++)))
        if (option->flag && option->type != TYPE_REFUSED && option_applies(option, command))
            return option;
    return NULL;
}

static bool flag_takes_file(const struct option *option)
{
    return option->argument &&
           (strcmp(option->argument, "FILE") == 0 || option->type == TYPE_SOCKET ||
            option->type == TYPE_FOLDER || option->type == TYPE_COMMAND);
}

/* What a flag's value may be or start with, each followed by a space. */
static void flag_words_write(const struct option *option, struct text *out)
{
    for (const struct word *word = option->words; word && word->name; word++)
        text_format(out, "%s ", word->name);
    if (option->type == TYPE_GATES || option->type == TYPE_LIMITS)
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            text_format(out, "%s ", metric_info(metric)->name);
    if (option->type == TYPE_TRAITS) {
        for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
            text_format(out, "%s ", trait_name(trait));
        text_add(out, MAY_DIFFER_PATH " ");
    }
}

/* Text for the inside of single quotes, with a backslash before each of `special`. */
static void quoted_write(const char *text, const char *special, struct text *out)
{
    for (; *text; text++)
        if (*text == '\'')
            text_add(out, "'\\''");
        else
            text_format(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
}

static void command_names_write(struct text *out)
{
    for (enum command command = 0; command < COMMAND_COUNT; command++)
        text_format(out, "%s ", command_name(command));
    text_add(out, "help");
}

static void bash_value_write(const struct option *option, struct text *out)
{
    text_format(out, "    --%s", option->flag);
    if (option->letter)
        text_format(out, " | -%c", option->letter);
    if (flag_takes_file(option)) {
        text_add(out, ") compopt -o default; return ;;\n");
        return;
    }
    text_add(out, ") words='");
    flag_words_write(option, out);
    text_add(out, "' ;;\n");
}

void bash_completion_write(struct text *out)
{
    const struct option *option = NULL;
    text_add(out, "_abload() {\n    local word=$2 previous=$3 flags words commands='");
    command_names_write(out);
    text_add(out, "'\n    COMPREPLY=()\n"
                  "    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                  "    local command=${COMP_WORDS[1]}\n"
                  "    [[ \" $commands \" == *\" $command \"* ]] || command=run\n"
                  "    case $command in\n");
    for (enum command command = 0; command < COMMAND_COUNT; command++) {
        text_format(out, "    %s) flags='--help", command_name(command));
        for (size_t i = 0; (option = flag_next(command, &i));)
            text_format(out, " --%s", option->flag);
        text_add(out, "' ;;\n");
    }
    text_add(out, "    esac\n    case $previous in\n");
    for (size_t i = 0; (option = option_at(i)); i++)
        if (option->flag && option->argument)
            bash_value_write(option, out);
    text_add(out, "    *)\n"
                  "        if [[ $word == -* ]]; then\n"
                  "            words=$flags\n"
                  "            ((COMP_CWORD > 1)) || words+=' --version'\n"
                  "        elif ((COMP_CWORD == 1)) || [[ $command == help ]]; then\n"
                  "            words=$commands\n"
                  "        else\n"
                  "            compopt -o default\n"
                  "        fi ;;\n"
                  "    esac\n"
                  "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                  "}\ncomplete -F _abload abload\n");
}

static void zsh_flag_write(const struct option *option, struct text *out)
{
    if (option->letter)
        text_format(out, "        '*'{-%c%s,--%s%s}'[", option->letter, option->argument ? "+" : "",
                    option->flag, option->argument ? "=" : "");
    else
        text_format(out, "        '*--%s%s[", option->flag, option->argument ? "=" : "");
    quoted_write(option->help, "\\[]:", out);
    text_add(out, "]");
    if (option->argument) {
        text_add(out, ":");
        quoted_write(option->argument, "\\:", out);
        text_add(out, flag_takes_file(option) ? ":_files" : ":(");
        if (!flag_takes_file(option)) {
            flag_words_write(option, out);
            text_add(out, ")");
        }
    }
    text_add(out, "' \\\n");
}

void zsh_completion_write(struct text *out)
{
    const struct option *option = NULL;
    text_add(out, "#compdef abload\nlocal command=run\nlocal -a commands=(\n");
    for (enum command command = 0; command < COMMAND_COUNT; command++) {
        text_format(out, "    '%s:", command_name(command));
        quoted_write(help_summary(command), "\\", out);
        text_add(out, "'\n");
    }
    text_add(out, "    'help:show the help of a command'\n)\n"
                  "if [[ $CURRENT == 2 && $PREFIX != -* || $words[2] == help ]]; then\n"
                  "    _describe command commands\n    return\nfi\n"
                  "local -a names=(${commands%%:*})\n"
                  "if (( $names[(Ie)$words[2]] )); then\n"
                  "    command=$words[2]\n    shift words\n    (( CURRENT-- ))\nfi\n"
                  "case $command in\n");
    for (enum command command = 0; command < COMMAND_COUNT; command++) {
        text_format(out, "%s)\n    _arguments \\\n", command_name(command));
        for (size_t i = 0; (option = flag_next(command, &i));)
            zsh_flag_write(option, out);
        text_add(out, "        '--help[show the help]' '*:file:_files' ;;\n");
    }
    text_add(out, "esac\n");
}

static void fish_flag_write(const struct option *option, enum command command, struct text *out)
{
    text_format(out, "complete -c abload -n '__abload_command_is %s' -l %s", command_name(command),
                option->flag);
    if (option->letter)
        text_format(out, " -s %c", option->letter);
    if (flag_takes_file(option)) {
        text_add(out, " -r -F");
    } else if (option->argument) {
        text_add(out, " -x -a '");
        flag_words_write(option, out);
        text_add(out, "'");
    }
    text_add(out, " -d '");
    quoted_write(option->help, "\\", out);
    text_add(out, "'\n");
}

void fish_completion_write(struct text *out)
{
    const struct option *option = NULL;
    text_add(out, "function __abload_command_is\n    set -l words (commandline -opc)\n"
                  "    contains -- \"$words[2]\" ");
    command_names_write(out);
    text_add(out, "; or set words abload run\n    test $words[2] = $argv[1]\nend\n"
                  "complete -c abload -l help -d 'show the help'\n"
                  "complete -c abload -n __fish_is_first_arg -l version -d 'show the version'\n"
                  "complete -c abload -n __fish_is_first_arg -f -a help -d 'show the help'\n");
    for (enum command command = 0; command < COMMAND_COUNT; command++) {
        text_format(out,
                    "complete -c abload -n '__fish_is_first_arg; or __abload_command_is help' "
                    "-f -a %s -d '",
                    command_name(command));
        quoted_write(help_summary(command), "\\", out);
        text_add(out, "'\n");
        for (size_t i = 0; (option = flag_next(command, &i));)
            fish_flag_write(option, command, out);
    }
}

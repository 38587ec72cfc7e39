#include <stdio.h>

#include "scenarios/base/memory.h"
#include "scenarios/manual/manual.h"

static bool file_make(const char *name, void (*write)(struct text *))
{
    FILE *file = fopen(name, "w");
    if (!file)
        return false;
    struct text text = {0};
    write(&text);
    bool is_written = fputs(text_string(&text), file) >= 0;
    text_free(&text);
    return fclose(file) == 0 && is_written;
}

/* Writes every file into the current folder. */
int main(void)
{
    static const struct {
        const char *name;
        void (*write)(struct text *);
    } files[] = {{"abload.1", man_page_write},
                 {"abload.bash", bash_completion_write},
                 {"_abload", zsh_completion_write},
                 {"abload.fish", fish_completion_write}};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (!file_make(files[i].name, files[i].write)) {
            perror(files[i].name);
            return 1;
        }
    return 0;
}

/* The man page and the shells' completions, which the build makes from the option table. */
#pragma once

#include "scenarios/options/option.h"

void man_page_write(struct text *out);
void bash_completion_write(struct text *out);
void zsh_completion_write(struct text *out);
void fish_completion_write(struct text *out);

/* Which files a server is made of. Only base names are kept, since results get published. */
#pragma once

#include <sys/types.h>

#include "compare/result/result.h"

/* Fills in the name and SHA-256 of the executable of `serving`, if that is not 0 and can be read,
 * of the script that it runs, and of the artifacts. One that cannot be read has "unreadable" in
 * place of its SHA-256. */
void identity_read(struct identity *identity, pid_t serving, const struct strings *artifacts,
                   struct arena *arena);

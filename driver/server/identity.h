/* Which files a server is made of. Only base names are kept, since results get published. */
#pragma once

#include <sys/types.h>

#include "compare/result/result.h"

/* Leaves what cannot be read unknown. */
void identity_add_executable(struct identity *identity, pid_t pid, struct arena *arena);

/* An artifact that cannot be read has "unreadable" in place of its SHA-256. */
void identity_add_artifacts(struct identity *identity, const struct strings *paths,
                            struct arena *arena);

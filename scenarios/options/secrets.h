/* What is secret in a scenario. Its `secrets` are gathered as it is read: what came from the
 * environment, and URLs' passwords. The credentials in its requests are found on demand. */
#pragma once

#include "scenarios/scenario.h"

/* Adds a value, as it is and as a path would encode it. An empty one is dropped. */
void secrets_add(struct scenario *scenario, const char *secret, struct arena *arena);

/* Adds a URL's password, or its user if it has none: that is a token. `written` is the URL before
 * it was decoded, for the password's other form; it may be NULL. */
void secrets_add_url(struct scenario *scenario, const char *written, const struct url *url,
                     struct arena *arena);

/* The values of credential headers. */
struct strings secrets_in_headers(const struct scenario *scenario, struct arena *arena);

/* The credentials that are written in queries, and in bodies that are not from a file. */
struct strings secrets_in_fields(const struct scenario *scenario, struct arena *arena);

/* Whether a column of the data file is named as a credential, or fills a credential header. */
bool secrets_in_column(const struct scenario *scenario, size_t column);

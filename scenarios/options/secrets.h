/* What is secret in a scenario. Its `secrets` are gathered as it is read: what came from the
 * environment, and URLs' passwords. The credentials in its requests are found on demand. */
#pragma once

#include "scenarios/options/draft.h"

/* Adds a value, as it is and as a path would encode it. An empty one is dropped. */
void secrets_add(struct draft *draft, const char *secret);

/* Adds the password of a valid URL, as written and decoded. A user without one is a token. */
void secrets_add_url(struct draft *draft, const char *written, const struct url *url);

/* Adds the password in a list of URLs. */
void secrets_settle(struct draft *draft);

/* The values of credential headers. */
struct strings secrets_in_headers(const struct scenario *scenario, struct arena *arena);

/* The credentials that are written in queries, and in bodies that are no file. */
struct strings secrets_in_fields(const struct scenario *scenario, struct arena *arena);

/* Whether a column of the data file is named as a credential, or fills a credential header. */
bool secrets_in_column(const struct scenario *scenario, size_t column);

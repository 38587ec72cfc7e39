/* Gathers a scenario's `secrets`, each in the forms in which it could show up. */
#pragma once

#include "scenarios/options/draft.h"

/* Whether a header's name says that its value is a credential. */
bool secrets_header_is_credential(const char *name);

/* Adds a value, as it is and as a path would encode it. An empty one is dropped. */
void secrets_add(struct draft *draft, const char *secret);

/* Adds the password of a valid URL, as written and decoded. A user without one is a token. */
void secrets_add_url(struct draft *draft, const char *written, const struct url *url);

/* Adds the values of credential headers, and the password in a list of URLs. */
void secrets_settle(struct draft *draft);

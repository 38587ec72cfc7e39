/* An http or https URL, taken apart. */
#pragma once

#include <stdint.h>

#include "scenarios/base/memory.h"

struct url {
    bool is_tls;
    const char *host;                     /* a name or an address, without brackets */
    uint16_t port;                        /* 0 stands for ${PORT}: any free port */
    const char *path;                     /* with its query, percent-encoded, never empty */
    const char *userinfo;                 /* "user:password", decoded; or NULL */
    const struct template *path_template; /* what is sent, if an arm's path has templates */
};

MUST_CHECK bool url_parse(struct url *url, const char *string, struct arena *arena,
                          struct error *error);

/* The value for Host: brackets around an IPv6 address, and no port if it is the scheme's own. */
char *url_authority(const struct url *url, uint16_t port, struct arena *arena);

/* The URL as it may be published: without its userinfo, and with ${PORT} for a free port. */
char *url_public(const struct url *url, struct arena *arena);

/* A path and query as they go on the wire: what may not appear there is percent-encoded, and a
 * fragment is dropped. Control characters are refused. */
MUST_CHECK bool url_encode_path(const char **encoded, const char *path, struct arena *arena,
                                struct error *error);

/* Like url_parse() and url_encode_path(), but ${...} and $${ in the path stay as they are. */
MUST_CHECK bool url_parse_template(struct url *url, const char *string, struct arena *arena,
                                   struct error *error);
MUST_CHECK bool url_encode_template(const char **encoded, const char *path, struct arena *arena,
                                    struct error *error);

/* An IPv4 or IPv6 address without its brackets, or NULL if `string` is not one. */
const char *url_address(const char *string, struct arena *arena);

/* Whether they have the same scheme, host and port. */
bool url_has_origin_of(const struct url *url, const struct url *other);

/* Where a redirect from `from` leads. `location` is the server's, and may be relative. */
MUST_CHECK bool url_resolve(struct url *url, const struct url *from, const char *location,
                            struct arena *arena);

#include "driver/load/libraries.h"

#include <llhttp.h>
#include <nghttp2/nghttp2.h>
#include <openssl/crypto.h>
#include <uv.h>

struct pairs libraries_list(struct arena *arena)
{
    struct pairs list = {0};
    pairs_add(&list, arena, "libuv", uv_version_string());
    pairs_add(&list, arena, "llhttp",
              arena_format(arena, "%d.%d.%d", LLHTTP_VERSION_MAJOR, LLHTTP_VERSION_MINOR,
                           LLHTTP_VERSION_PATCH));
    pairs_add(&list, arena, "nghttp2", nghttp2_version(0)->version_str);
    pairs_add(&list, arena, "openssl", OpenSSL_version(OPENSSL_VERSION_STRING));
    return list;
}

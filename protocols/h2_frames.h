/* What each HTTP/2 frame means for the exchanges and for the session. */
#pragma once

#include <nghttp2/nghttp2.h>

/* Sets nghttp2's callbacks, whose user data is a struct h2, and the options that they rely on. */
void h2_frames_configure(nghttp2_session_callbacks *callbacks, nghttp2_option *options);

#include "protocols/codings.h"

#include <stdlib.h>
#include <strings.h>

#define ZLIB_CONST
#include <zlib.h>
#ifdef ABLOAD_BROTLI
#include <brotli/decode.h>
#endif
#ifdef ABLOAD_ZSTD
#include <zstd.h>
#endif

static void *zlib_open(int window_bits)
{
    z_stream *stream = calloc(1, sizeof *stream);
    if (stream && inflateInit2(stream, window_bits) == Z_OK)
        return stream;
    free(stream);
    return NULL;
}

static void *gzip_open(uint8_t first_byte)
{
    (void)first_byte;
    return zlib_open(MAX_WBITS + 16);
}

/* Some servers leave out the zlib wrapper (RFC 9110, 8.4.1.2), whose first byte names the method.
 */
static void *deflate_open(uint8_t first_byte)
{
    return zlib_open(first_byte % 16 == Z_DEFLATED ? MAX_WBITS : -MAX_WBITS);
}

static bool zlib_decode(void *state, struct span *input, uint8_t *output, size_t *length)
{
    z_stream *stream = state;
    stream->next_in = input->bytes;
    stream->avail_in = (uInt)input->length;
    stream->next_out = output;
    stream->avail_out = (uInt)*length;
    int status = inflate(stream, Z_NO_FLUSH);
    *input = (struct span){stream->next_in, stream->avail_in};
    *length -= stream->avail_out;
    if (status == Z_STREAM_END) /* another member may follow */
        status = inflateReset(stream);
    return status == Z_OK || status == Z_BUF_ERROR;
}

static void zlib_close(void *state)
{
    inflateEnd(state);
    free(state);
}

#ifdef ABLOAD_BROTLI
static void *brotli_open(uint8_t first_byte)
{
    (void)first_byte;
    return BrotliDecoderCreateInstance(NULL, NULL, NULL);
}

static bool brotli_decode(void *state, struct span *input, uint8_t *output, size_t *length)
{
    size_t unused = *length;
    BrotliDecoderResult result =
        BrotliDecoderDecompressStream(state, &input->length, &input->bytes, &unused, &output, NULL);
    *length -= unused;
    return result != BROTLI_DECODER_RESULT_ERROR &&
           (result != BROTLI_DECODER_RESULT_SUCCESS || input->length == 0);
}

static void brotli_close(void *state)
{
    BrotliDecoderDestroyInstance(state);
}
#endif

#ifdef ABLOAD_ZSTD
static void *zstd_open(uint8_t first_byte)
{
    (void)first_byte;
    enum {
        WINDOW_LOG_MAX = 23 /* 8 MiB: RFC 9659 */
    };
    ZSTD_DCtx *state = ZSTD_createDCtx();
    if (state)
        ZSTD_DCtx_setParameter(state, ZSTD_d_windowLogMax, WINDOW_LOG_MAX);
    return state;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the library writes to `output` */
static bool zstd_decode(void *state, struct span *input, uint8_t *output, size_t *length)
{
    ZSTD_inBuffer from = {input->bytes, input->length, 0};
    ZSTD_outBuffer to = {output, *length, 0};
    size_t status = ZSTD_decompressStream(state, &to, &from);
    *input = (struct span){input->bytes + from.pos, input->length - from.pos};
    *length = to.pos;
    return !ZSTD_isError(status);
}

static void zstd_close(void *state)
{
    ZSTD_freeDCtx(state);
}
#endif

static const struct coding CODINGS[] = {
    {"gzip", gzip_open, zlib_decode, zlib_close},
    {"x-gzip", gzip_open, zlib_decode, zlib_close},
    {"deflate", deflate_open, zlib_decode, zlib_close},
#ifdef ABLOAD_BROTLI
    {"br", brotli_open, brotli_decode, brotli_close},
#endif
#ifdef ABLOAD_ZSTD
    {"zstd", zstd_open, zstd_decode, zstd_close},
#endif
};

const struct coding *coding_find(const char *name)
{
    for (size_t i = 0; i < sizeof CODINGS / sizeof *CODINGS; i++)
        if (strcasecmp(CODINGS[i].name, name) == 0)
            return &CODINGS[i];
    return NULL;
}

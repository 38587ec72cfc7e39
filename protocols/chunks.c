#include "protocols/chunks.h"

static int hex_value(uint8_t byte)
{
    if (byte >= '0' && byte <= '9')
        return byte - '0';
    int letter = byte | ('a' - 'A');
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

static enum chunks_state after_size_line(const struct chunks *chunks)
{
    return chunks->size > 0 ? CHUNKS_IN_DATA : CHUNKS_BEFORE_TRAILER;
}

static enum chunks_state after_size(const struct chunks *chunks, uint8_t byte)
{
    if (byte == '\n')
        return after_size_line(chunks);
    if (byte == ';')
        return CHUNKS_IN_EXTENSION;
    return byte == ' ' || byte == '\t' || byte == '\r' ? CHUNKS_AFTER_SIZE : CHUNKS_BAD_SIZE;
}

static enum chunks_state in_size(struct chunks *chunks, uint8_t byte)
{
    int digit = hex_value(byte);
    if (digit < 0)
        return chunks->state == CHUNKS_IN_SIZE ? after_size(chunks, byte) : CHUNKS_BAD_SIZE;
    if (chunks->size > UINT64_MAX / 16)
        return CHUNKS_BAD_SIZE;
    chunks->size = chunks->size * 16 + (uint64_t)digit;
    return CHUNKS_IN_SIZE;
}

static enum chunks_state chunks_step(struct chunks *chunks, uint8_t byte)
{
    switch (chunks->state) {
    case CHUNKS_BEFORE_SIZE:
    case CHUNKS_IN_SIZE:
        return in_size(chunks, byte);
    case CHUNKS_AFTER_SIZE:
        return after_size(chunks, byte);
    case CHUNKS_IN_EXTENSION:
        return byte == '\n' ? after_size_line(chunks) : CHUNKS_IN_EXTENSION;
    case CHUNKS_AFTER_DATA:
        if (byte == '\r')
            return CHUNKS_AFTER_DATA;
        return byte == '\n' ? CHUNKS_BEFORE_SIZE : CHUNKS_BAD_SIZE;
    case CHUNKS_BEFORE_TRAILER:
        if (byte == '\r')
            return CHUNKS_BEFORE_TRAILER;
        return byte == '\n' ? CHUNKS_DONE : CHUNKS_IN_TRAILER;
    case CHUNKS_IN_TRAILER:
        return byte == '\n' ? CHUNKS_BEFORE_TRAILER : CHUNKS_IN_TRAILER;
    default:
        return chunks->state;
    }
}

struct span chunks_read(struct chunks *chunks, struct span *input)
{
    size_t framing = 0;
    bool was_in_trailers = chunks_are_in_trailers(chunks);
    while (framing < input->length && chunks->state != CHUNKS_IN_DATA &&
           chunks->state != CHUNKS_DONE && chunks->state != CHUNKS_BAD_SIZE &&
           chunks_are_in_trailers(chunks) == was_in_trailers)
        chunks->state = chunks_step(chunks, input->bytes[framing++]);

    struct span data = {input->bytes + framing, 0};
    size_t left = input->length - framing;
    if (chunks->state == CHUNKS_IN_DATA) {
        data.length = left < chunks->size ? left : (size_t)chunks->size;
        chunks->size -= data.length;
        if (chunks->size == 0)
            chunks->state = CHUNKS_AFTER_DATA;
    }
    *input = (struct span){data.bytes + data.length, left - data.length};
    return data;
}

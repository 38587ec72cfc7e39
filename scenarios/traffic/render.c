/* The part of templates that runs for every request. */
#include "scenarios/base/random.h"
#include "scenarios/traffic/template.h"

static uint8_t *hex_write(const char *digits, unsigned char byte, uint8_t *out)
{
    out[0] = (uint8_t)digits[byte >> 4];
    out[1] = (uint8_t)digits[byte & 15];
    return out + 2;
}

static bool byte_suits_target(unsigned char byte)
{
    return byte_is_unreserved(byte) || (byte && strchr("/?=&%:@!$'()*+,;[]", byte));
}

uint8_t *escape_write(enum escape escape, const char *bytes, size_t length, uint8_t *out)
{
    static const char digits[] = "0123456789ABCDEF";
    if (escape == ESCAPE_NONE)
        return mempcpy(out, bytes, length);
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if ((escape == ESCAPE_PERCENT && !byte_is_unreserved(byte)) ||
            (escape == ESCAPE_TARGET && !byte_suits_target(byte))) {
            *out = '%';
            out = hex_write(digits, byte, out + 1);
        } else if (byte < 0x20) {
            out = hex_write(digits, byte, mempcpy(out, "\\u00", 4));
        } else {
            if (byte == '"' || byte == '\\')
                *out++ = '\\';
            *out++ = byte;
        }
    }
    return out;
}

static uint8_t *number_write(uint64_t number, uint8_t *out)
{
    uint8_t digits[20];
    uint8_t *first = digits + sizeof digits;
    do {
        *--first = (uint8_t)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    return mempcpy(out, first, (size_t)(digits + sizeof digits - first));
}

/* RFC 9562, 5.4. */
static uint8_t *uuid_write(uint64_t key, uint8_t *out)
{
    static const uint8_t places[] = {0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34};
    uint64_t halves[] = {random_at(key, 0), random_at(key, 1)};
    for (size_t i = 0; i < sizeof places; i++)
        hex_write("0123456789abcdef", (uint8_t)(halves[i / 8] >> i % 8 * 8), out + places[i]);
    out[8] = out[13] = out[18] = out[23] = '-';
    out[14] = '4';
    out[19] = (uint8_t) "89ab"[halves[1] >> 4 & 3];
    return out + 36;
}

static uint8_t *cell_write(const struct piece *piece, uint64_t index, uint8_t *out)
{
    const struct table *table = piece->table;
    const uint32_t *offset =
        &table->offsets[index % table->row_count * table->column_count + piece->column];
    uint32_t start = offset[0];
    start += piece->shares_slash && start < offset[1] && table->bytes[start] == '/';
    return escape_write(piece->escape, table->bytes + start, offset[1] - start, out);
}

static uint8_t *variable_write(enum escape escape, struct captured value, uint8_t *out)
{
    if (escape != ESCAPE_JSON_VALUE)
        return escape_write(escape, value.bytes, value.length, out);
    if (value.is_json)
        return mempcpy(out, value.bytes, value.length);
    *out = '"';
    out = escape_write(ESCAPE_JSON, value.bytes, value.length, out + 1);
    *out = '"';
    return out + 1;
}

size_t template_surplus_bytes(const struct template *template, const struct captured *values)
{
    size_t bytes = 0;
    for (size_t i = 0; template && i < template->piece_count; i++) {
        const struct piece *piece = &template->pieces[i];
        if (piece->kind == PLACEHOLDER_VARIABLE)
            bytes += values[piece->column].length * escape_growth(piece->escape);
    }
    return bytes;
}

void template_append(const struct template *template, const char *text, const struct draw *draw,
                     struct text *out)
{
    if (!template) {
        text_add(out, text);
        return;
    }
    size_t most = template->max_bytes + template_surplus_bytes(template, draw->values);
    uint8_t *end = template_render(template, draw, (uint8_t *)text_extend(out, most));
    text_cut(out, (size_t)((char *)end - out->bytes));
}

uint8_t *template_render(const struct template *template, const struct draw *draw, uint8_t *out)
{
    for (const struct piece *piece = template->pieces;; piece++) {
        out = mempcpy(out, piece->text, piece->length);
        switch (piece->kind) {
        case PLACEHOLDER_NONE:
            return out;
        case PLACEHOLDER_SEQ:
            out = number_write(draw->seq, out);
            break;
        case PLACEHOLDER_RANDOM:
            out = number_write(piece->first + random_at(draw->key, piece->stream) % piece->count,
                               out);
            break;
        case PLACEHOLDER_UUID:
            out = uuid_write(random_at(draw->key, piece->stream), out);
            break;
        case PLACEHOLDER_CELL:
            out = cell_write(piece, draw->index, out);
            break;
        case PLACEHOLDER_VARIABLE:
            out = variable_write(piece->escape, draw->values[piece->column], out);
            break;
        }
    }
}

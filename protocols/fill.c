/* Makes one request's message from one with holes. The buffer holds, in this order: the message,
 * its fields, their values, the text of the head, and the body. */
#include <string.h>

#include "protocols/message.h"
#include "protocols/prepared.h"

struct filling {
    const struct message *form;
    struct message *message;
    part_writer *write;
    const void *context;
    uint8_t *body; /* where one that varies goes */
};

size_t message_buffer_bytes(const struct message *message)
{
    return message->buffer_bytes;
}

/* Half is for the head, and half for the body. */
size_t message_surplus_bytes(const struct message *form, part_measurer *measure,
                             const void *context)
{
    size_t bytes = form->body_part ? measure(form->body_part, context) : 0;
    for (size_t i = 0; i < form->hole_count; i++)
        bytes += form->holes[i].part ? measure(form->holes[i].part, context) : 0;
    return 2 * bytes;
}

static uint8_t *hole_write(const struct filling *filling, const struct hole *hole, uint8_t *out)
{
    if (hole->part)
        return filling->write(hole->part, filling->context, out);
    char digits[LENGTH_DIGITS_SIZE];
    const char *first = length_spell(filling->message->body.length, digits);
    return mempcpy(out, first, (size_t)(digits + sizeof digits - 1 - first));
}

static bool byte_is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

/* nghttp2 keeps no copy of the values. That is safe although the buffer is used again as soon as
 * the exchange has ended, since a request that is still queued then is withdrawn and never encoded.
 */
static uint8_t *fields_fill(const struct filling *filling)
{
    const struct message *form = filling->form;
    nghttp2_nv *fields = filling->message->fields = (nghttp2_nv *)(filling->message + 1);
    uint8_t *out = mempcpy(fields, form->fields, form->field_count * sizeof *fields);
    for (size_t i = form->text_hole_count; i < form->hole_count; i++) {
        nghttp2_nv *field = &fields[form->holes[i].position];
        field->value = out;
        out = hole_write(filling, &form->holes[i], out);
        /* RFC 9113, 8.2.1. */
        while (field->value < out && byte_is_blank(*field->value))
            field->value++;
        while (field->value < out && byte_is_blank(out[-1]))
            out--;
        field->valuelen = (size_t)(out - field->value);
    }
    return out;
}

static void head_fill(const struct filling *filling, uint8_t *start)
{
    const struct message *form = filling->form;
    struct message *message = filling->message;
    uint8_t *out = start;
    size_t copied = 0;
    for (size_t i = 0; i < form->text_hole_count; i++) {
        const struct hole *hole = &form->holes[i];
        out = mempcpy(out, form->text.bytes + copied, hole->position - copied);
        out = hole_write(filling, hole, out);
        copied = hole->position;
    }
    out = mempcpy(out, form->text.bytes + copied, form->text.length - copied);
    size_t length = (size_t)(out - start);
    if (form->body_part) {
        /* The head moves up to the body, so that the two are sent as one piece. */
        start = memmove(filling->body - length, start, length);
        length += message->body.length;
    }
    message->text = (struct span){start, length};
}

const struct message *message_fill(const struct message *form, void *buffer, size_t surplus_bytes,
                                   part_writer *write, const void *context)
{
    struct message *message = buffer;
    uint8_t *body = (uint8_t *)buffer + form->body_offset + surplus_bytes / 2;
    struct filling filling = {form, message, write, context, body};
    *message = *form;
    if (form->body_part)
        message->body = (struct span){body, (size_t)(write(form->body_part, context, body) - body)};
    uint8_t *out = form->field_count ? fields_fill(&filling) : (uint8_t *)(message + 1);
    if (form->text_hole_count)
        head_fill(&filling, out);
    return message;
}

#include "driver/load/mix.h"

#include <openssl/evp.h>
#include <string.h>
#include <strings.h>

#include "driver/os/clock.h"
#include "scenarios/traffic/template.h"

struct header mix_credentials(const char *userinfo, struct arena *arena)
{
    const char *plain = strchr(userinfo, ':') ? userinfo : arena_format(arena, "%s:", userinfo);
    unsigned char *encoded = arena_allocate(arena, strlen(plain) / 3 + 2, 4);
    EVP_EncodeBlock(encoded, (const unsigned char *)plain, (int)strlen(plain));
    return (struct header){"Authorization", arena_format(arena, "Basic %s", encoded)};
}

static struct varying part_varying(const struct template *template)
{
    if (!template || !template_varies(template))
        return (struct varying){0};
    return (struct varying){template, template->max_bytes};
}

/* What of a part is the same in every request. */
static struct span part_fixed(const struct template *template, const char *text, size_t length)
{
    if (!template)
        return (struct span){(const uint8_t *)text, length};
    if (template_varies(template))
        return (struct span){(const uint8_t *)"", 0};
    return (struct span){(const uint8_t *)template->pieces[0].text, template->pieces[0].length};
}

static const char *part_string(const struct template *template, const char *text)
{
    return (const char *)part_fixed(template, text, 0).bytes;
}

/* A variable's value may leave blanks at the ends, which HTTP/2 forbids. */
static const char *value_trim(const char *value, struct arena *arena)
{
    value += strspn(value, " \t");
    size_t length = strlen(value);
    while (length > 0 && strchr(" \t", value[length - 1]))
        length--;
    return arena_copy(arena, value, length);
}

static struct message_parts mix_parts(const struct request *request, const struct url *url,
                                      uint16_t port, struct arena *arena)
{
    struct header *headers = arena_allocate(arena, request->headers.count + 1, sizeof *headers);
    struct varying *varying = arena_allocate(arena, request->headers.count + 1, sizeof *varying);
    const struct template *path = request->path ? request->path_template : url->path_template;
    const char *userinfo = url->userinfo;
    size_t count = 0;
    for (; count < request->headers.count; count++) {
        struct pair header = request->headers.items[count];
        const struct template *value =
            request->header_templates ? request->header_templates[count] : NULL;
        headers[count] =
            (struct header){header.key, value_trim(part_string(value, header.value), arena)};
        varying[count] = part_varying(value);
        if (strcasecmp(header.key, "Authorization") == 0)
            userinfo = NULL;
    }
    if (userinfo)
        headers[count++] = mix_credentials(userinfo, arena);
    return (struct message_parts){
        .is_tls = url->is_tls,
        .method = request->method,
        .authority = url_authority(url, port, arena),
        .path = part_string(path, request->path ? request->path : url->path),
        .headers = headers,
        .header_count = count,
        .body = part_fixed(request->body_template, request->body, request->body_length),
        .expected_body = request->expected_body,
        .varying_path = part_varying(path),
        .varying_body = part_varying(request->body_template),
        .varying_headers = varying,
    };
}

void mix_prepare(struct mix *mix, const struct engine_spec *spec,
                 const struct protocol_ops *protocol, size_t arm, uint16_t port)
{
    mix_free(mix);
    mix->requests = spec->requests;
    mix->messages = arena_allocate(&mix->arena, spec->request_count, sizeof *mix->messages);
    mix->bounds = arena_allocate(&mix->arena, spec->request_count, sizeof *mix->bounds);
    uint64_t total = 0;
    for (; mix->count < spec->request_count; mix->count++) {
        const struct request *request = &mix->requests[mix->count];
        struct message_parts parts = mix_parts(request, spec->urls[arm], port, &mix->arena);
        mix->messages[mix->count] = message_create(protocol, &parts);
        if (!mix->messages[mix->count])
            memory_exhausted();
        mix->buffer_bytes =
            greatest(mix->buffer_bytes, message_buffer_bytes(mix->messages[mix->count]));
        total += request->weight;
        mix->bounds[mix->count] = total;
    }
}

static uint8_t *part_write(const void *template, const void *draw, uint8_t *out)
{
    return template_render(template, draw, out);
}

const struct message *mix_message(const struct mix *mix, uint32_t request,
                                  const struct schedule *schedule, uint64_t index, void *buffer)
{
    const struct message *message = mix->messages[request];
    if (message_buffer_bytes(message) == 0)
        return message;
    struct draw draw = {index, schedule->first_seq + index, schedule_request_key(schedule, index),
                        NULL};
    return message_fill(message, buffer, part_write, &draw);
}

void mix_free(struct mix *mix)
{
    for (uint32_t i = 0; i < mix->count; i++)
        message_destroy(mix->messages[i]);
    arena_free(&mix->arena);
    *mix = (struct mix){0};
}

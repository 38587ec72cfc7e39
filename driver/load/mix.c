#include "driver/load/mix.h"

#include <openssl/evp.h>
#include <string.h>
#include <strings.h>

enum wire mix_wire(enum protocol protocol)
{
    if (protocol == PROTOCOL_H1)
        return WIRE_H1;
    return protocol == PROTOCOL_H2C_UPGRADE ? WIRE_H2_UPGRADE : WIRE_H2;
}

static struct header mix_credentials(const char *userinfo, struct arena *arena)
{
    const char *plain = strchr(userinfo, ':') ? userinfo : arena_format(arena, "%s:", userinfo);
    unsigned char *encoded = arena_allocate(arena, strlen(plain) / 3 + 2, 4);
    EVP_EncodeBlock(encoded, (const unsigned char *)plain, (int)strlen(plain));
    return (struct header){"Authorization", arena_format(arena, "Basic %s", encoded)};
}

static struct message_parts mix_parts(const struct request *request, const struct url *url,
                                      uint16_t port, struct arena *arena)
{
    struct header *headers = arena_allocate(arena, request->headers.count + 1, sizeof *headers);
    const char *userinfo = url->userinfo;
    size_t count = 0;
    for (; count < request->headers.count; count++) {
        struct pair header = request->headers.items[count];
        headers[count] = (struct header){header.key, header.value};
        if (strcasecmp(header.key, "Authorization") == 0)
            userinfo = NULL;
    }
    if (userinfo)
        headers[count++] = mix_credentials(userinfo, arena);
    return (struct message_parts){
        .is_tls = url->is_tls,
        .method = request->method,
        .authority = url_authority(url, port, arena),
        .path = request->path ? request->path : url->path,
        .headers = headers,
        .header_count = count,
        .body = {(const uint8_t *)request->body, request->body_length},
        .expected_body = request->expected_body,
    };
}

void mix_prepare(struct mix *mix, const struct scenario *scenario, const struct url *url,
                 uint16_t port)
{
    mix_free(mix);
    mix->requests = scenario->requests;
    mix->messages = arena_allocate(&mix->arena, scenario->request_count, sizeof *mix->messages);
    mix->bounds = arena_allocate(&mix->arena, scenario->request_count, sizeof *mix->bounds);
    uint64_t total = 0;
    for (; mix->count < scenario->request_count; mix->count++) {
        const struct request *request = &mix->requests[mix->count];
        struct message_parts parts = mix_parts(request, url, port, &mix->arena);
        mix->messages[mix->count] = message_create(mix_wire(scenario->protocol), &parts);
        if (!mix->messages[mix->count])
            memory_exhausted();
        total += request->weight;
        mix->bounds[mix->count] = total;
    }
}

void mix_free(struct mix *mix)
{
    for (uint32_t i = 0; i < mix->count; i++)
        message_destroy(mix->messages[i]);
    arena_free(&mix->arena);
    *mix = (struct mix){0};
}

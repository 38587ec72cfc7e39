#include "scenarios/import/writer.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "scenarios/import/headers.h"

struct writer {
    yaml_emitter_t emitter;
    yaml_event_t event;
    struct arena arena;
    struct pairs common; /* the headers that all requests have */
};

static int output_append(void *out, unsigned char *bytes, size_t length)
{
    text_append(out, bytes, length);
    return 1;
}

/* All text is valid UTF-8 by now, so only memory can be lacking. */
static void event_emit(struct writer *writer, int is_made)
{
    if (!is_made || !yaml_emitter_emit(&writer->emitter, &writer->event))
        memory_exhausted();
}

static void scalar_write(struct writer *writer, const char *text, yaml_scalar_style_t style)
{
    event_emit(writer, yaml_scalar_event_initialize(&writer->event, NULL, NULL, (yaml_char_t *)text,
                                                    -1, 1, 1, style));
}

static void word_write(struct writer *writer, const char *word)
{
    scalar_write(writer, word, YAML_PLAIN_SCALAR_STYLE);
}

/* libyaml quotes what would break the syntax, but not what would be read as another type. */
static void text_write(struct writer *writer, const char *marked)
{
    static const char *const words[] = {"null", "true", "false", "yes", "no", "on", "off"};
    const char *text = marked_render(marked, &writer->arena);
    bool is_typed = strchr("0123456789+-.~=<", *text);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        is_typed |= strcasecmp(text, words[i]) == 0;
    yaml_scalar_style_t style = is_typed ? YAML_SINGLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
    scalar_write(writer, text, strchr(text, '\n') ? YAML_LITERAL_SCALAR_STYLE : style);
}

static void member_write(struct writer *writer, const char *key, const char *marked)
{
    if (!marked)
        return;
    text_write(writer, key);
    text_write(writer, marked);
}

static void setting_write(struct writer *writer, const char *key, const char *word)
{
    word_write(writer, key);
    word_write(writer, word);
}

/* `key` is NULL for an item of a list. */
static void mapping_open(struct writer *writer, const char *key, yaml_mapping_style_t style)
{
    if (key)
        word_write(writer, key);
    event_emit(writer, yaml_mapping_start_event_initialize(&writer->event, NULL, NULL, 1, style));
}

static void mapping_close(struct writer *writer)
{
    event_emit(writer, yaml_mapping_end_event_initialize(&writer->event));
}

static void list_open(struct writer *writer, const char *key)
{
    word_write(writer, key);
    event_emit(writer, yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, 1,
                                                            YAML_ANY_SEQUENCE_STYLE));
}

static void list_close(struct writer *writer)
{
    event_emit(writer, yaml_sequence_end_event_initialize(&writer->event));
}

static void headers_write(struct writer *writer, const struct pairs *headers,
                          const struct pairs *omitted)
{
    size_t count = 0;
    for (size_t i = 0; i < headers->count; i++) {
        if (headers_find(omitted, headers->items[i].key))
            continue;
        if (count++ == 0)
            mapping_open(writer, "headers", YAML_BLOCK_MAPPING_STYLE);
        member_write(writer, headers->items[i].key, headers->items[i].value);
    }
    if (count)
        mapping_close(writer);
}

static void common_headers_find(struct writer *writer, const struct draft *draft)
{
    const struct pairs *first = &draft->requests[0]->headers;
    for (size_t i = 0; draft->count > 1 && i < first->count; i++) {
        struct pair header = first->items[i];
        bool is_common = true;
        for (size_t k = 1; is_common && k < draft->count; k++) {
            const struct pair *own = headers_find(&draft->requests[k]->headers, header.key);
            is_common = own && strcmp(own->value, header.value) == 0;
        }
        if (is_common)
            pairs_add(&writer->common, &writer->arena, header.key, header.value);
    }
}

/* Which of these comes depends on what the client has cached, and the default accepts all. */
static bool status_is_ordinary(unsigned status)
{
    return status == 200 || status == 206 || status == 304;
}

static void statuses_write(struct writer *writer, const struct statuses *statuses)
{
    struct strings words = {0};
    size_t ordinary = 0;
    for (size_t i = 0; i < statuses->count; i++) {
        if (!status_is_ordinary(statuses->items[i]))
            strings_add(&words, &writer->arena,
                        arena_format(&writer->arena, "%u", statuses->items[i]));
        else if (ordinary++ == 0)
            strings_add(&words, &writer->arena, "2xx");
    }
    if (ordinary == statuses->count)
        return;
    mapping_open(writer, "expect", YAML_FLOW_MAPPING_STYLE);
    if (words.count == 1) {
        setting_write(writer, "status", words.items[0]);
    } else {
        list_open(writer, "status");
        for (size_t i = 0; i < words.count; i++)
            word_write(writer, words.items[i]);
        list_close(writer);
    }
    mapping_close(writer);
}

static void request_write(struct writer *writer, const struct draft_request *request)
{
    mapping_open(writer, NULL, YAML_BLOCK_MAPPING_STYLE);
    if (request->body || request->body_file || strcmp(request->method, "GET") != 0)
        member_write(writer, "method", request->method);
    member_write(writer, "path", request->path);
    if (request->weight > 1)
        setting_write(writer, "weight", arena_format(&writer->arena, "%" PRIu64, request->weight));
    headers_write(writer, &request->headers, &writer->common);
    member_write(writer, "body", request->body);
    member_write(writer, "body_file", request->body_file);
    if (request->follows_redirects)
        setting_write(writer, "follow_redirects", "true");
    statuses_write(writer, &request->statuses);
    mapping_close(writer);
}

static void target_write(struct writer *writer, const struct draft *draft)
{
    bool is_plain = strncasecmp(draft->target, "http://", 7) == 0;
    mapping_open(writer, "target", YAML_BLOCK_MAPPING_STYLE);
    member_write(writer, "url", draft->target);
    mapping_close(writer);
    if (draft->http2 && !is_plain)
        setting_write(writer, "protocol", "h2");
    else if (draft->http2)
        setting_write(writer, "protocol", draft->http2 == HTTP2_NEGOTIATED ? "h2c-upgrade" : "h2c");
    if (draft->is_insecure && !is_plain) {
        mapping_open(writer, "tls", YAML_FLOW_MAPPING_STYLE);
        setting_write(writer, "insecure", "true");
        mapping_close(writer);
    }
}

void draft_write(const struct draft *draft, struct text *out)
{
    struct writer writer = {0};
    if (!yaml_emitter_initialize(&writer.emitter))
        memory_exhausted();
    yaml_emitter_set_output(&writer.emitter, output_append, out);
    yaml_emitter_set_unicode(&writer.emitter, 1);
    yaml_emitter_set_width(&writer.emitter, -1);
    event_emit(&writer, yaml_stream_start_event_initialize(&writer.event, YAML_UTF8_ENCODING));
    event_emit(&writer, yaml_document_start_event_initialize(&writer.event, NULL, NULL, NULL, 1));
    mapping_open(&writer, NULL, YAML_BLOCK_MAPPING_STYLE);
    setting_write(&writer, "version", "1");
    target_write(&writer, draft);
    common_headers_find(&writer, draft);
    headers_write(&writer, &writer.common, &(struct pairs){0});
    list_open(&writer, "requests");
    for (size_t i = 0; i < draft->count; i++)
        request_write(&writer, draft->requests[i]);
    list_close(&writer);
    mapping_close(&writer);
    event_emit(&writer, yaml_document_end_event_initialize(&writer.event, 1));
    event_emit(&writer, yaml_stream_end_event_initialize(&writer.event));
    yaml_emitter_delete(&writer.emitter);
    arena_free(&writer.arena);
}

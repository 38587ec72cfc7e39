#include "scenarios/import/formats/curl_options.h"

#include <string.h>

#include "scenarios/import/headers.h"

#define BOUNDARY "abload-form-boundary"

enum meaning {
    NOT_CARRIED,
    OWN_AFFAIR, /* of curl's output or patience, and nothing to the server */
    METHOD,
    HEAD,
    GET,
    URL,
    QUERY,
    HEADER,
    NAMED_HEADER,
    COOKIE,
    USER,
    COMPRESSED,
    DATA,
    DATA_RAW,
    DATA_ENCODED,
    JSON,
    FORM,
    UPLOAD,
    LOCATION,
    INSECURE,
    HTTP2,
    HTTP2_KNOWN,
    NEXT
};

/* Names are between spaces. One that ends with = takes a value. */
static const struct option {
    const char *names;
    enum meaning meaning;
    const char *header; /* up to the value */
} OPTIONS[] = {
    {" -X= --request= ", METHOD, NULL},
    {" -I --head ", HEAD, NULL},
    {" -G --get ", GET, NULL},
    {" --url= ", URL, NULL},
    {" --url-query= ", QUERY, NULL},
    {" -H= --header= ", HEADER, NULL},
    {" -A= --user-agent= ", NAMED_HEADER, "User-Agent: "},
    {" -e= --referer= ", NAMED_HEADER, "Referer: "},
    {" -r= --range= ", NAMED_HEADER, "Range: bytes="},
    {" --oauth2-bearer= ", NAMED_HEADER, "Authorization: Bearer "},
    {" -b= --cookie= ", COOKIE, NULL},
    {" -u= --user= ", USER, NULL},
    {" --compressed ", COMPRESSED, NULL},
    {" -d= --data= --data-ascii= --data-binary= ", DATA, NULL},
    {" --data-raw= ", DATA_RAW, NULL},
    {" --data-urlencode= ", DATA_ENCODED, NULL},
    {" --json= ", JSON, NULL},
    {" -F= --form= --form-string= ", FORM, NULL},
    {" -T= --upload-file= ", UPLOAD, NULL},
    {" -L --location --location-trusted ", LOCATION, NULL},
    {" -k --insecure ", INSECURE, NULL},
    {" --http2 ", HTTP2, NULL},
    {" --http2-prior-knowledge ", HTTP2_KNOWN, NULL},
    {" -: --next ", NEXT, NULL},
    {" -s --silent -S --show-error -v --verbose -i --include -f --fail --fail-with-body -g "
     "--globoff -N --no-buffer -# --progress-bar --no-progress-meter -O --remote-name -J -q "
     "--http1.1 --basic --path-as-is -o= --output= -w= --write-out= -D= --dump-header= --trace= "
     "--trace-ascii= --stderr= -- ",
     OWN_AFFAIR, NULL},
    {" -m= --max-time= --connect-timeout= --retry= --retry-delay= --retry-max-time= --max-redirs= "
     "-c= --cookie-jar= -x= --proxy= -U= --proxy-user= --proxy-header= --noproxy= --socks5= "
     "--resolve= --connect-to= --unix-socket= --interface= --cacert= --capath= -E= --cert= "
     "--cert-type= --key= --key-type= --pass= --ciphers= --curves= --tls-max= --pinnedpubkey= "
     "--aws-sigv4= --netrc-file= --limit-rate= --max-filesize= --keepalive-time= --output-dir= "
     "--proto= --request-target= --variable= -K= --config= -C= --continue-at= -z= --time-cond= "
     "-y= --speed-time= -Y= --speed-limit= ",
     NOT_CARRIED, NULL}};

struct transfer {
    struct draft *draft;
    struct arena *arena;
    const char *input;
    struct draft_request request;
    struct pairs defaults; /* the headers that curl adds unless -H has them */
    struct strings urls, removed_headers;
    struct text data, query, form;
    const char *implied_method, *file, *fault;
    bool has_data, is_get;
};

static const struct option *option_find(const char *name, bool *takes_value, struct arena *arena)
{
    const char *flag = arena_format(arena, " %s ", name),
               *valued = arena_format(arena, " %s= ", name);
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
        *takes_value = strstr(OPTIONS[i].names, valued);
        if (*takes_value || strstr(OPTIONS[i].names, flag))
            return &OPTIONS[i];
    }
    static const struct option unknown = {"", NOT_CARRIED, NULL};
    return &unknown;
}

static void header_read(struct transfer *transfer, const char *line)
{
    struct pairs *headers = &transfer->request.headers;
    size_t length = strcspn(line, ":;");
    const char *name = arena_copy(transfer->arena, line, length);
    bool is_empty = line[length] && !line[length + 1 + strspn(line + length + 1, " ")];
    if (is_empty && line[length] == ':')
        strings_add(&transfer->removed_headers, transfer->arena, name);
    else if (is_empty)
        pairs_add(headers, transfer->arena, name, "");
    else if (!headers_add_line(headers, line, transfer->arena))
        notes_add(&transfer->draft->notes, transfer->request.position,
                  "dropped a header that is not valid");
}

/* "CONTENT", "=CONTENT" or "NAME=CONTENT". */
static void encoded_add(struct transfer *transfer, struct text *text, const char *value)
{
    size_t length = strcspn(value, "=@");
    if (value[length] == '@' && !strchr(value, '='))
        transfer->fault = "a field that curl reads from a file";
    const char *sign = strchr(value, '=');
    text_format(text, "%s%.*s%s", text->length ? "&" : "",
                sign && sign > value ? (int)(sign + 1 - value) : 0, value,
                marked_form_encode(sign ? sign + 1 : value, transfer->arena));
}

static void data_read(struct transfer *transfer, enum meaning meaning, const char *value)
{
    bool is_file = meaning != DATA_RAW && *value == '@';
    if (transfer->file || (is_file && transfer->has_data))
        transfer->fault = "a body that joins a file with other data";
    transfer->has_data = true;
    if (meaning == DATA_ENCODED)
        encoded_add(transfer, &transfer->data, value);
    else if (is_file && strcmp(value, "@-") != 0)
        transfer->file = value + 1;
    else if (is_file && !transfer->input)
        transfer->fault = "its body comes from standard input";
    else
        text_format(&transfer->data, "%s%s", transfer->data.length && meaning != JSON ? "&" : "",
                    is_file ? transfer->input : value);
    if (meaning == JSON) {
        headers_add_default(&transfer->defaults, "Content-Type", "application/json",
                            transfer->arena);
        headers_add_default(&transfer->defaults, "Accept", "application/json", transfer->arena);
    }
}

static void form_read(struct transfer *transfer, const char *field)
{
    size_t length = strcspn(field, "=\"\n");
    const char *value = field + length + (field[length] != '\0');
    if (field[length] != '=' || *value == '@' || *value == '<' || strstr(value, ";type=") ||
        strstr(value, BOUNDARY))
        transfer->fault = "a form with a file or a typed part; save the whole body as a body_file";
    size_t value_length = strlen(value);
    int quotes = value_length > 1 && value[0] == '"' && value[value_length - 1] == '"';
    text_format(&transfer->form,
                "--" BOUNDARY "\r\nContent-Disposition: form-data; name=\"%.*s\"\r\n\r\n%.*s\r\n",
                (int)length, field, (int)value_length - 2 * quotes, value + quotes);
}

/* Browsers put a backslash before the brackets and braces that curl would take for a pattern. */
static const char *url_complete(struct transfer *transfer, const char *url)
{
    char *plain = arena_string(transfer->arena, url), *end = plain;
    const char *path = strstr(url, "://");
    path = strchr(path ? path + 3 : url, '/');
    for (const char *at = url; *at && *at != '#'; at++) {
        if (at[0] == '\\' && at[1] && strchr("[]{}", at[1]))
            at++;
        else if (path && at > path && strchr("[{<", *at))
            notes_add(&transfer->draft->notes, transfer->request.position,
                      "the URL has a pattern or a placeholder, which is sent as it is written");
        *end++ = *at;
    }
    *end = '\0';
    return transfer->query.length
               ? arena_format(transfer->arena, "%s%c%s", plain, strchr(plain, '?') ? '&' : '?',
                              transfer->query.bytes)
               : plain;
}

static void body_choose(struct transfer *transfer)
{
    const char *type = FORM_TYPE;
    if (transfer->is_get && transfer->file)
        transfer->fault = "a query that curl reads from a file";
    if (transfer->is_get && transfer->data.length)
        text_format(&transfer->query, "%s%s", transfer->query.length ? "&" : "",
                    transfer->data.bytes);
    if (transfer->form.length) {
        text_add(&transfer->form, "--" BOUNDARY "--\r\n");
        transfer->request.body = transfer->form.bytes;
        type = "multipart/form-data; boundary=" BOUNDARY;
        struct pair *own = headers_find(&transfer->request.headers, "Content-Type");
        if (own)
            own->value = type;
    } else if (transfer->has_data && !transfer->is_get) {
        transfer->request.body = transfer->file ? NULL : text_string(&transfer->data);
    } else {
        return;
    }
    transfer->implied_method = "POST";
    headers_add_default(&transfer->defaults, "Content-Type", type, transfer->arena);
}

/* Adds its requests, and leaves it ready for the options after --next. */
static void transfer_finish(struct transfer *transfer)
{
    struct draft_request *request = &transfer->request;
    body_choose(transfer);
    for (size_t i = 0; i < transfer->defaults.count; i++) {
        struct pair header = transfer->defaults.items[i];
        bool is_removed = false;
        for (size_t k = 0; k < transfer->removed_headers.count; k++)
            is_removed |= strcasecmp(transfer->removed_headers.items[k], header.key) == 0;
        if (!is_removed)
            headers_add_default(&request->headers, header.key, header.value, transfer->arena);
    }
    if (!request->method)
        request->method = transfer->implied_method ? transfer->implied_method : "GET";
    if (transfer->fault || !transfer->urls.count)
        draft_leave_out(transfer->draft, request,
                        transfer->fault ? transfer->fault : "it has no URL");
    else if (!transfer->file ||
             draft_use_body_file(transfer->draft, request, transfer->file, transfer->arena))
        for (size_t i = 0; i < transfer->urls.count; i++)
            draft_add(transfer->draft, request, url_complete(transfer, transfer->urls.items[i]));
    text_free(&transfer->data);
    text_free(&transfer->query);
    text_free(&transfer->form);
    *transfer = (struct transfer){
        .draft = transfer->draft, .arena = transfer->arena, .request.position = request->position};
}

static void option_apply(struct transfer *transfer, const struct option *option, const char *name,
                         const char *value)
{
    struct draft *draft = transfer->draft;
    struct arena *arena = transfer->arena;
    switch (option->meaning) {
    case NOT_CARRIED:
        notes_add(&draft->notes, transfer->request.position, "the option %.*s is not carried over",
                  (int)strspn(name, "-.0123456789abcdefghijklmnopqrstuvwxyzCEKUYZ"), name);
        break;
    case OWN_AFFAIR:
        break;
    case METHOD:
        transfer->request.method = value;
        break;
    case HEAD:
        transfer->implied_method = "HEAD";
        break;
    case GET:
        transfer->is_get = true;
        break;
    case URL:
        strings_add(&transfer->urls, arena, value);
        break;
    case QUERY:
        encoded_add(transfer, &transfer->query, value);
        break;
    case HEADER:
        header_read(transfer, value);
        break;
    case NAMED_HEADER:
        headers_add_line(&transfer->defaults, arena_format(arena, "%s%s", option->header, value),
                         arena);
        break;
    case COOKIE:
        if (strpbrk(value, "=" MARK_OPEN))
            pairs_add(&transfer->request.headers, arena, "Cookie", value);
        else
            notes_add(&draft->notes, transfer->request.position,
                      "a cookie file is not carried over; log in with `setup` instead");
        break;
    case USER:
        headers_add_basic(&transfer->defaults, value, arena);
        break;
    case COMPRESSED:
        pairs_add(&transfer->defaults, arena, "Accept-Encoding", "deflate, gzip, br, zstd");
        break;
    case DATA:
    case DATA_RAW:
    case DATA_ENCODED:
    case JSON:
        data_read(transfer, option->meaning, value);
        break;
    case FORM:
        form_read(transfer, value);
        break;
    case UPLOAD:
        transfer->file = value;
        transfer->implied_method = "PUT";
        break;
    case LOCATION:
        transfer->request.follows_redirects = true;
        break;
    case INSECURE:
        draft->is_insecure = true;
        break;
    case HTTP2:
    case HTTP2_KNOWN:
        draft->http2 = option->meaning == HTTP2 ? HTTP2_NEGOTIATED : HTTP2_PRIOR_KNOWLEDGE;
        break;
    case NEXT:
        transfer_finish(transfer);
        break;
    }
}

/* A word such as -sSXPOST has several. Returns whether `next` was taken as a value. */
static bool options_read(struct transfer *transfer, const char *word, const char *next)
{
    bool is_long = word[1] == '-';
    for (const char *at = word + 1; *at;) {
        size_t length = is_long ? strcspn(at, "=") : 1;
        const char *name = arena_format(transfer->arena, "-%.*s", (int)length, at);
        at += length + (is_long && at[length]);
        bool takes_value;
        const struct option *option = option_find(name, &takes_value, transfer->arena);
        if (takes_value && !*at && !next)
            transfer->fault = "its last option lacks a value";
        else
            option_apply(transfer, option, name, !takes_value ? "" : *at ? at : next);
        /* What follows an unknown letter may be its value, and so a secret. */
        if (takes_value || is_long || !*option->names)
            return takes_value && !*at;
    }
    return false;
}

void curl_command_add(const struct shell_command *command, struct position position,
                      struct draft *draft, struct arena *arena)
{
    struct transfer transfer = {
        .draft = draft, .arena = arena, .input = command->input, .request.position = position};
    const struct strings *words = &command->words;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (*word == '-')
            i += options_read(&transfer, word, i + 1 < words->count ? words->items[i + 1] : NULL);
        else
            strings_add(&transfer.urls, arena, word);
    }
    transfer_finish(&transfer);
}

/* A kind of file that can be imported. To add one, write its file and list it in import.c. */
#pragma once

#include "scenarios/import/draft.h"
#include "scenarios/import/source.h"

struct format {
    const char *name; /* as in "read as NAME" */
    bool (*recognizes)(const char *text);
    /* Adds the requests to the draft, and a note for all that it leaves out. */
    void (*read)(struct source *source, struct draft *draft);
    bool is_streamed; /* it takes lines of any bytes, so a file need not be loaded or decoded */
};

extern const struct format har_format, vegeta_json_format, access_log_format, curl_format,
    vegeta_format, siege_format;

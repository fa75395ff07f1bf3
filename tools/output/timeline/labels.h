/* The names that a timeline repeats, each numbered, made safe and escaped once. */
#pragma once

#include "model/pool.h"

struct label {
    unsigned id;   /* from 1 */
    GString *text; /* one line of valid UTF-8, with no control characters */
    GString *json; /* the name itself, in its quotes */
};

struct labels {
    struct pool *pool;
    GHashTable *by_text;                                     /* with string_hash() */
    void (*added)(void *context, const struct label *label); /* may be NULL */
    void *context;
};

const struct label *labels_get(struct labels *labels, const char *text);

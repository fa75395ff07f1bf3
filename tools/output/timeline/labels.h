/* The names that a timeline repeats, each numbered, made safe and escaped once. */
#pragma once

#include <glib.h>

struct label {
    unsigned id;   /* from 1 */
    GString *text; /* one line of valid UTF-8, with no control characters */
    GString *json; /* the name itself, in its quotes */
};

struct labels {
    GHashTable *by_text;
    void (*added)(void *context, const struct label *label); /* may be NULL */
    void *context;
};

void labels_init(struct labels *labels, void (*added)(void *, const struct label *), void *context);
void labels_clear(struct labels *labels);
const struct label *labels_get(struct labels *labels, const char *text);

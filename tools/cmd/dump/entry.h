/* The frame of a dump's lines: when, who, and in JSON what kind of line it is. */
#pragma once

#include "model/machine.h"
#include "model/walk.h"
#include "output/decode/value.h"

struct entries {
    struct value_style style;
    const struct walk *walk;
    size_t process_number;
    struct machines *machines;   /* only for JSON, which names devices */
    const size_t *process_count; /* with several, every line has its process's number */
    FILE *file;
    GString *out; /* what has not been written yet, of all processes */
};

/* Opens a line about one thread at one time, or with thread 0 about the process as a whole. In
 * JSON, its members so far end with a comma. */
void entry_begin(struct entries *entries, const char *type, unsigned thread, int64_t time_ns);

void entry_end(struct entries *entries);

/* Adds a JSON member, and a comma. */
void entry_number(struct entries *entries, const char *key, uint64_t number);
void entry_text(struct entries *entries, const char *key, const char *text);

/* Ends a line with a sentence, which in JSON is its `message`. It is made safe. */
G_GNUC_PRINTF(2, 3) void entry_end_annotation(struct entries *entries, const char *format, ...);

void entry_flush(GString *out, FILE *file);

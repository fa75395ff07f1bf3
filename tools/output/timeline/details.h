/* What a slice says of itself, as named values: a call's arguments and result, a command's sizes.
 * They are decoded only when a sink asks, and straight into its buffer. */
#pragma once

#include "output/timeline/sink.h"

/* Each value is appended to `out` between `open` and `close`, which may be NULL. */
struct details_writer {
    GString *out;
    void (*open)(struct details_writer *writer, const struct label *key);
    void (*close)(struct details_writer *writer);
    unsigned count; /* of the values before this one */
    struct details *details;
};

struct details *details_new(struct pool *pool, const struct walk *walk, struct labels *labels,
                            bool json);

/* Announces the slice's keys, for a sink that cannot take a label in the middle of a slice. */
void details_prepare(const struct slice *slice);

const struct label *details_queued_key(const struct details *details); /* "queued_ns" */

void details_write(const struct slice *slice, struct details_writer *writer);

/* For a sink that wants JSON, {"index":0,"size":8}; for the others, index=0, size=8. */
void details_append(GString *out, const struct slice *slice);

/* The formats of `ocltrace export`. Each turns the timeline into a file's contents. */
#pragma once

#include "output/atomic_file.h"
#include "output/timeline/timeline.h"

struct export_format {
    const char *name;
    const char *suffixes[4]; /* of files that are in this format unless told; ends with NULL */
    struct timeline_sink (*open)(struct pool *pool, struct atomic_file *output);
    /* Takes the sink's context, and an array of the struct warning that the file should carry.
     * NULL for a format with no place for them. */
    void (*close)(void *context, const GArray *warnings);
};

extern const struct export_format chrome_format, perfetto_format, csv_format, sqlite_format;

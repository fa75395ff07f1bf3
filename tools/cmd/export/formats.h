/* The formats of `ocltrace export`. Each turns the timeline into a file's contents, or else the
 * profile. */
#pragma once

#include "model/profile.h"
#include "output/atomic_file.h"
#include "output/timeline/timeline.h"

struct export_format {
    const char *name;
    const char *suffixes[4]; /* of files that are in this format unless told; ends with NULL */
    struct timeline_sink (*open)(struct pool *pool, struct atomic_file *output);
    /* Takes the sink's context, and an array of the struct warning that the file should carry.
     * NULL for a format with no place for them. */
    void (*close)(void *context, const GArray *warnings);
    /* For a format of totals, which has neither of those. */
    void (*write_totals)(GString *out, const struct profile *profile, const GArray *warnings);
};

extern const struct export_format chrome_format, perfetto_format, csv_format, sqlite_format,
    openmetrics_format;

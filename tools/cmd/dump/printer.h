/* Prints a trace's events, one a line. */
#pragma once

#include "output/decode/value.h"

enum { DUMP_DEFAULT_LIMIT = 256 };

/* What a dump shows, and how. All zeros is everything, as text, with nothing shortened. */
struct dump_options {
    struct value_style style;
    GPtrArray *functions;    /* patterns, in lower case; NULL takes all, as do the next three */
    GArray *threads;         /* of uint64_t */
    GArray *pids;            /* of uint64_t */
    uint32_t classes;        /* a bit for each enum api_class */
    uint64_t from_ns, to_ns; /* since the process started; a `to_ns` of 0 is the end */
    bool errors_only, follows;
};

static inline bool dump_matches_pattern(const char *pattern, const char *function_name)
{
    g_autofree char *name = g_ascii_strdown(function_name, -1);
    return g_pattern_match_simple(pattern, name);
}

/* Prints one process after another. If it `follows`, it prints calls while they are being made
 * instead, and returns once the trace has processes and all have ended. */
void printer_dump(struct ocltrace *trace, const struct dump_options *options, FILE *file);

/* Waits for the trace to appear, and prints it with dump's defaults. Returns once `still_running`,
 * which is asked often, has said no and the rest has been printed. */
void printer_log(const char *path, FILE *file, bool (*still_running)(void *context), void *context);

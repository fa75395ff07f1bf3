/* What a dump shows, and how. All zeros is everything, as text, with nothing shortened. */
#pragma once

#include "output/decode/value.h"

enum { DUMP_DEFAULT_LIMIT = 256 };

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

/* The questions that a device or a platform can be asked, and the forms of their answers. */
#pragma once

#include "common/settings/values.h"

enum query_form {
    QUERY_OTHER,
    QUERY_TEXT,
    QUERY_NUMBER,
    QUERY_BOOL,
    QUERY_ENUM,
    QUERY_FLAGS,
    QUERY_VERSION,
    QUERY_NAME_VERSION,
};

struct query_kind {
    const char *name;
    uint32_t value;
    bool is_list;
    uint8_t form;      /* enum query_form */
    uint8_t width;     /* of an element */
    const char *group; /* of the constants that an enumeration or flags take */
};

/* A query that answers in text, and the later one that gives the same with version numbers. */
struct query_pair {
    uint32_t text, versioned;
    const char *prefix; /* what stands before the number of a version; NULL for a list */
};

const struct query_kind *queries_find(uint32_t value);

/* These take any letter case, and let the CL_ be left out. `problem` names the nearest. */
const struct query_kind *queries_named(const char *word, struct value_problem *problem);
bool queries_constant(const char *group, const char *word, uint64_t *value,
                      struct value_problem *problem);

/* The pair that has that query as either member, or NULL. */
const struct query_pair *queries_pair(uint32_t value);

/* Reads MAJOR.MINOR[.PATCH] as a cl_version. Returns what follows, or NULL. */
const char *queries_read_version(const char *text, uint32_t *version);

/* The version in an answer such as "OpenCL 1.2 CUDA", or 0 if it does not open as it must. */
uint32_t queries_version_in(const struct query_pair *pair, const char *answer);

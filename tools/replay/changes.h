/* Building other code than was recorded. */
#pragma once

#include "common/programs/build_spec.h"
#include "model/pool.h"

/* Each may be NULL. */
struct changes {
    const char *source; /* a file, or a directory as extract writes it */
    const char *options, *added_options;
};

struct change_request {
    const struct changes *changes;
    struct pool *pool;
    GPtrArray *specs;   /* every part of one program that has code, headers too */
    const char *kernel; /* whose source a file without a key replaces; NULL if it replaces none */
    bool is_edited;     /* the answer: some code now differs */
    const char *problem;
};

void changes_apply(struct change_request *request);

static inline bool changes_have_options(const struct changes *changes)
{
    return changes->options || changes->added_options;
}

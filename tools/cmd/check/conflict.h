/* Whether two commands that nothing orders get in each other's way, and how sure that is. */
#pragma once

#include "common/model/accesses.h"
#include "model/source/parameters.h"

struct range {
    uint64_t start, end;
};

/* What one command does to one piece of memory. */
struct footprint {
    struct range bounds; /* it touches nothing outside these bytes */
    struct range sure;   /* and it does touch these, which may be none */
    bool is_transfer, may_write;
    bool uses, writes; /* surely, somewhere */
    bool is_atomic;
    bool is_dense; /* it has a work-item for each element, so it probably touches them all */
};

/* `is_whole` says that the transfer moves all the bytes of the access's range. */
struct footprint conflict_transfer(const struct access *access, bool is_whole);

struct launch_extent {
    uint64_t offset, width; /* in dimension 0 */
    uint64_t items;
};

/* `parameters` may be NULL. */
struct footprint conflict_launch(const struct access *access, const struct parameters *parameters,
                                 struct launch_extent extent);

enum conflict { CONFLICT_NONE, CONFLICT_POSSIBLE, CONFLICT_LIKELY, CONFLICT_PROVED };

/* Between the first one's writes, and whatever the second does. */
enum conflict conflict_between(const struct footprint *writer, const struct footprint *other);

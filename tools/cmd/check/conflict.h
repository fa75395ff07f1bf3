/* Whether two commands that nothing orders get in each other's way, and how sure that is. */
#pragma once

#include "common/model/meetings.h"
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

struct footprint conflict_transfer(const struct touch *touch);

/* `parameters` may be NULL. */
struct footprint conflict_launch(const struct touch *touch, const struct parameters *parameters);

enum conflict { CONFLICT_NONE, CONFLICT_POSSIBLE, CONFLICT_LIKELY, CONFLICT_PROVED };

/* Between the first one's writes, and whatever the second does. */
enum conflict conflict_between(const struct footprint *writer, const struct footprint *other);

/* Whether that would be CONFLICT_PROVED, if their bytes were the same. */
bool conflict_may_be_proved(const struct footprint *writer, const struct footprint *other);

/* A pointer for each of some commands in flight, from a consumer's `enqueued` to its `finished`. */
#pragma once

#include "common/containers/table.h"
#include "model/work.h"

/* Starts as zeros. */
struct tags {
    uint64_t latest_id; /* most commands end before the next is tagged, and so skip the table */
    void *latest;
    struct table earlier;
};

void tags_put(struct tags *tags, const struct work *work, void *pointer);
void *tags_take(struct tags *tags, const struct work *work); /* NULL if it has none */
void tags_clear(struct tags *tags);

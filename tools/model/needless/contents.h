/* What parts of a process's buffers are known to hold, from the transfers that last moved them. */
#pragma once

#include "common/containers/table.h"
#include "common/model/accesses.h"

struct content {
    uint64_t offset, size;
    uint64_t key;      /* equal for the same bytes, or for those suspected to be; 0 if unknown */
    uint64_t transfer; /* that moved them */
    uint64_t command;  /* likewise */
    bool was_read;
};

enum { CONTENTS_BUCKETS = 1 << 12 };

/* Starts as zeros. */
struct contents {
    struct table buffers;
    uint32_t in_bucket[CONTENTS_BUCKETS]; /* by their numbers; a launch asks about every argument */
};

static inline bool contents_may_know(const struct contents *contents, struct memory_id storage)
{
    return contents->in_bucket[storage.number % CONTENTS_BUCKETS];
}

/* What is known of exactly that range, or NULL. It lasts until the next change. */
struct content *contents_find(struct contents *contents, struct memory_id storage, uint64_t offset,
                              uint64_t size);

/* Only the latest few ranges of a buffer are kept, and those of only so many buffers. */
void contents_learn(struct contents *contents, struct memory_id storage, struct content content);

/* A size of 0 stands for all of it. */
void contents_forget(struct contents *contents, struct memory_id storage, uint64_t offset,
                     uint64_t size);
void contents_clear(struct contents *contents);

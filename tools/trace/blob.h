/* Blobs, which are put together from their parts. */
#pragma once

#include "trace/process.h"

struct blob_part {
    struct chunk chunk;
    uint64_t offset, size; /* within the blob */
    bool is_sound;         /* a piece of data whose checksum has been found right */
    /* In a first part: whether all the others were there, and one more than the generation then. */
    bool is_whole;
    uint64_t checked;
};

/* A set of struct blob_part, by id and offset. */
GTree *blob_parts_new(void);

/* Only the part's chunk need be filled in. */
void blob_add_part(struct process *process, struct blob_part *part);
void blob_drop_part(struct process *process, const struct chunk *chunk);

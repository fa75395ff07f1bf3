/* The writer's own copy of a chunk, on its way from the spool to the file. */
#pragma once

#include "writer/space.h"

struct parcel {
    struct parcel *next;
    struct chunk_header header; /* as it is to be in the file */
    uint8_t *content;
    uint32_t capacity;
    bool has_changed; /* since it was last stored */

    uint64_t offset;   /* in the file, or 0 */
    uint32_t stored;   /* bytes of content that are there */
    bool is_cleared;   /* the rest of its room is zeros */
    bool is_parked;    /* there, so that another writer may have taken its room */
    uint32_t squeezed; /* bytes of content that are in their final form */
    bool squeezed_any;
    uint64_t due_ns; /* while it is open, it is not stored before then */
};

/* NULL means no memory. */
struct parcel *parcel_new(const struct chunk_header *header, uint32_t capacity);
void parcel_free(struct parcel *parcel);

/* Brings the file's chunk up to date. After a failure it can be tried again. */
bool parcel_store(struct parcel *parcel, struct space *space);

/* For a file that has been begun again. */
void parcel_forget_place(struct parcel *parcel);

/* What the data needs to know of a memory object or an allocation. */
#pragma once

#include "observe/data/in_place.h"
#include "observe/data/transfers.h"

/* The attachment of either. Its own attachment is the entry of the memory that it lies in. */
struct memory {
    struct object object;
    uintptr_t address; /* of an allocation */
    struct in_place_part part;
    bool owns_whole;
    struct transfer *mappings;
};

/* These two return it with a use, or NULL. The handle may be invalid. */
struct memory *memory_of_handle(const void *handle);
struct memory *memory_at(const void *address);

struct in_place_part memory_part_at(const struct memory *allocation, const void *address,
                                    size_t size);

/* After a call that takes bytes from an allocation, which the program may have mapped and filled.
 */
void memory_take_from(struct memory *allocation, const struct call *call, struct rows rows);

/* After a call that has made a memory object or an allocation. */
void memory_create(struct call *call);

/* SVM and USM allocations, which are known by address. */
#pragma once

#include "common/api/api.h"

struct allocation {
    uintptr_t start;
    size_t size;
    enum call_id copier;       /* the function that reads it */
    struct object *attachment; /* a feature's own entry, which goes with this one */
};

/* In order of address. */
struct allocations {
    size_t count;
    struct allocation *at;
};

/* They are followed only once a feature asks. */
void allocations_follow(void);

bool allocations_hold(uintptr_t address);

/* The attachment of the allocation that holds the address, with a use, or NULL. */
void *allocations_attachment(uintptr_t address);
/* Takes over a use of the entry. */
void allocations_attach(uintptr_t address, struct object *attachment);

/* A copy, which the caller frees. `at` is NULL if memory ran out. */
struct allocations allocations_list(void);

const struct allocation *allocations_find(const struct allocations *all, uintptr_t address);

/* Whether some aligned word of the bytes is an address in one of the allocations. */
bool allocations_are_named_in(const struct allocations *all, const void *bytes, size_t size);

/* The memory that a command touches. This owns each kernel's arguments, since a launch touches them
 * as they are at that moment. It cannot see what a command buffer touches, or where a kernel goes
 * by way of pointers that are stored in memory. */
#pragma once

#include "common/containers/array.h"
#include "common/model/objects.h"

/* Names an object even after its release, when its handle may be another's. */
struct memory_id {
    enum object_type type;
    uint64_t number, handle;
};

struct access {
    struct memory_id object;  /* as the program named it */
    struct memory_id storage; /* the same, or the parent of a sub-buffer or an image */
    uint64_t offset, size;    /* in the storage; the size is 0 if it is unknown */
    bool reads, writes;
    bool is_exact;       /* otherwise it may do these, somewhere in that range */
    bool is_host_memory; /* the storage is the program's own, which it can write at any time */
    unsigned argument;   /* its index in the kernel, or else in the call */
};

struct accesses;

struct accesses *accesses_new(struct objects *objects, unsigned pointer_bytes);
void accesses_free(struct accesses *accesses);

/* For the walk: each object's start and end, and each event. */
void accesses_created(struct accesses *accesses, const struct object *object,
                      const struct ocltrace_call *call);
void accesses_forget(struct accesses *accesses, const struct object *object);
bool accesses_wants(struct accesses *accesses, const struct ocltrace_function *function);
void accesses_update(struct accesses *accesses, const struct ocltrace_event *event);

/* The struct access of the enqueue that is being read, failed or not. Valid until the next call. */
const struct array *accesses_of(struct accesses *accesses, const struct ocltrace_call *call);

/* Whether the function sets an argument, once accesses_wants() has been asked about it. */
bool accesses_sets_argument(const struct accesses *accesses,
                            const struct ocltrace_function *function);

/* Whether a call has set that argument of the kernel, or of the one that it was cloned from. For
 * scalars, only a consumer that wants those calls can rely on it. */
bool accesses_is_set(const struct accesses *accesses, const struct object *kernel, unsigned index);

/* Whether a call that makes a memory object fills it with a copy of the program's memory. */
bool accesses_copies_host_memory(const struct ocltrace_call *call);

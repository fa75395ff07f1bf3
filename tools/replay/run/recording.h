/* What is known of a recorded process while its calls are being turned into steps. */
#pragma once

#include "replay/changes.h"
#include "replay/compose.h"

/* Bits of a resource's `marks`. */
enum {
    MARK_PENDING = 1 << 0,    /* an event: an unset user event, or that of a held command */
    MARK_FAILED = 1 << 1,     /* an event: so what waits for it never runs */
    MARK_WATCHED = 1 << 2,    /* an event: the program has a callback for it */
    MARK_OVER = 1 << 3,       /* an event: a step has waited for it */
    MARK_USER = 1 << 4,       /* an event */
    MARK_NEEDED = 1 << 5,     /* an event or a queue, while gates are being forced */
    MARK_HOLDS_SOME = 1 << 6, /* a queue that has a held command */
    MARK_HOLDS_ALL = 1 << 7,  /* a queue whose next command must be held too */
    MARK_ABORTED = 1 << 8,    /* a queue on which a held command has just failed */
    MARK_WRITTEN = 1 << 9,    /* storage that may have been written anywhere */
};

struct recording {
    struct steps *steps;
    struct pool *pool;
    const struct ocltrace *trace;
    const struct ocltrace_process *process;
    const struct ocltrace_facts *facts;
    const struct catalog *catalog;
    struct changes changes;

    GHashTable *handles;
    GTree *allocations; /* by address */
    GHashTable *queues; /* those that are made, by serial */
    bool has_stored_pointers;

    /* Each belongs to the file of its name. */
    struct contexts *contexts;
    struct kernels *kernels;
    struct transfers *transfers;
    struct commands *commands;
};

/* The program holds one reference to a new object. */
struct resource *recording_add(struct recording *self, enum object_type type,
                               struct resource *parent, uint64_t handle);
void recording_retain(struct resource *resource);
void recording_release(struct recording *self, struct resource *resource);
void recording_remove(struct recording *self, struct resource *resource); /* as it ends */

/* OBJECT_MEM stands for any memory object. The first gives NULL, and the second also refuses. */
struct resource *recording_find(struct recording *self, enum object_type type, uint64_t handle);
struct resource *recording_need(struct recording *self, enum object_type type, uint64_t handle,
                                const struct ocltrace_call *call);

/* The allocation that holds an address, or NULL. A kernel's pointer may also be just past one. */
struct resource *recording_allocation(struct recording *self, uint64_t address);
struct resource *recording_pointee(struct recording *self, uint64_t pointer);

/* Adds to `*list`, which may start as NULL, each aligned word that points into an allocation.
 * The bytes lie at `at` in what the list is for. */
void recording_find_pointers(struct recording *self, const void *bytes, size_t size, size_t at,
                             GArray **list);

/* The second tells whether nothing can have written any of a span so far. */
void recording_note_write(struct memory_span span);
bool recording_is_blank(struct memory_span span);

/* Issues a wait for every queue of a context, or with NULL of all. */
void recording_finish(struct recording *self, const struct resource *context);

/* A queue's ring of places for stamps, in host memory that the device writes directly. */
#pragma once

#include "observe/timing/ptx.h"
#include "state/queues.h"

/* More than a driver lets a program get ahead of the device. */
enum { SLOT_COUNT = 2048, SLOTS_DUE_EVERY = 256 };

struct slot {
    _Atomic uint64_t mark; /* of its launch, plus 1; 0 while it is free */
    struct sample_group *group;
};

struct slots {
    struct object object;
    struct loader *loader;
    cl_mem buffer;
    volatile struct ptx_stamps *stamps; /* NULL if the device cannot write them */
    atomic_uint taken;
    struct slot at[SLOT_COUNT];
};

/* NULL if it has not been opened. */
static inline struct slots *slots_of_queue(const struct queue *queue)
{
    return (struct slots *)queue->object.attachment;
}

/* Waits for the device. `probe` is a program that has PTX_PROBE. */
void slots_open(struct queue *queue, cl_context context, cl_program probe);

/* The next one, or NULL if the ring is full. */
static inline struct slot *slots_take(struct slots *slots, uint64_t mark)
{
    struct slot *slot = &slots->at[slots->taken++ % SLOT_COUNT];
    if (atomic_load_explicit(&slot->mark, memory_order_acquire))
        return NULL;
    atomic_store_explicit(&slot->mark, mark + 1, memory_order_relaxed);
    return slot;
}

/* Whether it is time to see how far the device has got, for a program that never waits. */
static inline bool slots_are_due(const struct slots *slots)
{
    return slots->taken % SLOTS_DUE_EVERY == 0;
}

static inline volatile struct ptx_stamps *slots_stamps(const struct slots *slots,
                                                       const struct slot *slot)
{
    return &slots->stamps[slot - slots->at];
}

void slots_free(struct slots *slots, struct slot *slot);

/* The mark of the newest launch in the ring that has started, or 0. */
uint64_t slots_progress(const struct slots *slots);

#include "record/process.h"

#include "os/clock.h"
#include "os/shared.h"
#include "os/task.h"
#include "record/hash.h"
#include "record/link.h"

static struct process_state unrecorded;
static struct process_state *_Atomic state = &unrecorded;

bool process_is_recording(void)
{
    return atomic_load_explicit(&state, memory_order_acquire) != &unrecorded;
}

struct process_state *process_state(void)
{
    return state;
}

void process_count(uint64_t *counter)
{
    atomic_fetch_add_explicit(shared_word(counter), 1, memory_order_relaxed);
}

bool process_begin(void)
{
    uint64_t identity =
        hash_add(hash_add(clock_ns(CLOCK_REALTIME), task_process().pid), (uintptr_t)&state);
    size_t size;
    struct spool *spool = link_open(identity, &size);
    if (!spool)
        return false;
    chunk_begin(spool, size);
    state = &spool->state;
    return true;
}

void process_forget(void)
{
    state = &unrecorded;
    link_forget();
}

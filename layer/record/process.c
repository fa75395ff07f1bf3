#include "record/process.h"

#include "os/clock.h"
#include "os/errno_guard.h"
#include "os/message.h"
#include "os/shared.h"
#include "os/task.h"
#include "record/config.h"
#include "record/hash.h"
#include "record/trace_file.h"

#include <string.h>

enum { RETRY_NS = 10 * 1000 * 1000 };

static struct process_state unrecorded;
static struct process_state *_Atomic state = &unrecorded;
static uint64_t identity;
static atomic_bool recording;
static _Atomic uint64_t retry_ns;

bool process_is_recording(void)
{
    return atomic_load_explicit(&recording, memory_order_relaxed);
}

struct process_state *process_state(void)
{
    return state;
}

void process_count(uint64_t *counter)
{
    atomic_fetch_add_explicit(shared_word(counter), 1, memory_order_relaxed);
}

static const char *explain(struct chunk_failure failure)
{
    switch (failure.cause) {
    case LOSS_DISK_FULL:
        return "the disk is nearly full";
    case LOSS_FILE_SIZE_LIMIT:
        return "it has reached the file size limit (ulimit -f)";
    case LOSS_MAX_SIZE:
        return "it has reached OCLTRACE_MAX_SIZE";
    default:
        return strerror(failure.error);
    }
}

bool process_begin(void)
{
    struct task_process self = task_process();
    if (!trace_file_join(self.host))
        return false;
    identity = hash_add(hash_add(clock_ns(CLOCK_REALTIME), self.pid), (uintptr_t)&state);
    struct chunk_header model = {.kind = CHUNK_PROCESS, .process = identity};
    struct chunk_failure failure;
    struct chunk_header *chunk = chunk_open(&model, sizeof *state, 0, &failure);
    if (!chunk) {
        message_say("cannot write the trace to %s: %s. The program runs untraced.",
                    trace_file_path(), explain(failure));
        return false;
    }
    struct process_state *mapped = memset(chunk_content(chunk), 0, sizeof *mapped);
    clock_describe(mapped);
    shared_publish(&chunk->committed, sizeof *mapped);
    state = mapped;
    recording = true;
    return true;
}

void process_forget(void)
{
    state = &unrecorded;
    recording = false;
    retry_ns = 0;
}

static void note_failure(struct chunk_failure failure, bool oversized)
{
    /* One large blob or record says nothing about the rest, descriptors and memory come back, and
     * a ring gains room as threads move on. Anything else is final. */
    if (!oversized && (failure.cause == LOSS_SYSTEM_ERROR || config.settings.ring))
        retry_ns = clock_ns(CLOCK_MONOTONIC_COARSE) + RETRY_NS;
    else if (!oversized)
        recording = false;

    uint32_t none = LOSS_NONE;
    if (!atomic_compare_exchange_strong(shared_half(&state->loss), &none, failure.cause))
        return;
    state->loss_errno = (uint32_t)failure.error;
    message_say("cannot add to %s: %s. The program carries on, and the trace counts what is "
                "missing.",
                trace_file_path(), explain(failure));
}

struct chunk_header *process_open_chunk(struct chunk_header model, size_t needed, size_t wanted)
{
    if (!process_is_recording() || clock_ns(CLOCK_MONOTONIC_COARSE) < retry_ns)
        return NULL;
    struct errno_guard guard = errno_guard_begin();
    struct chunk_failure failure;
    model.process = identity;
    struct chunk_header *chunk = chunk_open(&model, needed, wanted, &failure);
    if (!chunk)
        note_failure(failure, model.kind == CHUNK_BLOB ||
                                  (config.settings.ring && sizeof model + needed > wanted));
    errno_guard_end(guard);
    return chunk;
}

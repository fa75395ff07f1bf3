/* Reads one thread's chunks in order, and tallies the calls that nobody wants decoded. */
#pragma once

#include "common/format/call.h"
#include "common/format/durations.h"
#include "trace/entered.h"
#include "trace/facts.h"
#include "trace/window.h"

/* What the threads of one reading share. */
struct reading {
    struct ocltrace_facts *facts;
    bool starts_at_end; /* with each thread's newest chunk */
    bool wants_own_time, wants_data;
    bool skips_any;
    unsigned scalar_kind; /* of clSetKernelArg, if only a value as wide as a handle is wanted */
    bool wanted[OCLTRACE_MAX_FUNCTIONS], sorts_by_start[OCLTRACE_MAX_FUNCTIONS];
    bool skippable[2 * OCLTRACE_MAX_FUNCTIONS]; /* by kind and RECORD_DEFINES */
    struct durations tallies[OCLTRACE_MAX_FUNCTIONS];
    GByteArray *spill;
    struct call_space space;
    struct ocltrace_note *note;
    struct ocltrace_event event;
    uint64_t call_ticks; /* how long that took, if it is a call */
};

struct thread {
    struct ocltrace_thread public;
    struct stream *stream;
    struct window window;
    bool has_chunk;

    uint64_t *slots;       /* HANDLE_SLOTS of them, while in a chunk */
    uint64_t queued;       /* the chunk's previous QUEUED stamp */
    uint64_t calls_passed; /* read or known to be missing */
    uint64_t last_in_call; /* format_in_call() of the last call */
    struct entered entered;

    /* The event that is next: a gap, or else the record. */
    bool has_event;
    bool is_dormant; /* neither: it has not been read yet, and will have nothing before `order` */
    uint64_t missing_calls;
    struct record record;
    int64_t order; /* ticks since the origin */
};

struct thread *thread_new(struct stream *stream, size_t window_size, struct reading *reading);
void thread_free(struct thread *thread);

/* Instead of a first thread_advance(): only finds when the thread starts, and holds no buffer until
 * then. Its first thread_deliver() gives nothing. Returns false if it has no record yet. */
bool thread_doze(struct thread *thread, struct reading *reading);

/* Moves to the next event that is wanted. Returns false if there is none for now. */
bool thread_advance(struct thread *thread, struct reading *reading);

/* Decodes that event into the reading. Returns false if it is damaged or not wanted. */
bool thread_deliver(struct thread *thread, struct reading *reading);

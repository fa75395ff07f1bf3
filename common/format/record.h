/* The records that are not calls or notes, and what all records open with. */
#pragma once

#include "common/format/cursor.h"
#include "ocltrace.h"

#include <string.h>

/* Returns the record's 16 opening bits, and leaves the cursor at its body. */
static inline unsigned record_read_head(struct cursor *bytes, uint32_t *length)
{
    unsigned head = cursor_byte(bytes);
    head |= (unsigned)cursor_byte(bytes) << 8;
    *length = head >> RECORD_LENGTH_SHIFT;
    if (*length == RECORD_LONG) {
        struct cursor long_length = cursor_take(bytes, sizeof *length);
        memcpy(length, long_length.at, cursor_left(&long_length));
    }
    return head;
}

/* Times are clamped to some nine years, so that no sum or difference of a few can overflow. */
#define RECORD_LONGEST_NS (INT64_C(1) << 58)

static inline int64_t record_span_ns(int64_t ticks, uint64_t tick_ns)
{
    const int64_t limit = RECORD_LONGEST_NS;
#ifdef __SIZEOF_INT128__
    __extension__ __int128 ns = (__int128)ticks * tick_ns >> FORMAT_TICK_SHIFT;
#else
    long double ns = (long double)ticks * tick_ns / (INT64_C(1) << FORMAT_TICK_SHIFT);
#endif
    return ns < -limit ? -limit : ns > limit ? limit : (int64_t)ns;
}

/* Threads are merged by this time. A released address may be reused before the release returns, and
 * what waits for a user event may be over before the call that sets it returns. */
static inline uint64_t record_order_ticks(const struct ocltrace_function *function, uint64_t ticks,
                                          uint64_t duration)
{
    bool releases = function->action == ACTION_RELEASE || function->action == ACTION_FREE;
    bool sets_event = function->api_class == CLASS_EVENT && function->action == ACTION_OTHER;
    return releases || sets_event ? ticks - duration : ticks;
}

/* `queued` is the chunk's previous QUEUED stamp. Returns false for a malformed record. */
bool record_read_times(struct cursor body, uint64_t *queued, struct ocltrace_times *times);

/* A RECORD_REPEATS, after its time. All but the first two are ticks. */
struct record_repeats {
    uint64_t kind, count, span, total, longest;
};

bool record_read_repeats(struct cursor body, struct record_repeats *repeats);

/* `ticks` is the record's time, and the two results are ticks too. */
bool record_read_own_time(struct cursor body, uint64_t ticks, uint64_t *start, uint64_t *end);

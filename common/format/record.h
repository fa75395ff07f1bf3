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
    /* The usual case takes one multiplication and no wide comparison. */
    __extension__ unsigned __int128 product = (unsigned __int128)(uint64_t)ticks * tick_ns;
    if (__builtin_expect(ticks >= 0 && (uint64_t)(product >> 64) < (uint64_t)limit >>
                                           (64 - FORMAT_TICK_SHIFT),
                         true))
        return (int64_t)(product >> FORMAT_TICK_SHIFT);
    __extension__ __int128 ns = (__int128)ticks * tick_ns >> FORMAT_TICK_SHIFT;
#else
    long double ns = (long double)ticks * tick_ns / (INT64_C(1) << FORMAT_TICK_SHIFT);
#endif
    return ns < -limit ? -limit : ns > limit ? limit : (int64_t)ns;
}

/* Threads are merged by a call's return, or for these by its start. A released address may be
 * reused before the release returns, and what waits for a user event may be over before the call
 * that sets it returns. */
static inline bool record_sorts_by_start(const struct ocltrace_function *function)
{
    bool releases = function->action == ACTION_RELEASE || function->action == ACTION_FREE;
    return releases || (function->api_class == CLASS_EVENT && function->action == ACTION_OTHER);
}

/* `queued` is the chunk's previous QUEUED stamp. Returns false for a malformed record. */
static inline bool record_read_times(struct cursor body, uint64_t *queued,
                                     struct ocltrace_times *times)
{
    *times = (struct ocltrace_times){.command = cursor_varint(&body)};
    uint64_t end = cursor_varint(&body);
    if (end == COMMAND_STAMPED) {
        times->outcome = OCLTRACE_STAMPED;
        times->queued = *queued += (uint64_t)cursor_signed(&body);
        times->submit = times->queued + (uint64_t)cursor_signed(&body);
        times->start = times->submit + (uint64_t)cursor_signed(&body);
        times->end = times->start + (uint64_t)cursor_signed(&body);
    } else if (end == COMMAND_STAMPED_INSIDE) {
        times->outcome = OCLTRACE_STAMPED;
        times->is_inside = true;
        times->start = *queued += (uint64_t)cursor_signed(&body);
        times->end = times->start + (uint64_t)cursor_signed(&body);
    } else {
        times->outcome = end == COMMAND_FAILED ? OCLTRACE_FAILED : OCLTRACE_UNSTAMPED;
        times->status = (int32_t)cursor_signed(&body);
    }
    return !body.broken;
}

/* A RECORD_REPEATS, after its time. All but the first two are ticks. */
struct record_repeats {
    uint64_t kind, count, span, total, longest;
};

bool record_read_repeats(struct cursor body, struct record_repeats *repeats);

/* `ticks` is the record's time, and the two results are ticks too. */
bool record_read_own_time(struct cursor body, uint64_t ticks, uint64_t *start, uint64_t *end);

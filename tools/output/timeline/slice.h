/* One thing on a timeline: a call, a command or a mark. */
#pragma once

#include "model/work.h"
#include "output/timeline/labels.h"

enum slice_kind {
    SLICE_CALL,
    SLICE_KERNEL,
    SLICE_COMMAND_BUFFER,
    SLICE_TRANSFER,
    SLICE_COMMAND,  /* a marker, a barrier or the like */
    SLICE_MARK,     /* an instant: a note, a loop's repeats, or a gap in the trace */
    SLICE_OWN_TIME, /* the library's */
    SLICE_KIND_COUNT
};

struct slice {
    enum slice_kind kind;
    const struct label *name, *category;
    struct track *track;
    int64_t start_ns, end_ns; /* for a command with no device times, both are its call's end */
    uint64_t link;            /* joins an enqueue to its command, over all processes; or 0 */

    const char *outcome; /* of a call "ok", "failed" or "unfinished"; work_outcome_word(); or "" */
    int32_t status;
    bool has_failed, has_duration;
    int64_t duration_ns; /* of a command, see struct work */

    const struct ocltrace_event *event; /* of a mark, of own time, or of a call that returned */
    const struct work *work;            /* of a command */
    struct details *details;            /* see timeline/details.h */
};

static inline bool slice_is_instant(const struct slice *slice)
{
    return slice->kind == SLICE_MARK ||
           (slice->kind == SLICE_CALL && slice->event && !slice->has_duration) ||
           (slice->work && slice->work->outcome != WORK_TIMED);
}

/* NULL unless it is a call that returned. */
static inline const struct ocltrace_call *slice_call(const struct slice *slice)
{
    return slice->kind == SLICE_CALL && slice->event ? &slice->event->call : NULL;
}

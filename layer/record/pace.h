/* When to read the cycle counter, which costs more than a *quick* call does: one that has nothing
 * to wait for. Its end is read only for a sample, and when the kernel has ticked, as it will have
 * during any call of a few milliseconds. In a *run* of them, of one function on one object with no
 * call of any thread between, the same goes for its start, and it takes the time of the call before
 * it. */
#pragma once

#include "common/api/api.h"
#include "os/jiffy.h"
#include "record/stream.h"

#define PACE_NEXT (UINT64_C(1) << 48)

/* A thread's. It starts as zeros. */
struct pace {
    uint64_t run;   /* what the next call must be to go on with the run */
    uint32_t jiffy; /* at the latest quick call that was measured */
    struct {
        int16_t unmeasured; /* calls to go before the next one that is */
        uint16_t trusted;   /* measured in a row without a slow one, until there are enough */
    } of[CALL_COUNT];
};

/* The only one that has made a call since it took this place, or NULL. */
extern INTERNAL const struct pace *_Atomic pace_soloist;

SPECIALISED uint64_t pace_run(const struct stream *stream, enum call_id id, uint64_t object)
{
    return object + id + stream->calls * PACE_NEXT;
}

/* Whether a quick call that starts now takes the stream's latest time. */
SPECIALISED bool pace_goes_on(const struct pace *pace, const struct stream *stream, enum call_id id,
                              uint64_t object)
{
    return pace->run == pace_run(stream, id, object) && pace->of[id].unmeasured > 1 &&
           *jiffy == pace->jiffy &&
           atomic_load_explicit(&pace_soloist, memory_order_relaxed) == pace;
}

uint64_t pace_measure(struct pace *pace, const struct stream *stream, enum call_id id,
                      uint64_t object, uint64_t start);

/* Returns `start` for a call that is not measured. */
SPECIALISED uint64_t pace_quick_end(struct pace *pace, const struct stream *stream, enum call_id id,
                                    uint64_t object, uint64_t start)
{
    uint64_t end = LIKELY(--pace->of[id].unmeasured > 0 && *jiffy == pace->jiffy)
                       ? start
                       : pace_measure(pace, stream, id, object, start);
    pace->run = pace_run(stream, id, object) + PACE_NEXT;
    return end;
}

/* The same for a call that went on with a run, as long as that needs no measuring. */
SPECIALISED bool pace_end_in_run(struct pace *pace, enum call_id id)
{
    if (UNLIKELY(*jiffy != pace->jiffy))
        return false;
    pace->of[id].unmeasured--;
    pace->run += PACE_NEXT;
    return true;
}

/* For a record that is not a call's, or a call that has none. Either may take the run's object out
 * of the stream's slots. */
static inline void pace_end_run(struct pace *pace)
{
    pace->run = 0;
}

/* After the times of any call have been read, so that no other thread's run can span them. */
SPECIALISED void pace_interrupt_others(const struct pace *pace)
{
    const struct pace *soloist = atomic_load_explicit(&pace_soloist, memory_order_relaxed);
    if (UNLIKELY(soloist != pace) && soloist)
        pace_soloist = NULL;
}

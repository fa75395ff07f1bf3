#include "record/pace.h"

enum {
    TRUSTED_AFTER = 256, /* calls */
    MEASURE_EVERY = 127,
    SLOW_CYCLES = 2000,
    LONG_RUN_CYCLES = 20000,
};

const struct pace *_Atomic pace_soloist;

uint64_t pace_measure(struct pace *pace, const struct stream *stream, enum call_id id,
                      uint64_t object, uint64_t start)
{
    bool has_start = start != stream->last_ticks;
    /* Seldom enough for threads not to fight over it, and before the time that a run could take. */
    if (has_start && pace->jiffy != *jiffy && pace_soloist != pace)
        pace_soloist = pace;
    pace->jiffy = *jiffy;
    uint64_t end = clock_cycles();
    if (!has_start && end - start < LONG_RUN_CYCLES)
        return start; /* the tick fell into it by chance */

    bool is_late =
        pace->run == pace_run(stream, id, object) && start - stream->last_ticks > LONG_RUN_CYCLES;
    if (end - start > SLOW_CYCLES || is_late)
        pace->of[id].trusted = 0;
    else if (pace->of[id].trusted < TRUSTED_AFTER)
        pace->of[id].trusted++;
    pace->of[id].unmeasured =
        pace->of[id].trusted == TRUSTED_AFTER && jiffy_is_found() ? MEASURE_EVERY : 0;
    return end > start ? end : start + 1; /* 0 stands for a duration that is not known */
}

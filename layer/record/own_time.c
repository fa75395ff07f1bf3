#include "record/own_time.h"

#include "record/process.h"

enum { LEAST_NS = 2000 };

void own_time_write(struct thread *thread, uint64_t start, uint64_t end, uint64_t now)
{
    double tick_ns = (double)*shared_word(&process_state()->tick_ns) /
                     (double)((uint64_t)1 << FORMAT_TICK_SHIFT);
    if (end < start || (double)(end - start) * tick_ns < LEAST_NS)
        return;
    uint8_t *at = stream_begin(&thread->stream, RECORD_OWN_TIME, now, (size_t)2 * VARINT_MAX_SIZE);
    if (at)
        stream_commit(&thread->stream,
                      stream_put_number(stream_put_number(at, now - end), end - start));
}

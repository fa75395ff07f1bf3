#include "common/format/record.h"

bool record_read_times(struct cursor body, uint64_t *queued, struct ocltrace_times *times)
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

bool record_read_repeats(struct cursor body, struct record_repeats *repeats)
{
    repeats->kind = cursor_varint(&body);
    repeats->count = cursor_varint(&body);
    repeats->span = cursor_varint(&body);
    repeats->total = cursor_varint(&body);
    repeats->longest = cursor_varint(&body);
    return !body.broken && repeats->kind <= RECORD_KIND_MASK;
}

bool record_read_own_time(struct cursor body, uint64_t ticks, uint64_t *start, uint64_t *end)
{
    *end = ticks - cursor_varint(&body);
    *start = *end - cursor_varint(&body);
    return !body.broken;
}

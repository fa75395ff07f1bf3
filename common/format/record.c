#include "common/format/record.h"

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

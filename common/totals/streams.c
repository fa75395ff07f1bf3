#include "common/totals/streams.h"

#include "common/containers/heap.h"
#include "common/totals/bytes.h"

#include <sys/param.h>

/* Whole records of one chunk. */
struct run {
    struct run *next;
    uint64_t pass, base_ticks;
    bool starts_chunk;
    size_t size;
    uint8_t bytes[];
};

void streams_init(struct streams *streams, struct ocltrace_function *const *functions)
{
    *streams =
        (struct streams){.by_number = TABLE_OF(struct stream, number), .functions = functions};
    for (size_t i = 0; i < FACTS_STREAMS; i++)
        streams->facts[i].is_facts = true;
}

static void free_runs(struct stream *stream)
{
    for (struct run *run = stream->oldest, *next; run; run = next) {
        next = run->next;
        free(run);
    }
}

static void free_stream(void *stream)
{
    free_runs(stream);
    free(stream);
}

void streams_clear(struct streams *streams)
{
    for (size_t i = 0; i < FACTS_STREAMS; i++)
        free_runs(&streams->facts[i]);
    table_clear(&streams->by_number, free_stream);
    array_clear(&streams->waiting);
}

/* Between two chunks, a stream holds nothing but its attempts. */
static void drop_if_done(struct streams *streams, struct stream *stream)
{
    if (stream->is_closed && !stream->oldest && !stream->attempts.count)
        free(table_take(&streams->by_number, &stream->number));
}

static void enter_run(struct stream *stream)
{
    const struct run *run = stream->oldest;
    stream->rest = (struct cursor){run->bytes, run->bytes + run->size, false};
    if (!run->starts_chunk)
        return;
    stream->ticks = run->base_ticks;
    stream->queued = 0;
    stream->is_abandoned = false;
    memset(stream->slots, 0, sizeof stream->slots);
    memset(stream->recent, 0, sizeof stream->recent);
}

static void append_run(struct streams *streams, struct stream *stream,
                       const struct chunk_header *header, const void *bytes, size_t size)
{
    struct run *run = heap_resize(NULL, sizeof *run + size);
    *run = (struct run){NULL, streams->pass, header->base_ticks,
                        !stream->has_chunk || stream->sequence != header->sequence, size};
    memcpy(run->bytes, bytes, size);
    streams->held_bytes += sizeof *run + size;
    stream->has_chunk = true;
    stream->sequence = header->sequence;
    if (stream->oldest) {
        stream->newest = stream->newest->next = run;
        return;
    }
    stream->oldest = stream->newest = run;
    stream->head = 0;
    enter_run(stream);
    if (!stream->is_facts)
        ARRAY_ADD(&streams->waiting, struct stream *) = stream;
}

void streams_add(struct streams *streams, const struct chunk_header *header, const void *bytes,
                 size_t size)
{
    uint64_t number = header->stream;
    if (header->kind == CHUNK_FACTS) {
        if (size)
            append_run(streams, &streams->facts[number % FACTS_STREAMS], header, bytes, size);
        return;
    }
    struct stream *stream = table_find(&streams->by_number, &number);
    if (!stream && !size)
        return;
    if (!stream) {
        stream = HEAP_NEW(struct stream);
        stream->number = number;
        table_add(&streams->by_number, stream);
    }
    if (size)
        append_run(streams, stream, header, bytes, size);
    if (stream->sequence == header->sequence) {
        stream->is_closed = header->closed;
        drop_if_done(streams, stream);
    }
}

/* Later records of the chunk may lean on this one, so they go unread too. */
static void abandon_chunk(struct streams *streams, struct stream *stream)
{
    streams->unread_records++;
    stream->is_abandoned = true;
}

/* Returns false if the stream has no more runs. */
static bool leave_run(struct streams *streams, struct stream *stream)
{
    struct run *run = stream->oldest;
    streams->old_runs -= !stream->is_facts && run->pass != streams->pass;
    streams->held_bytes -= sizeof *run + run->size;
    stream->oldest = run->next;
    free(run);
    if (stream->oldest)
        enter_run(stream);
    return stream->oldest != NULL;
}

static inline bool read_record(const struct streams *streams, struct stream *stream)
{
    uint32_t length;
    stream->head = record_read_head(&stream->rest, &length);
    struct cursor body = cursor_take(&stream->rest, length);
    uint64_t ticks = stream->ticks += cursor_varint(&body);
    const struct ocltrace_function *function = streams->functions[stream->head & RECORD_KIND_MASK];
    if ((stream->head & RECORD_KIND_MASK) >= RECORD_FIRST_CALL)
        stream->duration = cursor_varint(&body);
    if (function && record_sorts_by_start(function))
        ticks -= stream->duration;
    stream->order = (int64_t)(ticks - streams->origin_ticks);
    stream->body = body;
    return !body.broken && !stream->rest.broken && (stream->head & RECORD_KIND_MASK);
}

static inline bool advance(struct streams *streams, struct stream *stream)
{
    for (;;) {
        if (stream->is_abandoned || !cursor_left(&stream->rest)) {
            if (!leave_run(streams, stream))
                return false;
        } else if (read_record(streams, stream)) {
            return true;
        } else {
            abandon_chunk(streams, stream);
        }
    }
}

void streams_read_facts(struct streams *streams, streams_taker *take, void *context)
{
    for (struct stream *facts = streams->facts; facts < streams->facts + FACTS_STREAMS; facts++)
        while (facts->oldest && advance(streams, facts))
            if (!take(context, facts))
                abandon_chunk(streams, facts);
}

static inline bool is_before(const struct stream *a, const struct stream *b)
{
    return a->order != b->order ? a->order < b->order : a->number < b->number;
}

static inline void sift_down(struct array *waiting, size_t parent)
{
    struct stream **heap = waiting->items;
    for (size_t child; (child = 2 * parent + 1) < waiting->count; parent = child) {
        child += child + 1 < waiting->count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], heap[parent]))
            return;
        struct stream *earlier = heap[child];
        heap[child] = heap[parent];
        heap[parent] = earlier;
    }
}

static void stop_waiting(struct streams *streams, size_t index)
{
    struct stream **heap = streams->waiting.items, *stream = heap[index];
    heap[index] = heap[--streams->waiting.count];
    drop_if_done(streams, stream);
}

void streams_count_repeats(const struct streams *streams, struct stream *stream,
                           struct durations *sums)
{
    int64_t until = INT64_MAX;
    for (size_t child = 1; child < MIN(streams->waiting.count, 3); child++)
        until = MIN(until, ARRAY_AT(&streams->waiting, struct stream *, child)->order);
    const unsigned mask = RECORD_KIND_MASK | RECORD_DEFINES, kind = stream->head & mask;
    const uint8_t *at = stream->rest.at, *end = stream->rest.end, *call = stream->body.at;
    const size_t size = cursor_left(&stream->body);
    uint64_t since_origin = stream->ticks - streams->origin_ticks;
    durations_add(sums, stream->duration);
    while (end - at >= RECORD_HEAD_SIZE + RECORD_LONG) {
        unsigned head = at[0] | (unsigned)at[1] << 8, length = head >> RECORD_LENGTH_SHIFT;
        struct cursor body = {at + RECORD_HEAD_SIZE, at + RECORD_HEAD_SIZE + length, false};
        uint64_t next = since_origin + cursor_varint(&body), duration = cursor_varint(&body);
        if ((head & mask) != kind || length == RECORD_LONG || (int64_t)next >= until ||
            cursor_left(&body) != size || !bytes_are_same(body.at, call, size))
            break;
        at = body.end;
        since_origin = next;
        durations_add(sums, duration);
    }
    stream->rest.at = at;
    stream->ticks = streams->origin_ticks + since_origin;
    stream->order = (int64_t)since_origin;
}

/* A call can be handed in one pass before the note of its function. */
static inline bool is_premature(const struct streams *streams, const struct stream *stream)
{
    unsigned kind = stream->head & RECORD_KIND_MASK;
    return !streams->functions[kind] && kind >= RECORD_FIRST_CALL &&
           stream->oldest->pass == streams->pass;
}

void streams_read_calls(struct streams *streams, bool takes_all, size_t leaves, streams_taker *take,
                        void *context)
{
    struct array *waiting = &streams->waiting;
    for (size_t i = waiting->count; i-- > 0;) {
        struct stream *stream = ARRAY_AT(waiting, struct stream *, i);
        if (!stream->head && !advance(streams, stream))
            stop_waiting(streams, i);
    }
    for (size_t i = waiting->count / 2; i-- > 0;)
        sift_down(waiting, i);
    while (waiting->count && streams->held_bytes > leaves && (takes_all || streams->old_runs)) {
        struct stream *stream = ARRAY_AT(waiting, struct stream *, 0);
        if (!takes_all && is_premature(streams, stream))
            break;
        if (!take(context, stream))
            abandon_chunk(streams, stream);
        if (!advance(streams, stream))
            stop_waiting(streams, 0);
        sift_down(waiting, 0);
    }
    streams->pass++;
    streams->old_runs = 0;
    for (size_t i = 0; i < waiting->count; i++)
        for (const struct run *run = ARRAY_AT(waiting, struct stream *, i)->oldest; run;
             run = run->next)
            streams->old_runs++;
}

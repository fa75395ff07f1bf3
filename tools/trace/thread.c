#include "trace/thread.h"

#include "common/format/argument_record.h"
#include "trace/note.h"

#include <string.h>

enum { LONG_SERIES = 16 }; /* of skipped calls, after which looking for like ones pays */

struct thread *thread_new(struct stream *stream, size_t window_size, struct reading *reading)
{
    struct thread *thread = g_new0(struct thread, 1);
    thread->public.number = (unsigned)stream->number;
    thread->stream = stream;
    window_init(&thread->window, window_size, reading->spill);
    return thread;
}

void thread_free(struct thread *thread)
{
    window_release(&thread->window);
    entered_clear(&thread->entered);
    g_free(thread->slots);
    g_free(thread);
}

/* From the status of a clSetKernelArg that fills no slot. */
static inline bool sets_scalar(struct cursor body, const struct reading *reading)
{
    cursor_take(&body, 2); /* the status and the kernel's slot */
    cursor_varint(&body);  /* the index */
    return cursor_varint(&body) != reading->facts->process->public.pointer_bytes && !body.broken;
}

/* How many records from `at` on are of that head, and have zeros for time, duration and status.
 * With a known length, no step has to wait for a load. */
static inline size_t count_alike(const uint8_t *at, const uint8_t *end, uint16_t head)
{
    const struct argument_record quick = {.head = head};
    size_t size = RECORD_HEAD_SIZE + (size_t)(head >> RECORD_LENGTH_SHIFT), count = 0;
    for (; (size_t)(end - at) >= size; at += size, count++)
        if (memcmp(at, &quick, offsetof(struct argument_record, kernel)) != 0)
            break;
    return count;
}

/* The loop that most calls of a large trace pass through. It takes short, successful records that
 * fill no slot, and leaves all else to the general path. */
static inline void skip_calls(struct thread *thread, struct reading *reading)
{
    struct window *window = &thread->window;
    const uint8_t *at = window->at, *end = window->end;
    uint64_t ticks = window->ticks, last_in_call = thread->last_in_call, count = 0;
    while (end - at >= RECORD_HEAD_SIZE + RECORD_LONG) {
        uint16_t head;
        memcpy(&head, at, sizeof head);
        unsigned length = head >> RECORD_LENGTH_SHIFT, kind = head & RECORD_KIND_MASK;
        unsigned form = head & (RECORD_KIND_MASK | RECORD_DEFINES);
        bool is_skippable = reading->skippable[form];
        bool may_set_scalar = form == reading->scalar_kind && form >= RECORD_FIRST_CALL;
        if (!(is_skippable || may_set_scalar) || length == RECORD_LONG)
            break;
        struct cursor body = {at + RECORD_HEAD_SIZE, at + RECORD_HEAD_SIZE + length, false};
        uint64_t delta = cursor_varint(&body), duration = cursor_varint(&body);
        if (body.at == body.end || *body.at != 0 || (!is_skippable && !sets_scalar(body, reading)))
            break;
        at = body.end;
        ticks += delta;
        last_in_call = format_in_call(kind, ticks - duration);
        durations_add(&reading->tallies[kind], duration);
        if (++count < LONG_SERIES || !is_skippable || delta || duration)
            continue;
        size_t alike = count_alike(at, end, head);
        reading->tallies[kind].count += alike;
        reading->tallies[kind].unmeasured += alike;
        at += alike * (RECORD_HEAD_SIZE + length);
        count += alike;
    }
    if (!count)
        return;
    window->at = at;
    window->ticks = ticks;
    thread->last_in_call = last_in_call;
    thread->public.calls += count;
    thread->calls_passed += count;
}

static void enter_chunk(struct thread *thread, const struct chunk *chunk)
{
    window_enter(&thread->window, chunk);
    thread->has_chunk = true;
    thread->queued = 0;
    g_clear_pointer(&thread->slots, g_free);
    if (chunk->header.calls_before > thread->calls_passed) {
        thread->missing_calls = chunk->header.calls_before - thread->calls_passed;
        thread->public.in_callback = 0;
    }
    thread->calls_passed = chunk->header.calls_before;
}

/* Finds more to read: what a live chunk has gained, or else the next chunk. */
G_GNUC_NO_INLINE static bool find_more(struct thread *thread, const struct reading *reading)
{
    GTree *chunks = thread->stream->chunks;
    struct chunk *current = &thread->window.chunk;
    const struct chunk *latest =
        thread->has_chunk ? g_tree_lookup(chunks, &current->header.sequence) : NULL;
    bool has_grown = latest && latest->header.committed > current->header.committed;
    if (latest && latest->offset != current->offset)
        thread->window.is_abandoned = false; /* its writer has moved it */
    if (latest)
        *current = *latest;
    if (!has_grown) {
        GTreeNode *next = thread->has_chunk ? g_tree_upper_bound(chunks, &current->header.sequence)
                          : reading->starts_at_end ? g_tree_node_last(chunks)
                                                   : g_tree_node_first(chunks);
        if (!next)
            return false;
        enter_chunk(thread, g_tree_node_value(next));
    }
    if (!thread->slots)
        thread->slots = g_new0(uint64_t, HANDLE_SLOTS);
    thread->public.tid = current->header.tid;
    memcpy(thread->public.name, current->header.thread_name, sizeof current->header.thread_name);
    return true;
}

G_GNUC_NO_INLINE static void finish_thread(struct thread *thread, const struct reading *reading)
{
    const struct process *process = reading->facts->process;
    const struct chunk *chunk = &thread->window.chunk;
    uint64_t ticks = thread->window.ticks;
    window_release(&thread->window);
    if (chunk->header.closed && !thread->window.is_abandoned)
        g_clear_pointer(&thread->slots, g_free);
    if (chunk->header.closed && !chunk->header.in_call)
        entered_clear(&thread->entered);
    if (thread->public.calls)
        thread->public.last_ns = MAX(thread->public.last_ns, process_time_ns(process, ticks));
    if ((chunk->header.closed && !source_has_checksums(process->source)) ||
        chunk->header.in_call == thread->last_in_call)
        return;
    /* The header has only the low bits of the start, which is near the last record's time. */
    int64_t since = (int64_t)(chunk->header.in_call - format_in_call(0, ticks)) >> RECORD_KIND_BITS;
    thread->public.in_call = reading->facts->functions[chunk->header.in_call & RECORD_KIND_MASK];
    thread->public.in_call_since_ns = process_time_ns(process, ticks + (uint64_t)since);
    thread->public.unfinished =
        entered_decode(&thread->entered, thread->public.in_call, thread->calls_passed);
}

/* Takes a record that says where the thread is, and is no event. */
G_GNUC_NO_INLINE static void take_whereabouts(struct thread *thread, const struct reading *reading)
{
    struct record *record = &thread->record;
    if (record->kind == RECORD_ENTERED) {
        entered_keep(&thread->entered, record->body, thread->calls_passed);
    } else if (record->kind == RECORD_CALLBACK) {
        thread->public.in_callback = cursor_varint(&record->body);
        thread->public.in_callback_since_ns =
            process_time_ns(reading->facts->process, record->ticks);
        entered_interrupt(&thread->entered, thread->public.in_callback, thread->calls_passed);
    }
}

__attribute__((always_inline)) static inline bool
read_call(struct thread *thread, struct reading *reading, int64_t end_ns, uint64_t *duration)
{
    struct record *record = &thread->record;
    struct ocltrace_call *call = &reading->event.call;
    struct cursor body = {record->body.at, record->body.end, false};
    *duration = cursor_varint(&body);
    if (!call_decode(reading->facts->functions[record->kind], body, thread->slots, &reading->space,
                     call)) {
        window_reject(&thread->window, record, "a call is malformed");
        return false;
    }
    uint64_t start = record->ticks - *duration;
    call->end_ns = end_ns;
    call->start_ns = end_ns;
    if (*duration)
        call->start_ns = durations_measured_start(process_time_ns(reading->facts->process, start),
                                                  end_ns, thread->public.last_ns);

    if (thread->public.calls++ == 0)
        thread->public.first_ns = call->start_ns;
    thread->public.last_ns = end_ns;
    thread->calls_passed++;
    thread->last_in_call = format_in_call(record->kind, start);
    return true;
}

/* Returns true if it has dealt with the call, as it does unless that failed. */
G_GNUC_NO_INLINE static bool tally_unwanted(struct thread *thread, struct reading *reading,
                                            const struct ocltrace_function *function)
{
    struct record *record = &thread->record;
    struct cursor body = record->body;
    uint64_t duration = cursor_varint(&body);
    if (call_peek_failed(function, body, thread->slots))
        return false;
    if (window_take(&thread->window, record) &&
        read_call(thread, reading, process_time_ns(reading->facts->process, record->ticks),
                  &duration))
        durations_add(&reading->tallies[record->kind], duration);
    return true;
}

/* Returns whether the record that was peeked at is an event. If not, it has been dealt with. */
static inline bool consider_record(struct thread *thread, struct reading *reading)
{
    struct record *record = &thread->record;
    const struct ocltrace_function *function = reading->facts->functions[record->kind];
    uint64_t ticks = record->ticks;
    if (function) {
        if (!reading->wanted[record->kind] && tally_unwanted(thread, reading, function))
            return false;
        if (reading->sorts_by_start[record->kind])
            ticks -= cursor_varint(&(struct cursor){record->body.at, record->body.end, false});
    } else if (record->kind >= RECORD_FIRST_CALL && reading->facts->process->source->is_cut) {
        thread->window.is_abandoned = true; /* its description lay beyond the cut */
        return false;
    } else if (record->kind >= RECORD_FIRST_CALL) {
        window_reject(&thread->window, record, "a call's function is not described");
        return false;
    } else if (record->kind != RECORD_NOTE && record->kind != RECORD_TIMES &&
               record->kind != RECORD_REPEATS && record->kind != RECORD_OWN_TIME &&
               record->kind != RECORD_DATA) {
        if (window_take(&thread->window, record))
            take_whereabouts(thread, reading);
        return false;
    }
    thread->order = (int64_t)(ticks - reading->facts->process->state.origin_ticks);
    return true;
}

static void find_start(struct stream *stream, const struct chunk *chunk, struct reading *reading)
{
    struct window window;
    struct record record;
    window_init(&window, WINDOW_SMALLEST, reading->spill);
    window_enter(&window, chunk);
    stream->start_sequence = chunk->header.sequence;
    stream->knows_start = window_peek(&window, &record);
    if (stream->knows_start) {
        uint64_t origin = reading->facts->process->state.origin_ticks;
        uint64_t duration = record.kind >= RECORD_FIRST_CALL ? cursor_varint(&record.body) : 0;
        stream->start_order = (int64_t)(record.ticks - duration - origin);
        if (chunk->header.calls_before) /* a gap comes first */
            stream->start_order =
                MIN(stream->start_order, (int64_t)(chunk->header.base_ticks - origin));
    }
    window_release(&window);
}

bool thread_doze(struct thread *thread, struct reading *reading)
{
    struct stream *stream = thread->stream;
    GTreeNode *first = g_tree_node_first(stream->chunks);
    if (!first || thread->has_chunk || reading->starts_at_end)
        return false;
    const struct chunk *chunk = g_tree_node_value(first);
    if (!stream->knows_start || stream->start_sequence != chunk->header.sequence)
        find_start(stream, chunk, reading);
    thread->order = stream->start_order;
    return thread->is_dormant = stream->knows_start;
}

bool thread_advance(struct thread *thread, struct reading *reading)
{
    thread->public.in_call = NULL;
    thread->public.unfinished = NULL;
    thread->is_dormant = false;
    while (!thread->missing_calls) {
        if (reading->skips_any && thread->public.calls && !thread->window.is_abandoned)
            skip_calls(thread, reading);
        if (window_peek(&thread->window, &thread->record)) {
            if (consider_record(thread, reading))
                return true;
        } else if (!find_more(thread, reading)) {
            finish_thread(thread, reading);
            return false;
        }
    }
    thread->order = (int64_t)(thread->window.ticks - reading->facts->process->state.origin_ticks);
    return true;
}

static bool read_times(struct thread *thread, struct ocltrace_times *times)
{
    struct cursor body = {thread->record.body.at, thread->record.body.end, false};
    if (record_read_times(body, &thread->queued, times))
        return true;
    window_reject(&thread->window, &thread->record, "a command's times are malformed");
    return false;
}

G_GNUC_NO_INLINE static bool read_repeats(struct thread *thread, struct reading *reading)
{
    const struct process *process = reading->facts->process;
    struct record_repeats repeats;
    if (!record_read_repeats(thread->record.body, &repeats) ||
        !reading->facts->functions[repeats.kind]) {
        window_reject(&thread->window, &thread->record, "a loop's repeats are malformed");
        return false;
    }
    struct durations *tally = &reading->tallies[repeats.kind];
    tally->count += repeats.count;
    tally->measured_total += repeats.total;
    tally->longest = MAX(tally->longest, repeats.longest);
    thread->public.calls += repeats.count;
    thread->calls_passed += repeats.count;
    reading->event.repeats = (struct ocltrace_repeats){
        reading->facts->functions[repeats.kind],
        MIN(process_time_ns(process, thread->record.ticks - repeats.span), reading->event.time_ns),
        {repeats.count, ocltrace_duration_ns(&process->public, repeats.total),
         ocltrace_duration_ns(&process->public, repeats.longest)}};
    return true;
}

G_GNUC_NO_INLINE static bool read_own_time(struct thread *thread, struct reading *reading)
{
    const struct process *process = reading->facts->process;
    uint64_t start, end;
    if (!record_read_own_time(thread->record.body, thread->record.ticks, &start, &end)) {
        window_reject(&thread->window, &thread->record, "a stretch of own time is malformed");
        return false;
    }
    int64_t end_ns = MIN(process_time_ns(process, end), reading->event.time_ns);
    reading->event.own_time =
        (struct ocltrace_own_time){MIN(process_time_ns(process, start), end_ns), end_ns};
    return reading->wants_own_time;
}

G_GNUC_NO_INLINE static bool read_note(struct thread *thread, struct reading *reading)
{
    g_free(reading->note);
    reading->note = note_decode(&thread->window, &thread->record, reading->event.time_ns);
    if (reading->note)
        reading->event.note = *reading->note;
    return reading->note != NULL;
}

bool thread_deliver(struct thread *thread, struct reading *reading)
{
    struct ocltrace_event *event = &reading->event;
    struct record *record = &thread->record;
    bool is_gap = thread->missing_calls != 0;
    if (thread->is_dormant)
        return false;
    if (!is_gap && !window_take(&thread->window, record))
        return false;
    event->thread = &thread->public;
    event->time_ns = process_time_ns(reading->facts->process, thread->window.ticks);
    if (is_gap) {
        event->kind = OCLTRACE_GAP;
        event->missing_calls = thread->missing_calls;
        thread->missing_calls = 0;
        return true;
    }
    if (record->kind >= RECORD_FIRST_CALL) {
        event->kind = OCLTRACE_CALL;
        return read_call(thread, reading, event->time_ns, &reading->call_ticks);
    }
    if (record->kind == RECORD_TIMES) {
        event->kind = OCLTRACE_TIMES;
        return read_times(thread, &event->times);
    }
    if (record->kind == RECORD_OWN_TIME) {
        event->kind = OCLTRACE_OWN_TIME;
        return read_own_time(thread, reading);
    }
    if (record->kind == RECORD_REPEATS) {
        event->kind = OCLTRACE_REPEATS;
        return read_repeats(thread, reading);
    }
    event->kind = OCLTRACE_NOTE;
    return (record->kind == RECORD_NOTE || reading->wants_data) && read_note(thread, reading);
}

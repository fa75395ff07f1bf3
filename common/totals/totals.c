#include "common/totals/totals.h"

#include "common/format/durations.h"

#include "common/containers/heap.h"
#include "common/format/call.h"
#include "common/format/note.h"
#include "common/model/enqueues.h"
#include "common/model/flight.h"
#include "common/model/phases.h"
#include "common/totals/builds.h"
#include "common/totals/bytes.h"
#include "common/totals/notebook.h"
#include "common/totals/outline.h"
#include "common/totals/repeated_arguments.h"
#include "common/totals/squeeze.h"
#include "common/totals/streams.h"

#include <sys/param.h>

enum { MOST_EARLY_TIMES = 4096 };

struct totals {
    struct streams streams;
    struct notebook notebook;
    struct builds *builds;
    struct digest digest;
    struct durations
        calls[OCLTRACE_MAX_FUNCTIONS]; /* in ticks, whose length is better known at the end */
    uint64_t errors[OCLTRACE_MAX_FUNCTIONS];
    struct call_space space;
    struct meter_limits limits;
    bool has_changed;
    uint64_t calls_at_listing; /* of leaks */

    /* The tick's length is refined as the run goes on, and time must not jump when it is. */
    uint64_t tick_ns, anchor_ticks;
    int64_t anchor_ns;
    int64_t latest_order;

    /* From the first call on. */
    struct ocltrace_process process; /* only its origins */
    struct meter *meter;
    struct objects *objects;
    struct enqueues *enqueues;
    struct flight *flight;
    struct outline *outline;
    struct repeated_arguments arguments;
    struct table early_times; /* of events whose enqueue a slow thread has yet to record */
    uint64_t epoch;           /* rises when a handle may have changed its meaning */
};

/* The totals are stored again and again, so they stay smaller than a reader's figures. */
static struct meter_limits limits_for(uint64_t max_size)
{
    enum {
        SIZE_FOR_A_ROW = 4096,
        FEWEST_ROWS = 128,
        MOST_ROWS = 1 << 15,
        MOST_SIZES = 1024,
        MOST_PROGRAMS = 4096
    };
    size_t rows =
        max_size ? (size_t)MIN(MAX(max_size / SIZE_FOR_A_ROW, FEWEST_ROWS), MOST_ROWS) : MOST_ROWS;
    return (struct meter_limits){MIN(rows / 4, MOST_SIZES), MIN(rows, MOST_PROGRAMS), .rows = rows};
}

struct totals *totals_new(uint64_t max_size)
{
    struct totals *totals = HEAP_NEW(struct totals);
    notebook_init(&totals->notebook);
    streams_init(&totals->streams, totals->notebook.functions);
    totals->early_times = TABLE_OF(struct ocltrace_event, times.command);
    totals->latest_order = INT64_MIN;
    totals->epoch = 1;
    totals->limits = limits_for(max_size);
    totals->builds = builds_new(&totals->digest, totals->limits.programs);
    return totals;
}

void totals_free(struct totals *totals)
{
    if (totals->objects) {
        flight_free(totals->flight);
        objects_free(totals->objects);
        outline_free(totals->outline);
        enqueues_free(totals->enqueues);
    }
    if (totals->meter)
        meter_free(totals->meter);
    table_clear(&totals->early_times, free);
    call_space_clear(&totals->space);
    streams_clear(&totals->streams);
    notebook_clear(&totals->notebook);
    builds_free(totals->builds);
    free(totals);
}

/* At once, since squeezing may come before the next settling. */
static void learn_functions(struct totals *totals, struct cursor facts)
{
    while (cursor_left(&facts)) {
        uint32_t length;
        unsigned head = record_read_head(&facts, &length);
        struct cursor body = cursor_take(&facts, length);
        cursor_varint(&body);
        bool is_function =
            (head & RECORD_KIND_MASK) == RECORD_NOTE && note_is_named(body, "function");
        struct ocltrace_note *note = is_function ? note_parse(body, 0) : NULL;
        if (note)
            notebook_add(&totals->notebook, note);
    }
}

void totals_add(struct totals *totals, const struct chunk_header *header, const void *bytes,
                size_t size)
{
    if (header->kind != CHUNK_FACTS && header->kind != CHUNK_CALLS)
        return;
    if (header->kind == CHUNK_CALLS)
        totals->digest.run.threads = MAX(totals->digest.run.threads, header->stream);
    else
        learn_functions(totals, bytes_cursor(bytes, size));
    streams_add(&totals->streams, header, bytes, size);
}

static int64_t time_ns(const struct totals *totals, uint64_t ticks)
{
    int64_t ns = totals->anchor_ns +
                 record_span_ns((int64_t)(ticks - totals->anchor_ticks), totals->tick_ns);
    return MIN(MAX(ns, -RECORD_LONGEST_NS), RECORD_LONGEST_NS);
}

static uint64_t span_ns(const struct totals *totals, uint64_t ticks)
{
    return (uint64_t)record_span_ns((int64_t)MIN(ticks, (uint64_t)INT64_MAX), totals->tick_ns);
}

static void object_created(struct object *object, const struct ocltrace_call *call, void *context)
{
    struct totals *totals = context;
    totals->arguments.epoch += object->type != OBJECT_EVENT;
    enqueues_created(totals->enqueues, object, call);
    outline_created(totals->outline, object, call);
}

static void object_released(struct object *object, const struct ocltrace_call *call, void *totals)
{
    (void)call;
    ((struct totals *)totals)->epoch++;
    ((struct totals *)totals)->arguments.epoch += object->type != OBJECT_EVENT;
    outline_released(((struct totals *)totals)->outline, object);
}

static void object_forgotten(struct object *object, void *context)
{
    struct totals *totals = context;
    enqueues_forget(totals->enqueues, object);
    outline_forget(totals->outline, object);
}

static void work_finished(void *context, const struct work *work)
{
    struct totals *totals = context;
    meter_add_work(totals->meter, work);
    outline_add_work(totals->outline, work);
}

static void begin_calls(struct totals *totals)
{
    struct objects_observer observer = {object_created, object_released, object_forgotten, totals};
    totals->objects = objects_create(notebook_for_objects(&totals->notebook), &observer);
    totals->arguments.pointer_bytes = totals->notebook.pointer_bytes;
    totals->enqueues = enqueues_new(totals->objects);
    totals->flight =
        flight_new(&totals->process, (struct flight_observer){NULL, work_finished, totals});
    totals->outline = outline_new(&totals->digest, totals->objects, &totals->notebook,
                                  totals->limits.sizes, &totals->arguments.epoch);
}

static bool take_fact(void *context, struct stream *facts)
{
    struct totals *totals = context;
    if ((facts->head & RECORD_KIND_MASK) != RECORD_NOTE)
        return true;
    struct ocltrace_note *note = note_parse(facts->body, time_ns(totals, facts->ticks));
    if (!note)
        return false;
    if (strcmp(note->name, "kernel") == 0)
        meter_name_kernel(totals->meter, ocltrace_number(note, "id"), ocltrace_text(note, "name"));
    builds_add(totals->builds, note, facts->body, totals->tick_ns, totals->meter);
    notebook_add(&totals->notebook, note);
    return true;
}

static void take_enqueue(struct totals *totals, const struct ocltrace_event *event)
{
    struct work work;
    enqueues_describe(totals->enqueues, event, &work);
    notebook_describe_work(&totals->notebook, &work);
    outline_add_enqueue(totals->outline, &work);
    flight_add(totals->flight, &work);
    struct ocltrace_event *times = table_take(&totals->early_times, &event->call.command);
    if (times)
        flight_end(totals->flight, times);
    free(times);
}

/* A slow release can be recorded after another thread has been given the same address. */
static bool is_overtaken(const struct totals *totals, const struct stream *stream,
                         const struct ocltrace_call *call)
{
    enum api_action action = call->function->action;
    if (stream->order >= totals->latest_order ||
        (action != ACTION_RELEASE && action != ACTION_FREE))
        return false;
    for (unsigned i = 0; i < call->function->param_count; i++) {
        const struct object *object = objects_look_up(totals->objects, call->args[i].number);
        if (object && object->creator && object->created_ns > call->start_ns)
            return true;
    }
    return false;
}

static inline bool is_recent_query(const struct totals *totals, const struct stream *stream)
{
    size_t size = cursor_left(&stream->body);
    unsigned kind = stream->head & (RECORD_KIND_MASK | RECORD_DEFINES);
    for (const struct recent_query *query = stream->recent;
         query < stream->recent + STREAM_RECENT_QUERIES; query++)
        if (query->kind == kind && query->size == size && query->epoch == totals->epoch &&
            bytes_are_same(query->bytes, stream->body.at, size))
            return true;
    return false;
}

static void remember_query(const struct totals *totals, struct stream *stream,
                           const struct ocltrace_function *function)
{
    size_t size = cursor_left(&stream->body);
    if (function->action != ACTION_QUERY || phases_of(function) != PHASE_HOST ||
        size > STREAM_LONGEST_QUERY)
        return;
    struct recent_query *query = &stream->recent[stream->next_recent++ % STREAM_RECENT_QUERIES];
    *query = (struct recent_query){totals->epoch, function->kind, .size = (unsigned)size};
    memcpy(query->bytes, stream->body.at, size);
}

static bool take_call(struct totals *totals, struct stream *stream, struct ocltrace_event *event)
{
    const struct ocltrace_function *function =
        totals->notebook.functions[stream->head & RECORD_KIND_MASK];
    struct ocltrace_call *call = &event->call;
    if (!function || !call_decode(function, stream->body, stream->slots, &totals->space, call))
        return false;
    event->kind = OCLTRACE_CALL;
    call->start_ns = call->end_ns = event->time_ns;
    if (stream->duration)
        call->start_ns = durations_measured_start(time_ns(totals, stream->ticks - stream->duration),
                                                  call->end_ns, 0);
    if (!totals->digest.landmarks.count || call->start_ns < totals->digest.run.first_ns)
        totals->digest.run.first_ns = call->start_ns;
    durations_add(&totals->calls[function->kind], stream->duration);
    totals->errors[function->kind] += call->failed;

    if (!is_overtaken(totals, stream, call))
        objects_update(totals->objects, event);
    meter_add_call(totals->meter, totals->objects, call);
    bool is_marked = outline_add_call(totals->outline, event, &stream->attempts);
    repeated_arguments_note(&totals->arguments, totals->objects, event, is_marked);
    if (stream->head & RECORD_DEFINES)
        totals->epoch++;
    else if (!is_marked)
        remember_query(totals, stream, function);
    if (!call->failed && work_is_enqueue(function))
        take_enqueue(totals, event);
    else if (!call->failed && function->action == ACTION_RECORD)
        enqueues_record(totals->enqueues, call, NULL);
    return true;
}

static bool take_times(struct totals *totals, struct stream *stream, struct ocltrace_event *event)
{
    struct table *early = &totals->early_times;
    event->kind = OCLTRACE_TIMES;
    if (!record_read_times(stream->body, &stream->queued, &event->times))
        return false;
    if (flight_end(totals->flight, event) || table_find(early, &event->times.command))
        return true;
    if (early->count == MOST_EARLY_TIMES)
        table_clear(early, free);
    event->thread = NULL;
    table_add(early, heap_copy(event, sizeof *event));
    return true;
}

static bool take_note(struct totals *totals, const struct stream *stream,
                      struct ocltrace_event *event)
{
    struct ocltrace_note *note = note_parse(stream->body, event->time_ns);
    if (!note)
        return false;
    event->kind = OCLTRACE_NOTE;
    event->note = *note;
    outline_add_note(totals->outline, event, stream->body);
    free(note);
    return true;
}

/* Records that were squeezed before they came here. */
static bool take_repeats(struct totals *totals, const struct stream *stream)
{
    struct record_repeats repeats;
    if (!record_read_repeats(stream->body, &repeats))
        return false;
    struct durations *sums = &totals->calls[repeats.kind];
    sums->count += repeats.count;
    sums->measured_total += repeats.total;
    sums->longest = MAX(sums->longest, repeats.longest);
    return true;
}

static bool take_own_time(struct totals *totals, const struct stream *stream)
{
    uint64_t start, end;
    if (!record_read_own_time(stream->body, stream->ticks, &start, &end))
        return false;
    int64_t end_ns = MIN(time_ns(totals, end), time_ns(totals, stream->ticks));
    meter_add_own_time(totals->meter, (struct span){time_ns(totals, start), end_ns});

    return true;
}

static bool decode_record(struct totals *totals, struct stream *stream)
{
    unsigned kind = stream->head & RECORD_KIND_MASK;
    struct ocltrace_thread thread = {.number = (unsigned)stream->number};
    struct ocltrace_event event;
    event.time_ns = time_ns(totals, stream->ticks);
    event.thread = &thread;
    totals->digest.run.last_ns = MAX(totals->digest.run.last_ns, event.time_ns);
    if (kind == RECORD_TIMES)
        return take_times(totals, stream, &event);
    if (kind == RECORD_OWN_TIME)
        return take_own_time(totals, stream);
    if (kind == RECORD_NOTE)
        return take_note(totals, stream, &event);
    if (kind == RECORD_REPEATS)
        return take_repeats(totals, stream);
    return kind < RECORD_FIRST_CALL || take_call(totals, stream, &event);
}

static bool take_record(void *context, struct stream *stream)
{
    struct totals *totals = context;
    bool is_sound = true;
    struct durations *sums = &totals->calls[stream->head & RECORD_KIND_MASK];
    bool is_counted = repeated_arguments_count(&totals->arguments, totals->objects, stream, sums);
    if (!is_counted && is_recent_query(totals, stream))
        streams_count_repeats(&totals->streams, stream, sums);
    else if (!is_counted)
        is_sound = decode_record(totals, stream);
    totals->latest_order = MAX(totals->latest_order, stream->order);
    return is_sound;
}

static uint64_t latest_ticks(const struct totals *totals)
{
    return totals->streams.origin_ticks + (uint64_t)MAX(totals->latest_order, 0);
}

static void follow_clock(struct totals *totals, const struct process_state *state)
{
    if (!totals->meter) {
        totals->anchor_ticks = totals->streams.origin_ticks = state->origin_ticks;
        totals->tick_ns = state->tick_ns;
        totals->process.origin_raw_ns = state->origin_raw_ns;
        totals->process.origin_realtime_ns = state->origin_realtime_ns;
        totals->meter = meter_new(time_ns(totals, state->load_ticks), totals->limits);
    } else if (totals->tick_ns != state->tick_ns) {
        totals->anchor_ns = time_ns(totals, latest_ticks(totals));
        totals->anchor_ticks = latest_ticks(totals);
        totals->tick_ns = state->tick_ns;
    }
}

static void settle(struct totals *totals, const struct process_state *state, bool is_last,
                   size_t leaves)
{
    struct streams *streams = &totals->streams;
    if (!streams->held_bytes && !is_last)
        return;
    totals->has_changed = true;
    follow_clock(totals, state);
    streams_read_facts(streams, take_fact, totals);
    if (!totals->objects && (streams->waiting.count || is_last))
        begin_calls(totals);
    streams_read_calls(streams, is_last, leaves, take_record, totals);
    totals->digest.run.is_whole = is_last;
    if (is_last) {
        flight_flush(totals->flight);
        outline_list_leaks(totals->outline);
    }
}

void totals_settle(struct totals *totals, const struct process_state *state, bool is_last)
{
    settle(totals, state, is_last, 0);
}

void totals_settle_part(struct totals *totals, const struct process_state *state, size_t leaves)
{
    settle(totals, state, false, leaves);
}

size_t totals_backlog(const struct totals *totals)
{
    return totals->streams.held_bytes;
}

bool totals_changed(const struct totals *totals)
{
    return totals->has_changed;
}

static void add_up_calls(struct totals *totals)
{
    struct digest_run *run = &totals->digest.run;
    run->calls = 0;
    run->unread_records = totals->streams.unread_records;
    run->last_ns = MAX(run->last_ns, time_ns(totals, latest_ticks(totals)));
    for (unsigned kind = 0; kind < OCLTRACE_MAX_FUNCTIONS; kind++) {
        const struct durations *sums = &totals->calls[kind];
        run->calls += sums->count;
        if (sums->count)
            *meter_function(totals->meter, kind) =
                (struct function_figures){kind,
                                          sums->count,
                                          totals->errors[kind],
                                          span_ns(totals, durations_total(sums)),
                                          span_ns(totals, sums->longest),
                                          sums->unmeasured};
    }
}

static void meter_in_flight(void *meter, const struct work *work)
{
    meter_add_work(meter, work);
}

/* A listing visits every live object, so a process that holds many gets one less often. */
static void list_leaks_if_due(struct totals *totals)
{
    enum { OBJECTS_A_CALL = 8 };
    const struct digest_run *run = &totals->digest.run;
    uint64_t live = 0;
    for (size_t type = 0; type < OBJECT_TYPE_COUNT; type++)
        live += objects_held(totals->objects)->counts[type];
    if (run->is_whole || run->calls - totals->calls_at_listing < live / OBJECTS_A_CALL)
        return;
    totals->calls_at_listing = run->calls;
    outline_list_leaks(totals->outline);
}

/* The commands in flight are counted as unfinished, on a meter that is then thrown away. */
void *totals_encode(struct totals *totals, size_t *size)
{
    struct array bytes = {0};
    struct meter *in_flight = totals->flight ? meter_new_beside(totals->meter) : NULL;
    if (in_flight) {
        flight_peek(totals->flight, meter_in_flight, in_flight);
        add_up_calls(totals);
        list_leaks_if_due(totals);
        const struct figures *figures = meter_figures(in_flight);
        totals->digest.figures = *meter_figures(totals->meter);
        totals->digest.figures.process.has_untimed_kernel |= figures->process.has_untimed_kernel;
        digest_encode(&totals->digest, &bytes);
        digest_encode_commands(figures, &bytes);
        meter_free(in_flight);
    } else {
        digest_encode(&totals->digest, &bytes);
    }
    totals->has_changed = false;
    *size = bytes.count;
    return bytes.items;
}

size_t totals_squeeze(struct totals *totals, void *bytes, size_t size)
{
    return squeeze(totals->notebook.functions, bytes, size, &totals->digest.run.folded_calls);
}

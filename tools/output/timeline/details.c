#include "output/timeline/details.h"

#include "output/decode/call_format.h"

enum { LONGEST_LIST = 256 };

/* clang-format off */
#define KEYS(X) \
    X(KEY_RESULT, "result")   X(KEY_ERROR, "error")         X(KEY_ALTERED, "altered") \
    X(KEY_OUTCOME, "outcome") X(KEY_GLOBAL, "global")       X(KEY_LOCAL, "local") \
    X(KEY_BYTES, "bytes")     X(KEY_DIRECTION, "direction") X(KEY_QUEUED, "queued_ns") \
    X(KEY_CALLS, "calls")     X(KEY_LAUNCHES, "launches")   X(KEY_PERIOD, "sampled_one_in") \
    X(KEY_CLOCK, "timed_by")  X(KEY_EXCESS, "event_excess_ns") X(KEY_DOUBT, "error_ns") \
    X(KEY_CODE, "code")       X(KEY_DURATION, "duration") \
    X(KEY_FUNCTION, "function") X(KEY_SPAN, "span_ns")
/* clang-format on */

enum key { KEYS(API_ENUMERATOR) KEY_COUNT };

struct details {
    struct pool *pool;
    struct labels *labels;
    struct call_format *format;
    bool json;
    const struct label *keys[KEY_COUNT];
    const struct label **param_keys[OCLTRACE_MAX_FUNCTIONS];
};

struct details *details_new(struct pool *pool, const struct walk *walk, struct labels *labels,
                            bool json)
{
    static const char *const words[KEY_COUNT] = {KEYS(API_WORD)};
    struct call_format *format = call_format_new(
        walk->process, walk->objects, (struct value_style){.json = json, .limit = LONGEST_LIST});
    struct details *details = POOL_NEW(pool, details, pool, labels, format, .json = json);
    POOL_KEEP(pool, format, call_format_free);
    for (size_t key = 0; key < KEY_COUNT; key++)
        details->keys[key] = labels_get(labels, words[key]);
    return details;
}

static const struct label **param_keys(struct details *details,
                                       const struct ocltrace_function *function)
{
    const struct label ***keys = &details->param_keys[function->kind];
    if (!*keys) {
        *keys = pool_keep(details->pool, g_new(void *, function->param_count + 1), g_free);
        for (unsigned i = 0; i < function->param_count; i++)
            (*keys)[i] = labels_get(details->labels, function->params[i].name);
        (*keys)[function->param_count] = details->keys[KEY_RESULT];
    }
    return *keys;
}

/* The inputs of a call that never returned, if the trace has them. */
static const struct ocltrace_call *unfinished_call(const struct slice *slice)
{
    return slice->event || slice->work ? NULL : slice->track->thread->unfinished;
}

void details_prepare(const struct slice *slice)
{
    const struct ocltrace_event *event = slice->event;
    if (event && event->kind == OCLTRACE_CALL)
        param_keys(slice->details, event->call.function);
    if (unfinished_call(slice))
        param_keys(slice->details, unfinished_call(slice)->function);
    for (size_t i = 0; event && event->kind == OCLTRACE_NOTE && i < event->note.field_count; i++)
        labels_get(slice->details->labels, event->note.fields[i].key);
}

const struct label *details_queued_key(const struct details *details)
{
    return details->keys[KEY_QUEUED];
}

static void close_value(struct details_writer *writer)
{
    if (writer->close)
        writer->close(writer);
    writer->count++;
}

static void put_number(struct details_writer *writer, enum key key, uint64_t number)
{
    writer->open(writer, writer->details->keys[key]);
    (writer->details->json ? line_json_number : line_unsigned)(writer->out, number);
    close_value(writer);
}

/* These two enclose text that needs no escapes. */
static void open_word(struct details_writer *writer, enum key key)
{
    writer->open(writer, writer->details->keys[key]);
    if (writer->details->json)
        line_char(writer->out, '"');
}

static void close_word(struct details_writer *writer)
{
    if (writer->details->json)
        line_char(writer->out, '"');
    close_value(writer);
}

static void put_word(struct details_writer *writer, enum key key, const char *word)
{
    open_word(writer, key);
    line_text(writer->out, word);
    close_word(writer);
}

static void put_error(struct details_writer *writer, int32_t status)
{
    open_word(writer, KEY_ERROR);
    call_format_status(writer->out, status);
    close_word(writer);
}

static void put_size(struct details_writer *writer, enum key key, const uint64_t *sizes,
                     unsigned dimensions)
{
    if (!dimensions || !sizes[0])
        return;
    open_word(writer, key);
    line_size(writer->out, sizes, dimensions);
    close_word(writer);
}

/* The result is the value after the last argument. */
static void write_values(struct details_writer *writer, const struct ocltrace_call *call,
                         unsigned count)
{
    const struct ocltrace_function *function = call->function;
    const struct label **keys = param_keys(writer->details, function);
    for (unsigned i = 0; i < count; i++) {
        if ((i < function->param_count ? function->params[i] : function->result).wire == WIRE_NONE)
            continue;
        writer->open(writer, keys[i]);
        call_format_value(writer->details->format, writer->out, call, i);
        close_value(writer);
    }
}

static void write_unfinished(struct details_writer *writer, const struct ocltrace_call *call)
{
    if (call)
        write_values(writer, call, call->function->param_count);
    put_word(writer, KEY_OUTCOME, "never returned");
}

static void write_call(struct details_writer *writer, const struct ocltrace_call *call)
{
    write_values(writer, call, call->function->param_count + 1);
    if (call->status)
        put_error(writer, call->status);
    if (call->start_ns == call->end_ns)
        put_word(writer, KEY_DURATION, "not measured");
    if (call->altered)
        put_word(writer, KEY_ALTERED, "by a setting");
}

static void write_timing(struct details_writer *writer, const struct work *work)
{
    put_number(writer, KEY_QUEUED, (uint64_t)(work->start_ns - work->queued_ns));
    put_word(writer, KEY_CLOCK, work_clock_word(work));
    if (work->timed_by == TIMED_BY_PADDED_EVENT) {
        put_number(writer, KEY_EXCESS, work->excess_ns);
        put_number(writer, KEY_DOUBT, work->doubt_ns);
    }
}

static void write_work(struct details_writer *writer, const struct work *work)
{
    put_size(writer, KEY_GLOBAL, work->size.global, work->size.dimensions);
    put_size(writer, KEY_LOCAL, work->size.local, work->size.dimensions);
    if (work->kind == WORK_TRANSFER) {
        put_word(writer, KEY_DIRECTION, work_direction_word(work->direction));
        put_number(writer, KEY_BYTES, work->bytes);
    } else if (work->kind == WORK_REPLAY) {
        uint64_t launches = 0;
        for (size_t i = 0; i < work_launch_count(work); i++)
            launches += work_launch(work, i).count;
        put_number(writer, KEY_LAUNCHES, launches);
    }
    if (work->kernel && work->kernel->has_namesake)
        put_word(writer, KEY_CODE, catalog_code_word(work->kernel->build));
    if (work->outcome == WORK_TIMED)
        write_timing(writer, work);
    else
        put_word(writer, KEY_OUTCOME, work_outcome_word(work->outcome));
    if (work->outcome == WORK_FAILED)
        put_error(writer, work->status);
    if (work->period > 1)
        put_number(writer, KEY_PERIOD, work->period);
}

static void write_note(struct details_writer *writer, const struct ocltrace_note *note)
{
    for (size_t i = 0; i < note->field_count; i++) {
        const struct ocltrace_field *field = &note->fields[i];
        writer->open(writer, labels_get(writer->details->labels, field->key));
        value_field(writer->out, field, writer->details->json);
        close_value(writer);
    }
}

static void write_repeats(struct details_writer *writer, const struct ocltrace_event *event)
{
    put_word(writer, KEY_FUNCTION, event->repeats.function->name);
    put_number(writer, KEY_CALLS, event->repeats.calls.count);
    put_number(writer, KEY_SPAN, (uint64_t)(event->time_ns - event->repeats.start_ns));
}

void details_write(const struct slice *slice, struct details_writer *writer)
{
    writer->details = slice->details;
    const struct ocltrace_event *event = slice->event;
    if (slice->work)
        write_work(writer, slice->work);
    else if (!event)
        write_unfinished(writer, unfinished_call(slice));
    else if (event->kind == OCLTRACE_CALL)
        write_call(writer, &event->call);
    else if (event->kind == OCLTRACE_NOTE)
        write_note(writer, &event->note);
    else if (event->kind == OCLTRACE_REPEATS)
        write_repeats(writer, event);
    else if (event->kind != OCLTRACE_OWN_TIME)
        put_number(writer, KEY_CALLS, event->missing_calls);
}

static void open_member(struct details_writer *writer, const struct label *key)
{
    char *text = line_extend(writer->out, key->json->len + 2);
    text[0] = writer->count ? ',' : '{';
    memcpy(text + 1, key->json->str, key->json->len);
    text[key->json->len + 1] = ':';
}

static void open_assignment(struct details_writer *writer, const struct label *key)
{
    if (writer->count)
        line_text(writer->out, ", ");
    line_bytes(writer->out, key->text->str, key->text->len);
    line_char(writer->out, '=');
}

void details_append(GString *out, const struct slice *slice)
{
    bool json = slice->details->json;
    struct details_writer writer = {.out = out, .open = json ? open_member : open_assignment};
    details_write(slice, &writer);
    if (json && !writer.count)
        line_char(out, '{');
    if (json)
        line_char(out, '}');
}

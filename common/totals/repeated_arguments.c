#include "common/totals/repeated_arguments.h"

#include "common/format/argument_record.h"

#include <string.h>

enum { ONE_BYTE = 0x80 };

/* The bytes of a successful clSetKernelArg whose numbers are all small, up to its value. */
enum { AT_STATUS, AT_KERNEL, AT_INDEX, AT_SIZE, AT_COUNT, AT_VALUE };

static size_t place_of(uint64_t kernel, uint64_t index)
{
    return (size_t)((kernel * 0x9e3779b97f4a7c15U >> 32) + index) % REPEATED_ARGUMENTS;
}

static uint64_t word_of(const uint8_t *bytes, size_t size)
{
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (size == sizeof wide)
        memcpy(&wide, bytes, sizeof wide);
    else if (size == sizeof narrow)
        memcpy(&narrow, bytes, sizeof narrow);
    return wide | narrow;
}

void repeated_arguments_note(struct repeated_arguments *arguments, struct objects *objects,
                             const struct ocltrace_event *event, bool is_notable)
{
    const struct ocltrace_call *call = &event->call;
    const struct ocltrace_function *function = call->function;
    if (function->api_class != CLASS_KERNEL || function->action != ACTION_OTHER ||
        function->param_count < 2)
        return;
    if (!arguments->kind && function->param_count == 4 &&
        strcmp(function->name, "clSetKernelArg") == 0)
        arguments->kind = function->kind;
    uint64_t kernel = call->args[0].number, index = call->args[1].number;
    struct repeated_argument *latest = &arguments->latest[place_of(kernel, index)];
    *latest = (struct repeated_argument){0};
    if (function->kind != arguments->kind || is_notable || index >= ONE_BYTE)
        return;
    const struct ocltrace_value *value = &call->args[3];
    if (!value->bytes || value->count > REPEATED_LONGEST)
        return;
    uint64_t word = word_of(value->bytes, value->count);
    *latest = (struct repeated_argument){kernel,
                                         arguments->epoch,
                                         event->thread->number,
                                         word,
                                         (uint8_t)index,
                                         (uint8_t)value->count,
                                         .is_plain = word && !objects_look_up(objects, word)};
}

/* `at` is a record from its status on. */
static inline bool changes_nothing(const struct repeated_arguments *arguments,
                                   struct objects *objects, const struct stream *stream,
                                   const uint8_t *at, size_t size)
{
    if (at[AT_STATUS] || at[AT_KERNEL] >= HANDLE_SLOTS)
        return false;
    uint64_t kernel = stream->slots[at[AT_KERNEL]];
    const struct repeated_argument *latest = &arguments->latest[place_of(kernel, at[AT_INDEX])];
    if (latest->kernel != kernel || latest->epoch != arguments->epoch ||
        latest->thread != stream->number || latest->index != at[AT_INDEX] || latest->size != size ||
        at[AT_SIZE] != size || at[AT_COUNT] != POINTEE_COUNT_BASE + size)
        return false;
    if (size != arguments->pointer_bytes)
        return true;
    uint64_t word = word_of(at + AT_VALUE, size);
    return word == latest->word || (latest->is_plain && !objects_look_up(objects, word));
}

/* Those of a run have one time, so no other thread's record comes between them. */
static uint64_t skip_run(const struct repeated_arguments *arguments, struct objects *objects,
                         struct stream *stream)
{
    const uint8_t *at = stream->rest.at;
    uint64_t count = 0;
    for (; stream->rest.end - at >= RECORD_HEAD_SIZE + RECORD_LONG; count++) {
        const struct argument_record *record = (const struct argument_record *)at;
        size_t size = record->size;
        if (size > 16 || record->head != argument_record_head(arguments->kind, size) ||
            record->ticks || record->duration ||
            !changes_nothing(arguments, objects, stream, &record->status, size))
            break;
        at = record->value + size;
    }
    stream->rest.at = at;
    return count;
}

bool repeated_arguments_count(const struct repeated_arguments *arguments, struct objects *objects,
                              struct stream *stream, struct durations *sums)
{
    size_t length = cursor_left(&stream->body);
    if ((stream->head & (RECORD_KIND_MASK | RECORD_DEFINES)) != arguments->kind ||
        length <= AT_VALUE || stream->attempts.count ||
        !changes_nothing(arguments, objects, stream, stream->body.at, length - AT_VALUE))
        return false;
    durations_add(sums, stream->duration);
    uint64_t more = skip_run(arguments, objects, stream);
    sums->count += more;
    sums->unmeasured += more;
    return true;
}

#include "trace/data.h"

#include "common/format/format.h"
#include "trace/events.h"
#include "trace/process.h"

#include <glib.h>
#include <string.h>

/* Each thread that was in a call as the data ended has a note of its own. */
static void find_end(const struct ocltrace_facts *facts, struct data_coverage *coverage)
{
    for (size_t i = 0; i < ocltrace_note_count(facts, "data-end"); i++) {
        const struct ocltrace_note *end = ocltrace_note(facts, "data-end", i);
        int64_t end_ns = process_time_ns(process_of(ocltrace_facts_process(facts)),
                                         ocltrace_number(end, "ticks"));
        coverage->end_ns = MIN(coverage->end_ns, end_ns);
        if (!coverage->end_reason || !*coverage->end_reason)
            coverage->end_reason = ocltrace_text(end, "reason");
    }
}

struct data_coverage data_coverage(const struct ocltrace_facts *facts)
{
    const struct ocltrace_process *process = ocltrace_facts_process(facts);
    const struct ocltrace_note *start = ocltrace_note(facts, "data", 0);
    const struct ocltrace_note *end = ocltrace_note(facts, "data-end", 0);
    const char *problem = NULL;
    if (!start)
        problem = "it was recorded without --data";
    else if (!ocltrace_field(start, "piece", NULL))
        problem = "`pack --redact` has taken its data out";
    else if (ocltrace_number(start, "piece") != DATA_PIECE)
        problem = "its data is in pieces of a size that this ocltrace does not know";
    else if (!end && process->overwritten_calls)
        problem = "some of its calls have been dropped from the trace";
    struct data_coverage coverage = {start, problem, INT64_MAX, NULL};
    find_end(facts, &coverage);
    return coverage;
}

void data_want(struct ocltrace_events *events)
{
    events_want_data(events);
}

static uint64_t pieces_in(uint64_t size)
{
    return size / DATA_PIECE + (size % DATA_PIECE != 0);
}

bool data_parse(const struct ocltrace_event *event, struct data *data)
{
    const struct ocltrace_note *note = &event->note;
    if (event->kind != OCLTRACE_NOTE ||
        !(g_str_equal(note->name, "given") || g_str_equal(note->name, "got")))
        return false;
    const struct ocltrace_field *pieces = ocltrace_field(note, "pieces", NULL);
    const struct ocltrace_field *stored = pieces ?: ocltrace_field(note, "bytes", NULL);
    const struct ocltrace_field *problem = ocltrace_field(note, "problem", NULL);
    *data = (struct data){.is_given = g_str_equal(note->name, "given"),
                          .transfer = ocltrace_number(note, "transfer"),
                          .memory = ocltrace_number(note, "memory"),
                          .address = ocltrace_number(note, "address"),
                          .offset = ocltrace_number(note, "offset"),
                          .size = ocltrace_number(note, "size"),
                          .source = ocltrace_number(note, "source"),
                          .problem = problem ? problem->text : NULL,
                          .is_in_pieces = pieces,
                          .stored = (const uint8_t *)(stored ? stored->text : ""),
                          .stored_size = stored ? stored->length : 0};
    data->place = data->transfer ? DATA_TRANSFER : data->memory ? DATA_IN_PLACE : DATA_SHARED;
    uint64_t expected = pieces ? pieces_in(data->size) * sizeof(uint32_t) : data->size;
    if (!problem && !data->source && data->stored_size != expected)
        data->problem = "its record is malformed";
    return true;
}

struct data *data_copy(const struct data *data)
{
    size_t problem_size = data->problem ? strlen(data->problem) + 1 : 0;
    struct data *copy = g_malloc(sizeof *copy + data->stored_size + problem_size);
    *copy = *data;
    copy->stored = memcpy(copy + 1, data->stored, data->stored_size);
    if (data->problem)
        copy->problem = memcpy((char *)(copy + 1) + data->stored_size, data->problem, problem_size);
    return copy;
}

bool data_read(const struct ocltrace_process *process, const struct data *data, uint64_t offset,
               void *buffer, size_t size)
{
    if (data->problem || data->source || offset > data->size || size > data->size - offset)
        return false;
    if (!data->is_in_pieces && size)
        memcpy(buffer, data->stored + offset, size);
    for (size_t done = 0, part; data->is_in_pieces && done < size; done += part, offset += part) {
        uint32_t piece;
        memcpy(&piece, data->stored + offset / DATA_PIECE * sizeof piece, sizeof piece);
        part = (size_t)MIN(size - done, DATA_PIECE - offset % DATA_PIECE);
        if (ocltrace_blob_read(process, format_piece_blob(piece), offset % DATA_PIECE,
                               (char *)buffer + done, part) != part)
            return false;
    }
    return true;
}

uint64_t data_transfer(const struct ocltrace_call *call)
{
    for (size_t i = 0; i < call->extra_count; i++)
        if (call->extras[i].tag == EXTRA_TRANSFER)
            return call->extras[i].value;
    return 0;
}

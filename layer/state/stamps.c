#include "state/stamps.h"

#include "record/process.h"

static cl_int read_all(struct loader *loader, cl_event event, struct stamps *stamps)
{
    clGetEventProfilingInfo_call *read = DRIVER(loader, clGetEventProfilingInfo);
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; i < STAMP_COUNT && !error; i++)
        error =
            read(event, CL_PROFILING_COMMAND_QUEUED + i, sizeof(cl_ulong), &stamps->at[i], NULL);
    stamps->end = error ? COMMAND_UNSTAMPED : COMMAND_STAMPED;
    stamps->status = error;
    return error;
}

bool stamps_read_finished(struct loader *loader, cl_event event, uint64_t ticks,
                          struct stamps *stamps)
{
    enum { LARGEST_DUMMY = 3 };
    stamps->seen_ticks = ticks;
    return read_all(loader, event, stamps) == CL_SUCCESS &&
           stamps->at[STAMP_START] > LARGEST_DUMMY && stamps_duration(stamps) != UINT64_MAX;
}

bool stamps_read(struct loader *loader, cl_event event, const cl_int *reported,
                 struct stamps *stamps)
{
    cl_int status = CL_QUEUED;
    cl_int error = DRIVER(loader, clGetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                  sizeof status, &status, NULL);
    /* Drivers report a failure in one of the two ways only, and may call back or return from a
     * wait just before they update the status. */
    bool lagging = status > CL_COMPLETE;
    if (reported && (lagging || (*reported < 0 && status == CL_COMPLETE)))
        status = *reported;
    if (status > CL_COMPLETE && !error)
        return false;
    stamps->seen_ticks = clock_ticks();
    if (error || status < 0) {
        stamps->end = COMMAND_FAILED;
        stamps->status = error ? error : status;
        return true;
    }
    return read_all(loader, event, stamps) == CL_SUCCESS || !lagging;
}

struct stamps stamps_unread(cl_int status)
{
    return (struct stamps){.end = status < 0 ? COMMAND_FAILED : COMMAND_UNSTAMPED,
                           .status = status < 0 ? status : CL_PROFILING_INFO_NOT_AVAILABLE,
                           .seen_ticks = clock_ticks()};
}

void stamps_write(struct stream *stream, uint64_t command, const struct stamps *stamps)
{
    uint64_t ticks =
        stamps->seen_ticks > stream->last_ticks ? stamps->seen_ticks : stream->last_ticks;
    uint8_t *at = stream_begin(stream, RECORD_TIMES, ticks, (2 + STAMP_COUNT) * VARINT_MAX_BYTES);
    if (!at) {
        process_count(&process_state()->lost_records);
        return;
    }
    at = stream_put_number(stream_put_number(at, command), stamps->end);
    if (stamps->end == COMMAND_STAMPED) {
        for (size_t i = 0; i < STAMP_COUNT; i++)
            at = stream_put_signed(
                at, (int64_t)(stamps->at[i] - (i ? stamps->at[i - 1] : stream->last_queued)));
        stream->last_queued = stamps->at[STAMP_QUEUED];
    } else {
        at = stream_put_signed(at, stamps->status);
    }
    stream_commit(stream, at);
}

uint64_t stamps_duration(const struct stamps *stamps)
{
    return stamps->end == COMMAND_STAMPED && stamps->at[STAMP_END] >= stamps->at[STAMP_START]
               ? stamps->at[STAMP_END] - stamps->at[STAMP_START]
               : UINT64_MAX;
}

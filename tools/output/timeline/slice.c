#include "output/timeline/slice.h"

const char *const slice_kind_words[SLICE_KIND_COUNT] = {
    [SLICE_CALL] = "call",         [SLICE_KERNEL] = "kernel",
    [SLICE_TRANSFER] = "transfer", [SLICE_COMMAND_BUFFER] = "command-buffer",
    [SLICE_COMMAND] = "command",   [SLICE_MARK] = "mark",
};

bool slice_has_duration(const struct slice *slice)
{
    return slice->work ? slice->work->outcome == WORK_TIMED : slice_call(slice) != NULL;
}

int64_t slice_duration_ns(const struct slice *slice)
{
    return slice->work ? (int64_t)slice->work->duration_ns : slice->end_ns - slice->start_ns;
}

bool slice_has_failed(const struct slice *slice)
{
    if (slice->work)
        return slice->work->outcome == WORK_FAILED;
    return slice_call(slice) && slice->event->call.failed;
}

int32_t slice_status(const struct slice *slice)
{
    if (slice->work)
        return slice->work->status;
    return slice_call(slice) ? slice->event->call.status : 0;
}

const char *slice_outcome(const struct slice *slice)
{
    if (slice->work)
        return work_outcome_word(slice->work->outcome);
    if (slice->kind == SLICE_MARK)
        return "";
    return !slice->event ? "unfinished" : slice_has_failed(slice) ? "failed" : "ok";
}

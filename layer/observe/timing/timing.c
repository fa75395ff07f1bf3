/* Gets an event for each command, and writes its times once it is over. */
#include "observe/timing/timing.h"

#include "observe/timing/sampling.h"
#include "record/config.h"
#include "record/hook.h"
#include "record/process.h"
#include "state/enqueues.h"

bool timing_is_on(void)
{
    return config.settings.timing != TIMING_OFF && process_is_recording();
}

static void write_times(struct stream *stream, uint64_t command, const struct outcome *outcome)
{
    uint64_t ticks =
        outcome->seen_ticks > stream->last_ticks ? outcome->seen_ticks : stream->last_ticks;
    uint8_t *at = stream_begin(stream, RECORD_TIMES, ticks, (2 + STAMP_COUNT) * VARINT_MAX_BYTES);
    if (!at) {
        process_count(&process_state()->lost_records);
        return;
    }
    at = stream_put_number(stream_put_number(at, command), outcome->end);
    if (outcome->end == COMMAND_STAMPED) {
        for (size_t i = 0; i < STAMP_COUNT; i++)
            at = stream_put_signed(
                at, (int64_t)(outcome->at[i] - (i ? outcome->at[i - 1] : stream->last_queued)));
        stream->last_queued = outcome->at[STAMP_QUEUED];
    } else {
        at = stream_put_signed(at, outcome->status);
    }
    stream_commit(stream, at);
}

static void settle(const struct command *command, struct thread *thread,
                   const struct outcome *outcome)
{
    write_times(&thread->stream, command->id, outcome);
    const cl_ulong *at = outcome->at;
    if (command->data && outcome->end == COMMAND_STAMPED &&
        stamps_are_plausible(at[STAMP_START], at[STAMP_END]))
        sampling_learn(command->data, at[STAMP_END] - at[STAMP_START]);
}

/* Where the driver allows it, profiling is on only for the commands that are timed. */
static struct sample choose_sample(const struct call *call)
{
    struct queue *queue = call->command->queue;
    struct sample sample = sampling_choose(call, queue ? queue->device : NULL);
    if (queue && queue->quirks.can_pause_profiling && queue->hides_profiling &&
        queue->profiling_paused == sample.timed &&
        DRIVER(call_loader(call), clSetCommandQueueProperty)(
            queue->object.handle, CL_QUEUE_PROFILING_ENABLE, sample.timed, NULL) == CL_SUCCESS)
        queue->profiling_paused = !sample.timed;
    return sample;
}

static void around(struct call *call)
{
    static const struct command_client client = {.settle = settle};
    static _Atomic uint64_t commands;
    struct command *command = call->command;
    struct sample sample = {.timed = !call->unrecorded && process_is_recording()};
    if (sample.timed && config.settings.timing == TIMING_SAMPLED)
        sample = choose_sample(call);
    if (sample.timed)
        command->event = enqueues_borrow_event(call);
    else
        hook_proceed(call);
    if (sample.group && call->status == CL_SUCCESS)
        sampling_add_extras(call, sample);
    if (command->event) {
        command->client = &client;
        command->data = sample.group;
        command->id = atomic_fetch_add_explicit(&commands, 1, memory_order_relaxed) + 1;
        call_add_extra(call, EXTRA_COMMAND, command->id);
    }
}

static void begin(void)
{
    if (timing_is_on())
        enqueues_follow();
}

static bool wants(enum call_id id)
{
    return timing_is_on() && call_has(id, ROLE_EVENT);
}

HOOK(timing, .stage = STAGE_INNERMOST, .begin = begin, .wants = wants, .around = around);

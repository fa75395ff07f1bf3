#include "observe/timing/times.h"

#include "observe/timing/quiet.h"
#include "record/process.h"

_Atomic uint64_t times_count;

void times_expect(struct call *call, const struct command_client *client, void *data)
{
    struct command *command = call->command;
    command->client = client;
    command->data = data;
    command->id = times_next_id();
    call_add_extra(call, EXTRA_COMMAND, command->id);
    if (command->may_be_long)
        quiet_count_long(1);
}

static uint8_t *put_stamps(struct stream *stream, uint8_t *at, const cl_ulong *stamps, size_t first)
{
    for (size_t i = first; i < STAMP_COUNT; i++)
        at = stream_put_signed(
            at, (int64_t)(stamps[i] - (i > first ? stamps[i - 1] : stream->last_queued)));
    stream->last_queued = stamps[first];
    return at;
}

void times_write(const struct command *command, struct sample_group *group, struct thread *thread,
                 const struct outcome *outcome)
{
    bool has_stamps = outcome->end == COMMAND_STAMPED || outcome->end == COMMAND_STAMPED_INSIDE;
    const cl_ulong *stamps = outcome->at;
    if (command->may_be_long)
        quiet_count_long(-1);
    if (group && has_stamps && stamps_are_plausible(stamps[STAMP_START], stamps[STAMP_END]))
        sampling_learn(group, stamps[STAMP_END] - stamps[STAMP_START], command->event);
    else if (group && command->queue->quirks.has_no_clock)
        sampling_learn(group, 0, true); /* the event tells nothing that is worth its cost */

    struct stream *stream = &thread->stream;
    uint64_t ticks =
        outcome->seen_ticks > stream->last_ticks ? outcome->seen_ticks : stream->last_ticks;
    uint8_t *at = stream_begin(stream, RECORD_TIMES, ticks, (2 + STAMP_COUNT) * VARINT_MAX_SIZE);
    if (UNLIKELY(!at)) {
        process_count(&process_state()->lost_records);
        return;
    }
    at = stream_put_number(stream_put_number(at, command->id), outcome->end);
    stream_commit(stream, has_stamps ? put_stamps(stream, at, stamps,
                                                  outcome->end == COMMAND_STAMPED ? STAMP_QUEUED
                                                                                  : STAMP_START)
                                     : stream_put_signed(at, outcome->status));
}

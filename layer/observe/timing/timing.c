/* Chooses how each command is timed: by an event, from inside, or not at all. */
#include "observe/timing/timing.h"

#include "observe/timing/detour.h"
#include "observe/timing/inside.h"
#include "observe/timing/pausing.h"
#include "observe/timing/progress.h"
#include "observe/timing/times.h"
#include "record/config.h"
#include "record/hook.h"
#include "record/process.h"
#include "state/enqueues.h"

bool timing_is_on(void)
{
    return config.settings.timing != TIMING_OFF && process_is_recording();
}

static bool is_automatic(void)
{
    return config.settings.timing == TIMING_AUTO || config.settings.timing == TIMING_INSIDE;
}

static void settle(const struct command *command, struct thread *thread,
                   const struct outcome *outcome)
{
    times_write(command, command->data, thread, outcome);
}

static const struct command_client by_event = {.settle = settle};

static void settle_command_buffer(const struct command *command, struct thread *thread,
                                  const struct outcome *told)
{
    struct outcome outcome = *told;
    if (outcome.end == COMMAND_STAMPED && command->queue->quirks.stamps_after_command_buffers)
        outcome_assume(CL_COMPLETE, &outcome);
    settle(command, thread, &outcome);
}

static void time_by_event(struct call *call, struct sample_group *group)
{
    static const struct command_client replayed = {.settle = settle_command_buffer};
    if (!(call->command->event = enqueues_borrow_event(call)))
        return;
    times_expect(call, call->id == CALL_clEnqueueCommandBufferKHR ? &replayed : &by_event, group);
    progress_follow(call);
}

static OUT_OF_LINE void time_by_detour(struct call *call, const struct queue *queue)
{
    if (call->unrecorded || !process_is_recording()) {
        detour_pass(call);
        return;
    }
    struct sample_group *group = sampling_group(call, queue->device);
    struct sample sample = sampling_choose(group);
    if (!sample.timed || !detour_take(call))
        detour_pass(call);
    if (call->command->event)
        times_expect(call, &by_event, group);
    if (call->status == CL_SUCCESS)
        sampling_add_extras(call, group, sample);
}

static void time_sparingly(struct call *call, struct queue *queue)
{
    bool copies = queue->quirks.runs_ptx && is_automatic();
    bool may_copy =
        copies && (call->id == CALL_clEnqueueNDRangeKernel || call->id == CALL_clEnqueueTask);
    if (may_copy) {
        pausing_pause(queue);
        if (inside_launch(call))
            return;
    }
    struct sample_group *group = sampling_group(call, queue->device);
    call->command->may_be_long = copies && !sampling_is_brief(group);
    /* A program that times a command itself has paid for that already. */
    bool is_paid = call_role(call, ROLE_EVENT) &&
                   !(queue->hides_profiling && queue->quirks.can_pause_profiling);
    struct sample sample = sampling_choose(is_paid || call->command->may_be_long ? NULL : group);
    if (sample.timed) {
        pausing_hold_off(queue);
        time_by_event(call, group);
        pausing_allow(queue);
    } else {
        pausing_pause(queue);
        hook_proceed(call);
    }
    if (call->status != CL_SUCCESS)
        return;
    sampling_add_extras(call, group, sample);
    if (may_copy)
        inside_consider(call);
}

static void around(struct call *call)
{
    struct queue *queue = call->command->queue;
    bool is_sparing = queue && (config.settings.timing == TIMING_SAMPLED ||
                                (is_automatic() && queue->quirks.has_costly_events));
    if (is_sparing && UNLIKELY(queue->detour.is_needed)) {
        time_by_detour(call, queue);
    } else if (call->unrecorded || !process_is_recording() ||
               (is_sparing && call_only_orders(call->id))) {
        if (is_sparing)
            pausing_pause(queue);
        hook_proceed(call);
    } else if (is_sparing) {
        time_sparingly(call, queue);
    } else {
        time_by_event(call, NULL);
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

HOOK(timing, .stage = STAGE_INNERMOST, .has_shortcut = true, .begin = begin, .wants = wants,
     .around = around, .enter_child = progress_forget);

static bool wants_contexts(enum call_id id)
{
    return timing_is_on() && is_automatic() &&
           (id == CALL_clCreateContext || id == CALL_clCreateContextFromType);
}

/* Before the first buffer or kernel is made. */
static void around_context(struct call *call)
{
    hook_proceed(call);
    if (call->result && devices_any_runs_ptx())
        inside_prepare();
}

HOOK(contexts, .stage = STAGE_SELECT, .wants = wants_contexts, .around = around_context);

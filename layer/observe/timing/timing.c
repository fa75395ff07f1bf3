/* Gets an event for each command, the program's or one of our own, and hands it to the backlog. */
#include "observe/timing/timing.h"

#include "observe/commands.h"
#include "record/config.h"
#include "record/hook.h"
#include "record/process.h"
#include "state/queues.h"

static _Atomic uint64_t commands;

uint64_t timing_last_command(void)
{
    return atomic_load_explicit(&commands, memory_order_relaxed);
}

bool timing_is_on(void)
{
    return config.settings.timing != TIMING_OFF && process_is_recording();
}

static bool wants(enum call_id id)
{
    return timing_is_on() && commands_is_one(id);
}

/* Returns the event, with a reference that is ours, or NULL. */
static cl_event proceed_with_event(struct call *call)
{
    uint64_t *slot = &call->args[call_roles[call->id][ROLE_EVENT]];
    cl_event *programs = call_as_pointer(*slot), ours = NULL;
    /* For clEnqueueMarker alone, passing no event is an error, which must stay one. */
    if (!programs && call->id != CALL_clEnqueueMarker)
        *slot = (uintptr_t)&ours;
    hook_proceed(call);
    *slot = (uintptr_t)programs;
    if (call->status != CL_SUCCESS)
        return NULL;
    if (programs && *programs && DRIVER(call_loader(call), clRetainEvent)(*programs) == CL_SUCCESS)
        return *programs;
    return ours;
}

/* Where the driver allows it, profiling is on only for the commands that are timed. */
static struct sample choose_sample(const struct call *call)
{
    cl_command_queue handle = call_role_pointer(call, ROLE_QUEUE);
    struct queue *queue = queues_find(handle);
    const struct device *device = queue ? queue->device : NULL;
    struct sample sample = sampling_choose(call, device);
    if (device && device->quirks.can_pause_profiling && queue->hides_profiling &&
        queue->profiling_paused == sample.timed &&
        DRIVER(call_loader(call), clSetCommandQueueProperty)(handle, CL_QUEUE_PROFILING_ENABLE,
                                                             sample.timed, NULL) == CL_SUCCESS)
        queue->profiling_paused = !sample.timed;
    return sample;
}

static void around(struct call *call)
{
    if (call_role(call, ROLE_BLOCKING))
        call->earlier_command = timing_last_command();
    struct sample sample = {.timed = !call->unrecorded && process_is_recording()};
    if (sample.timed && config.settings.timing == TIMING_SAMPLED)
        sample = choose_sample(call);
    if (sample.timed)
        call->timed_event = proceed_with_event(call);
    else
        hook_proceed(call);

    if (sample.group && call->status == CL_SUCCESS)
        sampling_add_extras(call, sample);
    if (call->timed_event) {
        call->group = sample.group;
        call->command = atomic_fetch_add_explicit(&commands, 1, memory_order_relaxed) + 1;
        call_add_extra(call, EXTRA_COMMAND, call->command);
    }
}

/* Only now, so that no thread can write a command's times before its call is in the trace. */
static void after(struct call *call)
{
    struct queue *queue = call->queue;
    if (!queue) {
        if (call->timed_event)
            DRIVER(call_loader(call), clReleaseEvent)(call->timed_event);
        return;
    }

    bool blocks = call_role(call, ROLE_BLOCKING);
    if (call->timed_event)
        backlog_add(&queue->backlog, call->thread,
                    (struct backlog_entry){.event = call->timed_event,
                                           .command = call->command,
                                           .group = call->group,
                                           .findable = blocks || call_role(call, ROLE_EVENT),
                                           .has_wait_list = call_role(call, ROLE_WAIT_LIST)});
    if (blocks)
        backlog_sweep(
            &queue->backlog, call->thread,
            (struct completion){.event = call->timed_event,
                                .last_command = queue->backlog.in_order ? call->earlier_command : 0,
                                .ticks = call->end});
}

HOOK(HOOK_TIMING, .wants = wants, .around = around, .after = after);

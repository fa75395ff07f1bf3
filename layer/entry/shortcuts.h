/* Ways past the chain of hooks for the commonest calls that have any. They are taken only while
 * every hook that wants the function has agreed to them. */
#pragma once

#include "entry/steps.h"
#include "observe/timing/stamped.h"
#include "observe/timing/times.h"

SPECIALISED bool shortcuts_are_open(enum call_id id, const struct thread *thread,
                                    const struct binding *binding)
{
    return LIKELY(thread) && !steps_are_taken_further_out(thread, binding) &&
           LIKELY(!(atomic_load_explicit(&hook_masks[id], memory_order_acquire) &
                    ~hook_shortcut_mask));
}

/* C++ wrappers retain and release at every step. Returns whether the call may now go direct. */
SPECIALISED bool shortcuts_count(enum call_id id, enum api_action action, const uint64_t *words,
                                 const struct thread *thread, const struct binding *binding)
{
    return (action == ACTION_RETAIN || action == ACTION_RELEASE) &&
           shortcuts_are_open(id, thread, binding) &&
           objects_count_quickly(id, call_as_pointer(words[0]));
}

SPECIALISED bool shortcuts_launch_copy(struct call *call, struct signature signature,
                                       struct stamped *stamped)
{
    uint64_t original = ARG(call, clEnqueueNDRangeKernel, kernel);
    ARG(call, clEnqueueNDRangeKernel, kernel) = (uintptr_t)stamped->handle->kernel;
    step_invoke(call, signature, false);
    ARG(call, clEnqueueNDRangeKernel, kernel) = original;
    if (UNLIKELY(!stamped_end(stamped, call->status)))
        return false;
    uint64_t id = times_next_id();
    uint8_t extras[3 * STREAM_VALUE_BYTES], *at = call_put_extra(extras, EXTRA_COMMAND, id);
    at = call_put_extra(at, EXTRA_DEVICE, stamped->queue->device->id);
    at = call_put_extra(at, EXTRA_KERNEL, stamped->kernel->function->id);
    call->status = CL_SUCCESS;
    call->extras = extras;
    step_record(call, signature, (size_t)(at - extras));
    int error = *call->thread->error;
    stamped_put_in_flight(stamped, id, call->thread);
    *call->thread->error = error;
    return true;
}

/* Returns whether the launch has succeeded, as one of a kernel's copy. */
SPECIALISED bool shortcuts_launch(struct signature signature, const uint64_t *words,
                                  const struct binding *binding, struct thread *thread)
{
    if (signature.id != CALL_clEnqueueNDRangeKernel || words[clEnqueueNDRangeKernel_num_events] ||
        words[clEnqueueNDRangeKernel_wait_list] || words[clEnqueueNDRangeKernel_event] ||
        !shortcuts_are_open(signature.id, thread, binding))
        return false;
    struct call call[1];
    struct stamped stamped;
    struct outer_call outer = step_enter(call, signature, words, binding, thread);
    bool is_done =
        stamped_begin_usual(&stamped, words) && shortcuts_launch_copy(call, signature, &stamped);
    thread->stream.chunk->in_call = outer.in_call;
    thread->by_symbol = outer.by_symbol;
    return is_done;
}

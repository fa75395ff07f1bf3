/* Ways past the chain of hooks for the commonest calls that have any. They are taken only while
 * every hook that wants the function has agreed to them. */
#pragma once

#include "entry/steps.h"
#include "observe/timing/stamped.h"
#include "observe/timing/times.h"

SPECIALISED bool shortcuts_are_open(enum call_id id, const struct thread *thread)
{
    return steps_are_outermost(thread) &&
           LIKELY(!(atomic_load_explicit(&hook_masks[id], memory_order_acquire) &
                    ~hook_shortcut_mask));
}

/* C++ wrappers retain and release at every step. Returns whether the call may now go direct. An
 * entry that goes may take objects of ours with it, which is a call to the driver. */
SPECIALISED bool shortcuts_count(struct signature signature, const uint64_t *words,
                                 struct thread *thread, const struct binding *binding)
{
    if ((signature.action != ACTION_RETAIN && signature.action != ACTION_RELEASE) ||
        !shortcuts_are_open(signature.id, thread))
        return false;
    if (signature.action == ACTION_RETAIN)
        return objects_retain_quickly(signature.id, call_as_pointer(words[0]));
    int error = *thread->error;
    thread->by_symbol = binding->by_symbol;
    bool is_done = objects_release_quickly(signature.id, call_as_pointer(words[0]));
    thread->by_symbol = false;
    *thread->error = error;
    return is_done;
}

SPECIALISED uint8_t *shortcuts_put_extras(uint8_t *at, const struct stamped *stamped, uint64_t id)
{
    at = call_put_extra(at, EXTRA_COMMAND, id);
    at = call_put_extra(at, EXTRA_DEVICE, stamped->queue->device->id);
    return call_put_extra(at, EXTRA_KERNEL, stamped->kernel->function->id);
}

SPECIALISED bool shortcuts_launch_copy(struct call *call, struct signature signature,
                                       struct stamped *stamped)
{
    struct thread *thread = call->thread;
    uint64_t original = ARG(call, clEnqueueNDRangeKernel, kernel);
    ARG(call, clEnqueueNDRangeKernel, kernel) = (uintptr_t)stamped->handle->kernel;
    step_invoke(call, signature, false);
    ARG(call, clEnqueueNDRangeKernel, kernel) = original;
    if (UNLIKELY(!stamped_end(stamped, call->status)))
        return false;
    call->status = CL_SUCCESS;
    uint64_t id = times_next_id();
    uint8_t extras[3 * STREAM_VALUE_BYTES], *at = step_begin_usual(call, signature);
    if (LIKELY(at))
        stream_commit(&thread->stream, shortcuts_put_extras(at, stamped, id));
    else
        step_record_apart(call, signature, extras,
                          (size_t)(shortcuts_put_extras(extras, stamped, id) - extras));
    int error = *thread->error;
    stamped_put_in_flight(stamped, id, POINTER(call, clEnqueueNDRangeKernel, event), thread);
    *thread->error = error;
    return true;
}

/* Returns whether the launch has succeeded, as one of a kernel's copy. */
SPECIALISED bool shortcuts_launch(struct signature signature, const uint64_t *words,
                                  const struct binding *binding, struct thread *thread)
{
    if (signature.id != CALL_clEnqueueNDRangeKernel || !shortcuts_are_open(signature.id, thread))
        return false;
    struct call call[1];
    struct stamped stamped;
    step_enter(call, signature, words, binding, thread);
    bool is_done =
        stamped_begin_usual(&stamped, words) && shortcuts_launch_copy(call, signature, &stamped);
    thread->stream.chunk->in_call = 0;
    thread->by_symbol = false;
    return is_done;
}

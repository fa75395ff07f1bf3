/* The steps of a wrapper. Each is inlined with one row's constants; wrappers.c strings them up. */
#ifndef ENTRY_STEPS_H
#define ENTRY_STEPS_H

#include "record/encoder.h"
#include "record/hook.h"
#include "record/process.h"

#include <limits.h>

enum { STATUS_UNWRITTEN = INT_MIN, CALL_HEAD_BYTES = 3 * STREAM_VALUE_BYTES };

/* What a call made from a callback must put back for the call that it interrupted. */
struct outer_call {
    uint64_t in_call;
    bool by_symbol;
};

SPECIALISED bool step_is_recorded_further_out(const struct thread *thread,
                                              const struct binding *binding)
{
    return LIKELY(thread) && thread->by_symbol > binding->by_symbol;
}

/* A call that no hook wants keeps its state in registers. That takes a second copy of the steps,
 * which is spared for the functions that always have a hook. */
SPECIALISED bool step_can_go_direct(enum call_id id, enum api_class class, enum api_action action,
                                    const struct thread *thread)
{
    bool always_hooked = class == CLASS_LAUNCH || class == CLASS_TRANSFER ||
                         action == ACTION_LIST || action == ACTION_BUILD ||
                         (action == ACTION_CREATE && class != CLASS_MEMORY && class != CLASS_EVENT);
    return !always_hooked && LIKELY(thread) &&
           LIKELY(!atomic_load_explicit(&hook_masks[id], memory_order_acquire));
}

SPECIALISED struct outer_call step_enter(struct call *call, enum call_id id, struct thread *thread,
                                         const struct binding *binding)
{
    struct outer_call outer = {thread->stream.chunk->in_call, thread->by_symbol};
    thread->by_symbol = binding->by_symbol;
    call->id = id;
    call->result = 0;
    call->thread = thread;
    call->binding = binding;
    return outer;
}

SPECIALISED uint64_t step_ticks(bool hooked)
{
    return hooked ? clock_ticks() : clock_cycles();
}

SPECIALISED void step_start(struct call *call, enum call_id id, bool hooked)
{
    call->start = step_ticks(hooked);
    call->thread->stream.chunk->in_call = format_in_call(RECORD_FIRST_CALL + id, call->start);
}

/* The argument as the driver gets it. We lend the outputs that the trace needs, but never a count
 * on its own, since that would hide the error for asking for nothing. */
SPECIALISED uint64_t step_forward(struct call *call, int index, struct api_layout layout)
{
    if (layout.shape == SHAPE_STATUS) {
        call->status = STATUS_UNWRITTEN;
        return (uintptr_t)&call->status;
    }
    if (layout.shape == SHAPE_FILLED_COUNT) {
        call->filled = 0;
        if (!call->args[index] && call->args[index - 1])
            return (uintptr_t)&call->filled;
    }
    if (layout.role == ROLE_WAIT_LIST)
        call->overwritten_event = call_event_to_be_overwritten(call, index);
    return call->args[index];
}

SPECIALISED void step_keep_result(struct call *call, uint64_t result, struct api_layout layout)
{
    if (layout.shape == SHAPE_STATUS)
        call->status = (cl_int)result;
    else
        call->result = result;
}

SPECIALISED void step_keep_output(struct call *call, int index, struct api_layout layout)
{
    if (layout.shape == SHAPE_STATUS) {
        call->status_unwritten = call->status == STATUS_UNWRITTEN;
        if (call->status_unwritten)
            call->status = CL_SUCCESS;
    }
    if (layout.shape == SHAPE_FILLED_COUNT && call->args[index] && call->status == CL_SUCCESS)
        call->filled = encoder_element(call_as_pointer(call->args[index]), 0, layout.width);
}

SPECIALISED void step_deliver(const struct call *call, int index, struct api_layout layout)
{
    if (layout.shape == SHAPE_STATUS && call->args[index] && !call->status_unwritten)
        *(cl_int *)call_as_pointer(call->args[index]) = call->status;
}

/* Writes the record up to its arguments. NULL means that there is no room. */
SPECIALISED uint8_t *step_open_record(const struct call *call, enum call_id id, size_t bytes,
                                      struct api_layout result)
{
    uint8_t *at = stream_begin(&call->thread->stream, RECORD_FIRST_CALL + id, call->end,
                               CALL_HEAD_BYTES + bytes);
    if (UNLIKELY(!at)) {
        process_count(&process_state()->lost_calls);
        return NULL;
    }
    at = stream_put_number(at, call->end - call->start);
    at = stream_put_signed(at, call->status);
    return encoder_put(call, at, call->result, result, 0);
}

SPECIALISED void step_close_record(const struct call *call, uint8_t *at, size_t extras_size)
{
    if (extras_size)
        at = mempcpy(at, call->extras, extras_size);
    call->thread->stream.calls++;
    stream_commit(&call->thread->stream, at);
}

SPECIALISED uint64_t step_leave(struct call *call, struct outer_call outer, bool hooked,
                                struct api_layout result)
{
    call->thread->stream.chunk->in_call = outer.in_call;
    if (hooked)
        hooks_finish(call);
    call->thread->by_symbol = outer.by_symbol;
    return result.shape == SHAPE_STATUS ? (uint32_t)call->status : call->result;
}

#endif

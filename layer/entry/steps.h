/* The steps of a wrapper. Inlined with a constant signature, they leave only the code that the
 * function needs. */
#pragma once

#include "record/encoder.h"
#include "record/hook.h"
#include "record/process.h"
#include "state/kernels.h"

#include <limits.h>

enum { STATUS_UNWRITTEN = INT_MIN, CALL_HEAD_BYTES = 3 * STREAM_VALUE_BYTES };

typedef uint64_t forward_function(void *real, const uint64_t *words);

struct signature {
    enum call_id id;
    enum api_class class;
    enum api_action action;
    unsigned count;
    const struct api_arg *args; /* the result follows them */
    forward_function *forward;
    bool is_constant;
};

/* Runs the statements with each index of `signature` as `i`. */
/* clang-format off */
#define FOR_EACH_ARGUMENT(...)                                           \
    do {                                                                 \
        if (signature.is_constant) {                                     \
            _Pragma("GCC unroll 16")                                     \
            for (int i = 0; i < (int)signature.count; i++) {__VA_ARGS__;} \
        } else {                                                         \
            for (int i = 0; i < (int)signature.count; i++) {__VA_ARGS__;} \
        }                                                                \
    } while (0)
/* clang-format on */

SPECIALISED bool steps_are_taken_further_out(const struct thread *thread,
                                             const struct binding *binding)
{
    return LIKELY(thread) && UNLIKELY(thread->by_symbol > binding->by_symbol);
}

/* The index of the argument with that role, or -1. */
SPECIALISED int steps_role(struct signature signature, enum api_role role)
{
    if (!signature.is_constant)
        return call_roles[signature.id][role];
    int index = -1;
    FOR_EACH_ARGUMENT(if (index < 0 && signature.args[i].layout.role == role) index = i);
    return index;
}

/* Whether the thread is inside no other call, so that there is nothing to put back after this one.
 */
SPECIALISED bool steps_are_outermost(const struct thread *thread)
{
    return LIKELY(thread) && LIKELY(!(thread->stream.chunk->in_call | thread->by_symbol));
}

/* A call that no hook wants keeps its state in registers. That takes a second copy of the steps,
 * which is spared for the functions that always have a hook. */
SPECIALISED bool steps_can_go_direct(struct signature signature, const uint64_t *words,
                                     const struct thread *thread)
{
    return steps_role(signature, ROLE_EVENT) < 0 && steps_are_outermost(thread) &&
           LIKELY(!hook_mask(signature.id, steps_role(signature, ROLE_QUERY), words));
}

/* Outputs that the trace needs, and that the program may not have asked for. They lie apart from
 * the call, which could not stay in registers if the driver had its address. */
struct loan {
    cl_int status;
    uint64_t filled;
};

/* The argument as the driver gets it. We never lend a count on its own, since that would hide the
 * error for asking for nothing. */
SPECIALISED uint64_t step_forward(const struct call *call, struct loan *loan, int index,
                                  struct api_layout layout)
{
    if (layout.shape == SHAPE_STATUS) {
        loan->status = STATUS_UNWRITTEN;
        return (uintptr_t)&loan->status;
    }
    if (layout.shape == SHAPE_FILLED_COUNT) {
        loan->filled = 0;
        if (!call->args[index] && call->args[index - 1])
            return (uintptr_t)&loan->filled;
    }
    return call->args[index];
}

SPECIALISED void step_keep_output(struct call *call, const struct loan *loan, int index,
                                  struct api_layout layout)
{
    if (layout.shape == SHAPE_STATUS) {
        call->status_unwritten = loan->status == STATUS_UNWRITTEN;
        call->status = call->status_unwritten ? CL_SUCCESS : loan->status;
    }
    if (layout.shape == SHAPE_FILLED_COUNT)
        call->filled = call->args[index] && call->status == CL_SUCCESS
                           ? encoder_element(call_as_pointer(call->args[index]), 0, layout.width)
                           : loan->filled;
}

/* Whether the function has nothing to wait for. A poll has not either, but reports judge a loop of
 * them by their lengths. */
SPECIALISED bool step_is_quick(struct signature signature)
{
    return call_sets_argument(signature.id) || signature.action == ACTION_RETAIN ||
           (signature.action == ACTION_QUERY && signature.class != CLASS_EVENT);
}

SPECIALISED void step_invoke(struct call *call, struct signature signature, bool hooked)
{
    uint64_t words[API_MAX_ARGS];
    struct loan loan;
    FOR_EACH_ARGUMENT(words[i] = step_forward(call, &loan, i, signature.args[i].layout));
    call->overwritten_event = call_event_to_be_overwritten(
        call, steps_role(signature, ROLE_WAIT_LIST), steps_role(signature, ROLE_EVENT));
    struct pace *pace = &call->thread->pace;
    struct stream *stream = &call->thread->stream;
    bool is_quick = !hooked && step_is_quick(signature);
    call->start = hooked ? clock_ticks()
                  : is_quick && pace_goes_on(pace, stream, signature.id, call->args[0])
                      ? stream->last_ticks
                      : clock_cycles();
    stream->chunk->in_call = format_in_call(RECORD_FIRST_CALL + signature.id, call->start);
    uint64_t result = signature.forward(call->binding->real, words);
    call->end = hooked     ? clock_ticks()
                : is_quick ? pace_quick_end(pace, stream, signature.id, call->args[0], call->start)
                           : clock_cycles();
    pace_interrupt_others(pace);
    bool gives_status = signature.args[signature.count].layout.shape == SHAPE_STATUS;
    call->status = gives_status ? (cl_int)result : CL_SUCCESS;
    call->result = gives_status ? 0 : result;
    FOR_EACH_ARGUMENT(step_keep_output(call, &loan, i, signature.args[i].layout));
}

/* What the innermost hook calls. */
SPECIALISED void steps_invoke(struct call *call, struct signature signature)
{
    step_invoke(call, signature, true);
}

SPECIALISED uint8_t *step_put_values(const struct call *call, uint8_t *at,
                                     struct signature signature, const size_t *counts)
{
    at = stream_put_number(at, call->end - call->start);
    at = stream_put_signed(at, call->status);
    at = encoder_put(call, at, call->result, signature.args[signature.count].layout, 0);
    FOR_EACH_ARGUMENT(
        at = encoder_put(call, at, call->args[i], signature.args[i].layout, counts[i]));
    return at;
}

/* Records any call. */
SPECIALISED void step_record_any(const struct call *call, struct signature signature)
{
    struct stream *stream = &call->thread->stream;
    size_t counts[API_MAX_ARGS], bytes = CALL_HEAD_BYTES + call->extras_size;
    FOR_EACH_ARGUMENT(counts[i] = encoder_count(call, i, signature.args[i].layout);
                      bytes += encoder_bytes(call, i, signature.args[i].layout, counts[i]));
    uint8_t *at = stream_begin(stream, RECORD_FIRST_CALL + signature.id, call->end, bytes);
    if (UNLIKELY(!at)) {
        process_count(&process_state()->lost_calls);
        pace_end_run(&call->thread->pace);
        return;
    }
    at = step_put_values(call, at, signature, counts);
    if (call->extras_size)
        at = mempcpy(at, call->extras, call->extras_size);
    if (UNLIKELY(bytes > ENCODER_MAX_ELEMENTS))
        FOR_EACH_ARGUMENT(at = encoder_mark_cut(call, at, i, signature.args[i].layout, counts[i]));
    stream->calls++;
    stream_commit(stream, at);
}

/* The one copy of it, which reads the API table. */
static void record_by_table(const struct call *call);

/* Nearly every call succeeds, has short arguments and finds room. Knowing so much, the compiler
 * leaves a third of the encoder. Returns NULL for any other call, or else where its extras go. */
SPECIALISED uint8_t *step_begin_usual(const struct call *call, struct signature signature)
{
    struct stream *stream = &call->thread->stream;
    size_t counts[API_MAX_ARGS], bytes = CALL_HEAD_BYTES + sizeof call->first_extras;
    if (!signature.is_constant || UNLIKELY(call->status != CL_SUCCESS || call->overwritten_event))
        return NULL;
    FOR_EACH_ARGUMENT(
        struct api_layout layout = signature.args[i].layout;
        size_t most = encoder_usual_count(layout); counts[i] = encoder_count(call, i, layout);
        if (UNLIKELY(counts[i] > most)) return NULL; bytes += encoder_bytes(call, i, layout, most));
    if (UNLIKELY(!stream_has_room(stream, bytes)))
        return NULL;
    stream->calls++;
    return step_put_values(call, stream_open(stream, RECORD_FIRST_CALL + signature.id, call->end),
                           signature, counts);
}

/* For a call that is in registers, and has no other extras than these. */
SPECIALISED void step_record_apart(const struct call *call, struct signature signature,
                                   uint8_t *extras, size_t extras_size)
{
    struct call copy;
    FOR_EACH_ARGUMENT(copy.args[i] = call->args[i]);
    copy.id = signature.id;
    copy.thread = call->thread;
    copy.start = call->start;
    copy.end = call->end;
    copy.status = call->status;
    copy.result = call->result;
    copy.filled = call->filled;
    copy.overwritten_event = call->overwritten_event;
    copy.extras = extras;
    copy.extras_size = extras_size;
    record_by_table(&copy);
}

SPECIALISED void step_enter(struct call *call, struct signature signature, const uint64_t *words,
                            const struct binding *binding, struct thread *thread)
{
    thread->by_symbol = binding->by_symbol;
    call->id = signature.id;
    call->result = call->filled = 0;
    call->thread = thread;
    call->binding = binding;
    FOR_EACH_ARGUMENT(call->args[i] = words[i]);
}

SPECIALISED void step_give_status(const struct call *call, struct signature signature)
{
    FOR_EACH_ARGUMENT(if (signature.args[i].layout.shape == SHAPE_STATUS && call->args[i] &&
                          !call->status_unwritten) *
                          (cl_int *)call_as_pointer(call->args[i]) = call->status);
}

SPECIALISED uint64_t step_result(const struct call *call, struct signature signature)
{
    return signature.args[signature.count].layout.shape == SHAPE_STATUS ? (uint32_t)call->status
                                                                        : call->result;
}

SPECIALISED uint64_t step_leave_direct(const struct call *call, struct signature signature)
{
    struct thread *thread = call->thread;
    uint8_t *at = step_begin_usual(call, signature);
    if (LIKELY(at))
        stream_commit(&thread->stream, at);
    else
        step_record_apart(call, signature, NULL, 0);
    thread->stream.chunk->in_call = 0;
    thread->by_symbol = false;
    if (call_sets_argument(signature.id) && LIKELY(call->status == CL_SUCCESS))
        kernels_take_argument(signature.id, call->args);
    return step_result(call, signature);
}

/* For a thread that is in no other call. */
SPECIALISED uint64_t steps_run_direct(struct signature signature, const uint64_t *words,
                                      const struct binding *binding, struct thread *thread)
{
    struct call call[1];
    step_enter(call, signature, words, binding, thread);
    step_invoke(call, signature, false);
    step_give_status(call, signature);
    return step_leave_direct(call, signature);
}

SPECIALISED uint64_t steps_run_hooks(struct signature signature, const uint64_t *words,
                                     const struct binding *binding, struct thread *thread,
                                     void (*invoke)(struct call *))
{
    /* A call that is made from a callback must put these back for the call that it interrupted. */
    uint64_t outer_call = thread->stream.chunk->in_call;
    bool outer_by_symbol = thread->by_symbol;
    struct call call[1];
    step_enter(call, signature, words, binding, thread);
    hooks_run(call, invoke);
    step_give_status(call, signature);
    uint8_t *at = call->unrecorded || call->extras != call->first_extras
                      ? NULL
                      : step_begin_usual(call, signature);
    if (LIKELY(at))
        stream_commit(&thread->stream, encoder_put_bytes(at, call->extras, call->extras_size));
    else if (!call->unrecorded)
        record_by_table(call);
    thread->stream.chunk->in_call = outer_call;
    if (call_sets_argument(signature.id) && call->status == CL_SUCCESS)
        kernels_take_argument(signature.id, words);
    hooks_finish(call);
    thread->by_symbol = outer_by_symbol;
    return step_result(call, signature);
}

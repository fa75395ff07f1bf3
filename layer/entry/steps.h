/* The steps of a wrapper. Inlined with a constant signature, they leave only the code that the
 * function needs. */
#pragma once

#include "os/jiffy.h"
#include "record/encoder.h"
#include "record/hook.h"
#include "record/process.h"

#include <limits.h>

enum { STATUS_UNWRITTEN = INT_MIN, CALL_HEAD_BYTES = 3 * STREAM_VALUE_BYTES };

typedef uint64_t forward_function(void *real, const uint64_t *words);

struct signature {
    enum call_id id;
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

/* A call that no hook wants keeps its state in registers. That takes a second copy of the steps,
 * which is spared for the functions that always have a hook. */
SPECIALISED bool steps_can_go_direct(struct signature signature, enum api_class class,
                                     const uint64_t *words, const struct thread *thread,
                                     const struct binding *binding)
{
    int query = -1;
    FOR_EACH_ARGUMENT(if (signature.args[i].layout.role == ROLE_QUERY) query = i);
    return class != CLASS_LAUNCH && class != CLASS_TRANSFER && LIKELY(thread) &&
           !steps_are_taken_further_out(thread, binding) &&
           LIKELY(!hook_mask(signature.id, query, words));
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

/* The cycle counter costs more than such a call does. So it is read again only for a sample, and
 * when the kernel has ticked, as it will have during any call of a few milliseconds. */
SPECIALISED uint64_t step_quick_end(struct thread *thread, uint64_t start)
{
    return LIKELY(--thread->quick_calls > 0 && *jiffy == thread->jiffy)
               ? start
               : thread_measure(thread, start);
}

SPECIALISED void step_invoke(struct call *call, struct signature signature, bool hooked)
{
    uint64_t words[API_MAX_ARGS];
    call->status = CL_SUCCESS;
    FOR_EACH_ARGUMENT(words[i] = step_forward(call, i, signature.args[i].layout));
    call->start = hooked ? clock_ticks() : clock_cycles();
    call->thread->stream.chunk->in_call =
        format_in_call(RECORD_FIRST_CALL + signature.id, call->start);
    uint64_t result = signature.forward(call->binding->real, words);
    call->end = hooked                             ? clock_ticks()
                : call_sets_argument(signature.id) ? step_quick_end(call->thread, call->start)
                                                   : clock_cycles();
    if (signature.args[signature.count].layout.shape == SHAPE_STATUS)
        call->status = (cl_int)result;
    else
        call->result = result;
    FOR_EACH_ARGUMENT(step_keep_output(call, i, signature.args[i].layout));
}

/* What the innermost hook calls. */
SPECIALISED void steps_invoke(struct call *call, struct signature signature)
{
    step_invoke(call, signature, true);
}

SPECIALISED void step_record(const struct call *call, struct signature signature,
                             size_t extras_size)
{
    struct stream *stream = &call->thread->stream;
    size_t counts[API_MAX_ARGS], bytes = CALL_HEAD_BYTES + extras_size;
    FOR_EACH_ARGUMENT(counts[i] = encoder_count(call, i, signature.args[i].layout);
                      bytes += encoder_bytes(call, i, signature.args[i].layout, counts[i]));
    uint8_t *at = stream_begin(stream, RECORD_FIRST_CALL + signature.id, call->end, bytes);
    if (UNLIKELY(!at)) {
        process_count(&process_state()->lost_calls);
        return;
    }
    at = stream_put_number(at, call->end - call->start);
    at = stream_put_signed(at, call->status);
    at = encoder_put(call, at, call->result, signature.args[signature.count].layout, 0);
    FOR_EACH_ARGUMENT(
        at = encoder_put(call, at, call->args[i], signature.args[i].layout, counts[i]));
    if (extras_size)
        at = mempcpy(at, call->extras, extras_size);
    if (UNLIKELY(bytes > ENCODER_MAX_ELEMENTS))
        FOR_EACH_ARGUMENT(at = encoder_mark_cut(call, at, i, signature.args[i].layout, counts[i]));
    stream->calls++;
    stream_commit(stream, at);
}

/* Most of all calls are these. Knowing so much, the compiler leaves a third of step_record(). */
SPECIALISED bool step_is_usual_argument(const struct call *call)
{
    uint64_t size = ARG(call, clSetKernelArg, size);
    return call->status == CL_SUCCESS && call->end == call->start &&
           ARG(call, clSetKernelArg, index) < 0x80 && ARG(call, clSetKernelArg, value) &&
           (size == 4 || size == 8);
}

static void record_unusual_argument(struct thread *thread, const uint64_t *words, uint64_t start,
                                    uint64_t end, cl_int status);

/* What a call that is made from a callback must put back for the call that it interrupted. */
struct outer_call {
    uint64_t in_call;
    bool by_symbol;
};

SPECIALISED struct outer_call step_enter(struct call *call, struct signature signature,
                                         const uint64_t *words, const struct binding *binding,
                                         struct thread *thread)
{
    struct outer_call outer = {thread->stream.chunk->in_call, thread->by_symbol};
    thread->by_symbol = binding->by_symbol;
    call->id = signature.id;
    call->result = 0;
    call->thread = thread;
    call->binding = binding;
    FOR_EACH_ARGUMENT(call->args[i] = words[i]);
    return outer;
}

/* Without `invoke` the call goes past the hooks. */
SPECIALISED uint64_t steps_run(struct signature signature, const uint64_t *words,
                               const struct binding *binding, struct thread *thread,
                               void (*invoke)(struct call *))
{
    struct call call[1];
    struct outer_call outer = step_enter(call, signature, words, binding, thread);
    if (invoke)
        hooks_run(call, invoke);
    else
        step_invoke(call, signature, false);
    FOR_EACH_ARGUMENT(if (signature.args[i].layout.shape == SHAPE_STATUS && call->args[i] &&
                          !call->status_unwritten) *
                          (cl_int *)call_as_pointer(call->args[i]) = call->status);
    if (!invoke && signature.id == CALL_clSetKernelArg && LIKELY(step_is_usual_argument(call)))
        step_record(call, signature, 0);
    else if (!invoke && signature.id == CALL_clSetKernelArg)
        record_unusual_argument(thread, words, call->start, call->end, call->status);
    else if (!invoke || !call->unrecorded)
        step_record(call, signature, invoke ? call->extras_size : 0);
    thread->stream.chunk->in_call = outer.in_call;
    hook_listener *listener =
        call_sets_argument(signature.id)
            ? atomic_load_explicit(&hook_argument_listener, memory_order_relaxed)
            : NULL;
    if (listener && call->status == CL_SUCCESS)
        listener(signature.id, words);
    if (invoke)
        hooks_finish(call);
    thread->by_symbol = outer.by_symbol;
    return signature.args[signature.count].layout.shape == SHAPE_STATUS ? (uint32_t)call->status
                                                                        : call->result;
}

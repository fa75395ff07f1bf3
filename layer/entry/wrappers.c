#include "entry/wrappers.h"

#include "entry/lifetime.h"
#include "entry/next_argument.h"
#include "entry/shortcuts.h"

/* The calls of inner loops get steps of their own. That is most of the library's size, so the rest
 * share one copy, which reads the API table as it goes. As a constant expression, this spares the
 * compiler the steps that it would throw away. */
#define IS_HOT(id)                                                                                 \
    ((id) == CALL_clSetKernelArg || (id) == CALL_clSetKernelArgSVMPointer ||                       \
     (id) == CALL_clEnqueueNDRangeKernel || (id) == CALL_clEnqueueReadBuffer ||                    \
     (id) == CALL_clEnqueueWriteBuffer || (id) == CALL_clEnqueueCopyBuffer ||                      \
     (id) == CALL_clEnqueueFillBuffer || (id) == CALL_clEnqueueMarkerWithWaitList ||               \
     (id) == CALL_clEnqueueBarrierWithWaitList || (id) == CALL_clFlush || (id) == CALL_clFinish || \
     (id) == CALL_clWaitForEvents || (id) == CALL_clGetEventInfo ||                                \
     (id) == CALL_clGetEventProfilingInfo || (id) == CALL_clRetainEvent ||                         \
     (id) == CALL_clReleaseEvent || (id) == CALL_clCreateUserEvent ||                              \
     (id) == CALL_clSetUserEventStatus || (id) == CALL_clGetDeviceInfo ||                          \
     (id) == CALL_clGetCommandQueueInfo || (id) == CALL_clGetContextInfo ||                        \
     (id) == CALL_clRetainContext || (id) == CALL_clReleaseContext ||                              \
     (id) == CALL_clCreateBuffer || (id) == CALL_clRetainMemObject ||                              \
     (id) == CALL_clReleaseMemObject || (id) == CALL_clRetainProgram ||                            \
     (id) == CALL_clReleaseProgram || (id) == CALL_clGetProgramInfo ||                             \
     (id) == CALL_clCreateKernel || (id) == CALL_clRetainKernel || (id) == CALL_clGetKernelInfo || \
     (id) == CALL_clReleaseKernel || (id) == CALL_clGetKernelWorkGroupInfo ||                      \
     (id) == CALL_clGetMemObjectInfo || (id) == CALL_clRetainCommandQueue ||                       \
     (id) == CALL_clReleaseCommandQueue)

/* clang-format off */
#define FROM_WORD(function, type, name, ...) WRAPPER_AS(type, words[function##_##name])

/* EVALUATE(result)(expression) gives the expression's value as a word, or 0 if it is void. */
#define EVALUATE(result) API_PASTE(EVALUATE_, API_FIRST result)
#define EVALUATE_VALUED(expression) ((uintptr_t)(expression))
#define EVALUATE_VOID(expression) ((expression), 0)

#define CALL(name, class, action, returns, ...) \
    SPECIALISED uint64_t forward_##name(void *real, const uint64_t *words __attribute__((unused))) \
    { \
        return EVALUATE(returns)(((name##_call *)real)(API_EACH(FROM_WORD, API_COMMA, name, __VA_ARGS__))); \
    }
#include "common/api/all.def"
#undef CALL
/* clang-format on */

static struct signature signature_of(enum call_id id)
{
    static forward_function *const forwards[CALL_COUNT] = {
#define CALL(name, ...) forward_##name,
#include "common/api/all.def"
#undef CALL
    };
    const struct api_function *row = &api_functions[id];
    return (struct signature){id,        row->class,   row->action, row->arg_count,
                              row->args, forwards[id], false};
}

static OUT_OF_LINE void record_by_table(const struct call *call)
{
    step_record_any(call, signature_of(call->id));
}

static void invoke_by_table(struct call *call)
{
    steps_invoke(call, signature_of(call->id));
}

SPECIALISED uint64_t run_with_hooks(struct signature signature, const uint64_t *words,
                                    const struct binding *binding, void (*invoke)(struct call *))
{
    struct thread *thread =
        steps_are_taken_further_out(thread_self, binding) ? NULL : lifetime_thread();
    if (UNLIKELY(!thread))
        return signature.forward(binding->real, words);
    return steps_run_hooks(signature, words, binding, thread, invoke);
}

static OUT_OF_LINE uint64_t run_by_table(enum call_id id, const uint64_t *words,
                                         const struct binding *binding)
{
    return run_with_hooks(signature_of(id), words, binding, invoke_by_table);
}

/* clang-format off */
#define LAYOUT_ROW(function, type, name, ...) {.layout = API_LAYOUT(function, __VA_ARGS__)},
#define RESULT_ROW(function, valued, type, ...) LAYOUT_ROW(function, type, , __VA_ARGS__)
#define WORDS(...) (const uint64_t[]){API_EACH(WRAPPER_WORD, API_COMMA, , __VA_ARGS__) __VA_OPT__(,) 0}
#define SIGNATURE(name) name##_signature()

#define CALL(name, class, action, returns, ...) \
    static const struct api_arg name##_layouts[] = { \
        API_EACH(LAYOUT_ROW, API_NOTHING, name, __VA_ARGS__) API_APPLY(RESULT_ROW, name, API_OPEN returns)}; \
    \
    SPECIALISED struct signature name##_signature(void) \
    { \
        return (struct signature){CALL_##name, class, action, name##_arg_count, name##_layouts, forward_##name, true}; \
    } \
    \
    static void invoke_##name(struct call *call) \
    { \
        steps_invoke(call, SIGNATURE(name)); \
    } \
    \
    static OUT_OF_LINE uint64_t hooked_##name(API_EACH(API_PARAMETER, API_COMMA, , __VA_ARGS__) __VA_OPT__(,) \
                                              const struct binding *binding) \
    { \
        return run_with_hooks(SIGNATURE(name), WORDS(__VA_ARGS__), binding, invoke_##name); \
    } \
    \
    SPECIALISED uint64_t run_##name(API_EACH(API_PARAMETER, API_COMMA, , __VA_ARGS__) __VA_OPT__(,) \
                                    const struct binding *binding) \
    { \
        struct thread *thread = thread_self; \
        return !IS_HOT(CALL_##name) ? run_by_table(CALL_##name, WORDS(__VA_ARGS__), binding) \
            : shortcuts_launch(SIGNATURE(name), WORDS(__VA_ARGS__), binding, thread) ? CL_SUCCESS \
            : steps_can_go_direct(SIGNATURE(name), WORDS(__VA_ARGS__), thread) || \
              shortcuts_count(SIGNATURE(name), WORDS(__VA_ARGS__), thread, binding) \
            ? steps_run_direct(SIGNATURE(name), WORDS(__VA_ARGS__), binding, thread) \
            : hooked_##name(API_ARGUMENTS(__VA_ARGS__) __VA_OPT__(,) binding); \
    }
#include "common/api/all.def"
#undef CALL
/* clang-format on */

static OUT_OF_LINE cl_int next_argument_end_slowly(cl_kernel kernel, cl_uint index, size_t size,
                                                   const void *value, cl_int status)
{
    struct thread *thread = thread_self;
    if (!thread)
        return status; /* a callback has forked */
    struct call call = {.args = {(uintptr_t)kernel, index, size, (uintptr_t)value},
                        .start = thread->stream.last_ticks,
                        .status = status,
                        .thread = thread};
    call.end = pace_quick_end(&thread->pace, &thread->stream, CALL_clSetKernelArg, call.args[0],
                              call.start);
    pace_interrupt_others(&thread->pace);
    return (cl_int)step_leave_direct(&call, signature_of(CALL_clSetKernelArg));
}

static OUT_OF_LINE cl_int set_first_argument(cl_kernel kernel, cl_uint index, size_t size,
                                             const void *value, const struct binding *binding)
{
    return (cl_int)run_clSetKernelArg(kernel, index, size, value, binding);
}

/* Each way on is a jump, so that none pays for another's stack frame. */
SPECIALISED cl_int set_argument(const uint64_t *words, const struct binding *binding)
{
    struct thread *thread = thread_self;
    cl_kernel kernel = call_as_pointer(words[clSetKernelArg_kernel]);
    cl_uint index = (cl_uint)words[clSetKernelArg_index];
    size_t size = (size_t)words[clSetKernelArg_size];
    const void *value = call_as_pointer(words[clSetKernelArg_value]);
    if (steps_are_taken_further_out(thread, binding))
        return ((clSetKernelArg_call *)binding->real)(kernel, index, size, value);
    return next_argument_is(words, thread)
               ? next_argument_set(kernel, index, size, value, binding, thread)
               : set_first_argument(kernel, index, size, value, binding);
}

/* clang-format off */
#define CALL(name, class, action, returns, ...) \
    WRAPPER_SIGNATURE(name, returns, __VA_ARGS__) \
    { \
        uint64_t word = CALL_##name == CALL_clSetKernelArg ? (uint32_t)set_argument(WORDS(__VA_ARGS__), binding) \
            : run_##name(API_ARGUMENTS(__VA_ARGS__) __VA_OPT__(,) binding); \
        WRAPPER_RETURN(returns, word); \
    }
#include "common/api/all.def"
/* clang-format on */

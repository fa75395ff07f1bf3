#include "entry/wrappers.h"

#include "entry/lifetime.h"
#include "entry/shortcuts.h"

/* The calls of inner loops get steps of their own. That is most of the library's size, so the rest
 * share one copy, which reads the API table as it goes. */
SPECIALISED bool is_hot(enum call_id id)
{
    switch (id) {
    case CALL_clSetKernelArg:
    case CALL_clSetKernelArgSVMPointer:
    case CALL_clEnqueueNDRangeKernel:
    case CALL_clEnqueueReadBuffer:
    case CALL_clEnqueueWriteBuffer:
    case CALL_clFlush:
    case CALL_clFinish:
    case CALL_clWaitForEvents:
    case CALL_clGetEventInfo:
    case CALL_clGetEventProfilingInfo:
    case CALL_clRetainEvent:
    case CALL_clReleaseEvent:
    case CALL_clCreateUserEvent:
    case CALL_clSetUserEventStatus:
    case CALL_clGetDeviceInfo:
    case CALL_clGetCommandQueueInfo:
    case CALL_clRetainContext:
    case CALL_clReleaseContext:
    case CALL_clCreateBuffer:
    case CALL_clRetainMemObject:
    case CALL_clReleaseMemObject:
    case CALL_clCreateKernel:
    case CALL_clReleaseKernel:
    case CALL_clGetKernelWorkGroupInfo:
    case CALL_clGetMemObjectInfo:
    case CALL_clRetainCommandQueue:
    case CALL_clReleaseCommandQueue:
        return true;
    default:
        return false;
    }
}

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
    return (struct signature){id, api_functions[id].arg_count, api_functions[id].args, forwards[id],
                              false};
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
    return steps_run(signature, words, binding, thread, invoke);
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
#define SIGNATURE(name) (struct signature){CALL_##name, name##_arg_count, name##_layouts, forward_##name, true}

#define CALL(name, class, action, returns, ...) \
    static const struct api_arg name##_layouts[] = { \
        API_EACH(LAYOUT_ROW, API_NOTHING, name, __VA_ARGS__) API_APPLY(RESULT_ROW, name, API_OPEN returns)}; \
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
    WRAPPER_SIGNATURE(name, returns, __VA_ARGS__) \
    { \
        struct thread *thread = thread_self; \
        uint64_t word = !is_hot(CALL_##name) ? run_by_table(CALL_##name, WORDS(__VA_ARGS__), binding) \
            : shortcuts_launch(SIGNATURE(name), WORDS(__VA_ARGS__), binding, thread) ? CL_SUCCESS \
            : steps_can_go_direct(SIGNATURE(name), class, WORDS(__VA_ARGS__), thread, binding) || \
              shortcuts_count(CALL_##name, action, WORDS(__VA_ARGS__), thread, binding) \
            ? steps_run(SIGNATURE(name), WORDS(__VA_ARGS__), binding, thread, NULL) \
            : hooked_##name(API_ARGUMENTS(__VA_ARGS__) __VA_OPT__(,) binding); \
        WRAPPER_RETURN(returns, word); \
    }
/* clang-format on */

#include "common/api/all.def"

static OUT_OF_LINE void record_unusual_argument(struct thread *thread, const uint64_t *words,
                                                uint64_t start, uint64_t end, cl_int status)
{
    struct call call;
    memcpy(call.args, words, clSetKernelArg_arg_count * sizeof *words);
    call.thread = thread;
    call.start = start;
    call.end = end;
    call.status = status;
    call.result = 0;
    step_record(&call, SIGNATURE(clSetKernelArg), 0);
}

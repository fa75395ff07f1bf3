#include "entry/wrappers.h"

#include "entry/lifetime.h"
#include "entry/steps.h"

/* clang-format off */

/* What each step needs of one argument: the call, its index and its layout. */
#define LAYOUT(function, ...) ((struct api_layout)API_LAYOUT(function, __VA_ARGS__))
#define AT_ARG(function, name, ...) call, function##_##name, LAYOUT(function, __VA_ARGS__)
#define RESULT_LAYOUT(function, result) API_APPLY(RESULT_LAYOUT_, function, API_OPEN result)
#define RESULT_LAYOUT_(function, valued, type, ...) LAYOUT(function, __VA_ARGS__)

#define KEEP_ARG(function, type, name, ...) \
    call->args[function##_##name] = WRAPPER_WORD(function, type, name, );
#define FORWARD(function, type, ...) WRAPPER_AS(type, step_forward(AT_ARG(function, __VA_ARGS__)))
#define KEEP_OUTPUT(function, type, ...) step_keep_output(AT_ARG(function, __VA_ARGS__));
#define DELIVER(function, type, ...) step_deliver(AT_ARG(function, __VA_ARGS__));
#define MEASURE(function, type, name, ...) \
    size_t name##_count = encoder_count(AT_ARG(function, name, __VA_ARGS__)); \
    bytes += encoder_bytes(AT_ARG(function, name, __VA_ARGS__), name##_count);
#define PUT(function, type, name, ...) \
    at = encoder_put(call, at, call->args[function##_##name], LAYOUT(function, __VA_ARGS__), name##_count);

/* EVALUATE(result)(expression) gives the expression's value as a word, or 0 if it is void. */
#define EVALUATE(result) API_PASTE(EVALUATE_, API_FIRST result)
#define EVALUATE_VALUED(expression) ((uintptr_t)(expression))
#define EVALUATE_VOID(expression) ((expression), 0)

#define EACH(step, name, ...) API_EACH(step, API_NOTHING, name, __VA_ARGS__)
#define LEADING_PARAMETERS(...) API_EACH(API_PARAMETER, API_COMMA, , __VA_ARGS__) __VA_OPT__(,)
#define LEADING_ARGUMENTS(...) API_ARGUMENTS(__VA_ARGS__) __VA_OPT__(,)

#define CALL(name, class, action, returns, ...) \
    SPECIALISED void invoke_##name(struct call *call, bool hooked) \
    { \
        name##_call *real = (name##_call *)call->binding->real; \
        call->status = CL_SUCCESS; \
        step_start(call, CALL_##name, hooked); \
        uint64_t word = EVALUATE(returns)(real(API_EACH(FORWARD, API_COMMA, name, __VA_ARGS__))); \
        call->end = step_ticks(hooked); \
        step_keep_result(call, word, RESULT_LAYOUT(name, returns)); \
        EACH(KEEP_OUTPUT, name, __VA_ARGS__) \
    } \
    \
    static void invoke_hooked_##name(struct call *call) \
    { \
        invoke_##name(call, true); \
    } \
    \
    SPECIALISED void record_##name(const struct call *call, size_t extras_size) \
    { \
        size_t bytes = extras_size; \
        EACH(MEASURE, name, __VA_ARGS__) \
        uint8_t *at = step_open_record(call, CALL_##name, bytes, RESULT_LAYOUT(name, returns)); \
        if (UNLIKELY(!at)) \
            return; \
        EACH(PUT, name, __VA_ARGS__) \
        step_close_record(call, at, extras_size); \
    } \
    \
    SPECIALISED uint64_t run_##name(LEADING_PARAMETERS(__VA_ARGS__) \
                                    const struct binding *binding, struct thread *thread, bool hooked) \
    { \
        struct call call[1]; \
        struct outer_call outer = step_enter(call, CALL_##name, thread, binding); \
        EACH(KEEP_ARG, name, __VA_ARGS__) \
        if (hooked) \
            hooks_run(call, invoke_hooked_##name); \
        else \
            invoke_##name(call, false); \
        EACH(DELIVER, name, __VA_ARGS__) \
        if (!hooked || !call->unrecorded) \
            record_##name(call, hooked ? call->extras_size : 0); \
        return step_leave(call, outer, hooked, RESULT_LAYOUT(name, returns)); \
    } \
    \
    static OUT_OF_LINE API_RESULT_TYPE(returns) general_##name(LEADING_PARAMETERS(__VA_ARGS__) \
                                                               const struct binding *binding) \
    { \
        struct thread *thread = lifetime_thread(); \
        if (UNLIKELY(!thread)) \
            return ((name##_call *)binding->real)(API_ARGUMENTS(__VA_ARGS__)); \
        uint64_t word = run_##name(LEADING_ARGUMENTS(__VA_ARGS__) binding, thread, true); \
        WRAPPER_RETURN(returns, word); \
    } \
    \
    WRAPPER_SIGNATURE(name, returns, __VA_ARGS__) \
    { \
        struct thread *thread = thread_self; \
        if (UNLIKELY(step_is_recorded_further_out(thread, binding))) \
            return ((name##_call *)binding->real)(API_ARGUMENTS(__VA_ARGS__)); \
        if (!step_can_go_direct(CALL_##name, class, action, thread)) \
            return general_##name(LEADING_ARGUMENTS(__VA_ARGS__) binding); \
        uint64_t word = run_##name(LEADING_ARGUMENTS(__VA_ARGS__) binding, thread, false); \
        WRAPPER_RETURN(returns, word); \
    }

/* clang-format on */

#include "common/api/all.def"

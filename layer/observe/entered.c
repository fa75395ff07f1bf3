/* Writes down a call's arguments before it is made, where it may never return: a wait, a launch
 * whose kernel can start, and crash, at once, or a release or a free, which may be mistaken. */
#include "observe/timing/progress.h"
#include "record/config.h"
#include "record/encoder.h"
#include "record/hook.h"
#include "state/kernels.h"

/* Handles are spelt out, so that a reader which skips the record misses no slot. */
static uint8_t *put_handle(uint8_t *at, uint64_t handle)
{
    *at = HANDLE_DEFINE | 1;
    return stream_put_number(at + 1, handle);
}

static uint8_t *put_value(const struct call *call, uint8_t *at, uint64_t value,
                          struct api_layout layout, size_t count)
{
    if (api_wire_of(layout) == WIRE_HANDLE)
        return put_handle(at, value);
    if (api_wire_of(layout) != WIRE_HANDLES || !value || count == ENCODER_UNREAD)
        return encoder_put(call, at, value, layout, count);
    at = stream_put_number(at, POINTEE_COUNT_BASE + count);
    for (size_t i = 0; i < count; i++)
        at = put_handle(at, encoder_element(call_as_pointer(value), i, sizeof(void *)));
    return at;
}

static OUT_OF_LINE void write_arguments(struct call *call)
{
    const struct api_function *function = &api_functions[call->id];
    struct stream *stream = &call->thread->stream;
    size_t counts[API_MAX_ARGS], bytes = (size_t)4 * STREAM_VALUE_BYTES;
    call->status = CL_INVALID_VALUE; /* no pointer has been proved good yet */
    const int count = (int)function->arg_count;
    for (int i = 0; i < count; i++) {
        counts[i] = encoder_count(call, i, function->args[i].layout);
        bytes += encoder_bytes(call, i, function->args[i].layout, counts[i]);
    }
    call->status = CL_SUCCESS;
    const struct kernel_function *kernel = kernels_function(call_role_pointer(call, ROLE_KERNEL));
    uint8_t *at = stream_begin(stream, RECORD_ENTERED, stream->last_ticks, bytes);
    if (!at)
        return;
    at = stream_put_signed(stream_put_number(at, RECORD_FIRST_CALL + call->id), CL_SUCCESS);
    at = put_value(call, at, 0, function->args[function->arg_count].layout, 0);
    for (int i = 0; i < count; i++)
        at = put_value(call, at, call->args[i], function->args[i].layout, counts[i]);
    if (kernel)
        at = stream_put_number(stream_put_number(at, EXTRA_KERNEL), kernel->id);
    stream_commit(stream, at);
}

static bool may_not_return(const struct call *call)
{
    if (api_functions[call->id].action == ACTION_RELEASE)
        return true;
    if (call_has(call->id, ROLE_BLOCKING))
        return call_role(call, ROLE_BLOCKING);
    return !call_has(call->id, ROLE_KERNEL) || config.settings.finish || config.settings.data ||
           progress_is_wanted(queues_find(call_role_pointer(call, ROLE_QUEUE)), call->thread);
}

static void around(struct call *call)
{
    if (!call->unrecorded && may_not_return(call))
        write_arguments(call);
    hook_proceed(call);
}

/* Events are released too often to pay for it. */
static bool wants(enum call_id id)
{
    if (api_functions[id].action == ACTION_RELEASE)
        return api_functions[id].class != CLASS_EVENT;
    return api_functions[id].action == ACTION_WAIT || api_functions[id].action == ACTION_FREE ||
           call_has(id, ROLE_BLOCKING) || (call_enqueues(id) && call_has(id, ROLE_KERNEL));
}

/* The shortcuts are for launches on NVIDIA's devices and for releases of objects that the program
 * is known to hold, which need nothing here. */
HOOK(entered, .stage = STAGE_PROGRAM, .has_shortcut = true, .wants = wants, .around = around);

#include "observe/unwinding.h"

#include "observe/generated_code.h"
#include "os/compiler.h"
#include "os/task.h"
#include "record/hash.h"

#include <unwind.h>

/* Its number in DWARF. On each of these it points to the caller's, and then the return address. */
#if defined(__x86_64__)
enum { FRAME_POINTER = 6 };
#elif defined(__i386__)
enum { FRAME_POINTER = 5 };
#elif defined(__aarch64__)
enum { FRAME_POINTER = 29 };
#else
enum { FRAME_POINTER = -1 };
#endif

struct unwinding {
    struct frames *frames;
    uintptr_t frame_pointer; /* of the last frame; 0 at the stack's true end */
};

static bool is_full(const struct frames *frames)
{
    return frames->count == COUNT_OF(frames->addresses);
}

static void add(struct frames *frames, uintptr_t address)
{
    frames->addresses[frames->count++] = address;
    frames->hash = hash_add(frames->hash, address);
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
    struct unwinding *unwinding = argument;
    uintptr_t address = _Unwind_GetIP(context);
    unwinding->frame_pointer =
        address && FRAME_POINTER >= 0 ? _Unwind_GetGR(context, FRAME_POINTER) : 0;
    if (!address)
        return _URC_END_OF_STACK;
    add(unwinding->frames, address);
    return is_full(unwinding->frames) ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* The register may hold anything, so this reads only the thread's stack, and only upwards. It never
 * hands back to the tables, which would follow a wrong guess to any address. */
__attribute__((no_sanitize("address", "thread"))) static void follow_chain(struct frames *frames,
                                                                           uintptr_t link)
{
    uintptr_t lowest = (uintptr_t)__builtin_frame_address(0), end = task_stack_end(lowest);
    while (!is_full(frames) && link > lowest && link < end && end - link >= 2 * sizeof link &&
           link % sizeof link == 0) {
        const uintptr_t *frame = (const uintptr_t *)link;
        if (!frame[1])
            return;
        add(frames, frame[1]);
        lowest = link;
        link = frame[0];
    }
}

void unwinding_read(struct frames *frames)
{
    struct unwinding unwinding = {frames, 0};
    frames->count = 0;
    frames->hash = 0;
    _Unwind_Backtrace(add_frame, &unwinding);
    frames->by_tables = frames->count;
    if (unwinding.frame_pointer && !is_full(frames) && generated_code_keeps_frame_pointers())
        follow_chain(frames, unwinding.frame_pointer);
}

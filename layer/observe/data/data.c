/* OCLTRACE_DATA: stores all that the program gives the device, and all that it gets back. It only
 * ever reads the program's own memory, and adds no command. */
#include "observe/data/memory.h"
#include "observe/data/uses.h"
#include "os/message.h"
#include "os/readable.h"
#include "record/config.h"
#include "record/facts.h"
#include "record/hook.h"
#include "record/process.h"
#include "state/allocations.h"
#include "state/enqueues.h"
#include "state/kernels.h"

static void begin(void)
{
    if (!config.settings.data)
        return;
    enqueues_follow();
    events_follow_user_events();
    kernels_follow_arguments();
    allocations_follow();
    struct note note = note_new("data");
    note_number(&note, "piece", DATA_PIECE);
    facts_add_lasting(&note);
    if (!config.settings.quiet && !config.settings.purpose && process_is_recording())
        message_say("the trace will hold the program's data; treat it as you would that data");
}

static bool creates_memory(enum call_id id)
{
    return api_functions[id].class == CLASS_MEMORY && api_functions[id].action == ACTION_CREATE;
}

static bool frees_later(enum call_id id)
{
    return api_functions[id].action == ACTION_FREE && call_has(id, ROLE_QUEUE);
}

static bool wants(enum call_id id)
{
    const struct api_function *function = &api_functions[id];
    return config.settings.data &&
           (function->class == CLASS_LAUNCH || function->class == CLASS_TRANSFER ||
            function->action == ACTION_RECORD || creates_memory(id) || frees_later(id) ||
            id == CALL_clSetUserEventStatus);
}

/* Within an allocation, the memory may be the device's own. */
static void transfer(struct call *call, const void *pointer, bool reads,
                     struct command_rider **riders)
{
    struct memory *allocation = memory_at(pointer);
    if (!allocation && !allocations_hold((uintptr_t)pointer))
        (reads ? transfers_read : transfers_write)(call, rows_of_transfer(call, pointer), riders);
    else if (allocation && !reads)
        memory_take_from(allocation, call, rows_of_transfer(call, pointer));
    objects_drop(allocation);
}

/* From host memory to host memory, the device is given nothing, and gives the same back. */
static void copy(struct call *call, struct command_rider **riders)
{
    const void *source = POINTER(call, clEnqueueSVMMemcpy, src);
    transfer(call, source, false, riders);
    if (allocations_hold((uintptr_t)source))
        transfer(call, POINTER(call, clEnqueueSVMMemcpy, dst), true, riders);
}

static void map(struct call *call, struct command_rider **riders)
{
    const void *pointer =
        call->result ? call_as_pointer(call->result) : POINTER(call, clEnqueueSVMMap, pointer);
    cl_map_flags flags =
        call->result ? ARG(call, clEnqueueMapBuffer, flags) : ARG(call, clEnqueueSVMMap, flags);
    struct memory *memory = call->result
                                ? memory_of_handle(POINTER(call, clEnqueueMapBuffer, buffer))
                                : memory_at(pointer);
    if (memory)
        transfers_map(call, rows_of_transfer(call, pointer), flags, memory->part.whole,
                      &memory->mappings, riders);
    objects_drop(memory);
}

static void unmap(struct call *call, struct command_rider **riders)
{
    bool is_svm = call->id != CALL_clEnqueueUnmapMemObject;
    const void *pointer =
        is_svm ? POINTER(call, clEnqueueSVMUnmap, pointer) : rows_host_pointer(call);
    struct memory *memory = is_svm
                                ? memory_at(pointer)
                                : memory_of_handle(POINTER(call, clEnqueueUnmapMemObject, memobj));
    if (memory)
        transfers_unmap(call, pointer, &memory->mappings, riders);
    else
        hook_proceed(call);
    objects_drop(memory);
}

static void enqueue(struct call *call)
{
    enum api_action action = api_functions[call->id].action;
    struct command_rider *riders = NULL;
    uses_begin(call, &riders);
    if (action == ACTION_UNMAP)
        unmap(call, &riders);
    else
        hook_proceed(call);
    bool is_taken = call->status == CL_SUCCESS;
    if (is_taken && (action == ACTION_READ || action == ACTION_WRITE))
        transfer(call, rows_host_pointer(call), action == ACTION_READ, &riders);
    else if (is_taken && action == ACTION_MEMCPY)
        copy(call, &riders);
    else if (is_taken && action == ACTION_MAP)
        map(call, &riders);
    if (riders && is_taken && queues_of_command(call))
        call->command->riders = riders;
    else
        commands_settle_riders(riders, call->thread, false);
}

/* The memory may go at any moment from now on, so it is never read again. */
static void abandon_freed(struct call *call)
{
    void *const *pointers = POINTER(call, clEnqueueSVMFree, pointers);
    size_t count = readable_count(pointers, ARG(call, clEnqueueSVMFree, num_pointers));
    for (size_t i = 0; i < count; i++) {
        struct memory *allocation = memory_at(pointers[i]);
        if (allocation && allocation->owns_whole)
            in_place_abandon(allocation->part.whole);
        objects_drop(allocation);
    }
    hook_proceed(call);
}

static void around(struct call *call)
{
    if (call->unrecorded)
        contents_end("the calls from here on are left out");
    contents_check_room();
    if (contents_have_ended()) {
        hook_proceed(call);
    } else if (frees_later(call->id)) {
        abandon_freed(call);
    } else if (call_enqueues(call->id)) {
        enqueue(call);
    } else {
        if (call->id == CALL_clSetUserEventStatus)
            transfers_look_again(call->thread);
        hook_proceed(call);
        if (creates_memory(call->id) && call->result)
            memory_create(call);
        else if (api_functions[call->id].action == ACTION_RECORD && call->status == CL_SUCCESS)
            uses_record(call);
    }
}

static void enter_child(void)
{
    contents_forget();
    in_place_forget();
    transfers_forget();
}

HOOK(data, .stage = STAGE_DRIVER, .is_slow = true, .begin = begin, .wants = wants, .around = around,
     .enter_child = enter_child);

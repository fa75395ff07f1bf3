#include "observe/data/uses.h"

#include "observe/data/memory.h"
#include "state/allocations.h"
#include "state/kernels.h"

#include <stdlib.h>
#include <string.h>

/* A command buffer has a chain of these as attachments. */
struct recorded_use {
    struct object object;
    struct in_place_part part; /* with a use */
    bool writes;
};

struct visit {
    const struct call *call;
    struct command_rider **riders;
    struct object *command_buffer; /* which the command is added to, or NULL */
};

static void clear_use(void *entry)
{
    objects_drop(((struct recorded_use *)entry)->part.whole);
}

static void record_use(struct object *command_buffer, struct in_place_part part, bool writes)
{
    for (struct object *at = command_buffer->attachment; at; at = at->attachment) {
        struct recorded_use *use = (struct recorded_use *)at;
        if (memcmp(&use->part, &part, sizeof part) == 0) {
            use->writes |= writes;
            return;
        }
    }
    struct recorded_use *use = objects_new(OBJECT_NONE, sizeof *use, clear_use);
    if (!use) {
        contents_end("memory ran out");
        return;
    }
    objects_use(part.whole);
    use->part = part;
    use->writes = writes;
    use->object.attachment = atomic_exchange(&command_buffer->attachment, &use->object);
}

static void visit_part(const struct visit *visit, struct in_place_part part, bool writes)
{
    enum api_action action = api_functions[visit->call->id].action;
    if (!part.whole)
        return;
    if (visit->command_buffer) {
        record_use(visit->command_buffer, part, writes);
        return;
    }
    in_place_use(part, writes, visit->call->thread, visit->riders);
    if (writes && action != ACTION_READ && action != ACTION_MAP)
        transfers_overwrite(in_place_rows(part));
}

/* Takes over the use. */
static void visit_whole(const struct visit *visit, struct memory *memory, bool writes)
{
    if (memory)
        visit_part(visit, memory->part, writes);
    objects_drop(memory);
}

/* A kernel may reach all of an allocation from any pointer into it, even one within a value. */
static void visit_pointers(const struct visit *visit, const uint8_t *bytes, size_t size)
{
    for (uintptr_t word; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        if (in_place_may_hold(word))
            visit_whole(visit, memory_at(call_as_pointer(word)), true);
    }
}

static void visit_kernel(const struct visit *visit, const struct kernel *kernel)
{
    struct arguments *arguments =
        kernel && kernel->arguments ? arguments_copy(kernel->arguments) : NULL;
    for (size_t i = 0; arguments && i < arguments->count; i++) {
        const struct argument *argument = &arguments->at[i];
        if (argument->kind == ARGUMENT_MEMORY)
            visit_whole(visit, memory_of_handle(call_as_pointer(argument->word)), true);
        else if (argument->kind == ARGUMENT_POINTER)
            visit_pointers(visit, argument->small, sizeof argument->word);
        else if (argument->kind == ARGUMENT_VALUE)
            visit_pointers(visit, arguments_bytes(argument), argument->size);
    }
    arguments_free(arguments);
}

static void visit_all_allocations(const struct visit *visit)
{
    struct allocations all = allocations_list();
    for (size_t i = 0; i < all.count; i++)
        visit_whole(visit, memory_at(call_as_pointer(all.at[i].start)), true);
    free(all.at);
}

static void visit_address(const struct visit *visit, const void *address, bool writes)
{
    struct memory *allocation = in_place_may_hold((uintptr_t)address) ? memory_at(address) : NULL;
    size_t size = call_has(visit->call->id, ROLE_BYTES) ? (size_t)call_role(visit->call, ROLE_BYTES)
                                                        : SIZE_MAX;
    if (allocation)
        visit_part(visit, memory_part_at(allocation, address, size), writes);
    objects_drop(allocation);
}

/* A write from an object's own memory only tells the driver what that holds. */
static void visit_object(const struct visit *visit, const void *handle, bool writes)
{
    struct memory *memory = memory_of_handle(handle);
    if (memory && api_functions[visit->call->id].action == ACTION_WRITE) {
        struct rows own = in_place_rows(memory->part);
        writes = (uintptr_t)rows_host_pointer(visit->call) - (uintptr_t)own.start >= own.width;
    }
    visit_whole(visit, memory, writes);
}

/* A driver that keeps a copy on the device may write to the host's on any read or map of it. */
static void visit_transfer(const struct visit *visit)
{
    const struct api_function *function = &api_functions[visit->call->id];
    for (unsigned i = 0; i < function->arg_count; i++) {
        const struct api_arg *arg = &function->args[i];
        void *value = call_as_pointer(visit->call->args[i]);
        bool is_source = strncmp(arg->name, "src", strlen("src")) == 0;
        if (arg->layout.shape != SHAPE_VALUE)
            continue;
        if (arg->layout.style == STYLE_OBJECT)
            visit_object(visit, value, !is_source);
        else if (arg->layout.style == STYLE_HOST)
            visit_address(visit, value, function->action == ACTION_READ);
        else if (arg->layout.style == STYLE_ADDRESS)
            visit_address(visit, value, !is_source && function->action != ACTION_MAP);
    }
}

static void visit_command(const struct visit *visit)
{
    if (call_has(visit->call->id, ROLE_KERNEL))
        visit_kernel(visit, kernels_find(call_role_pointer(visit->call, ROLE_KERNEL)));
    else
        visit_transfer(visit);
}

void uses_begin(const struct call *call, struct command_rider **riders)
{
    const struct api_function *function = &api_functions[call->id];
    const struct visit visit = {call, riders, NULL};
    if (!in_place_any())
        return;
    if (function->action == ACTION_REPLAY) {
        const struct object *buffer = objects_find(
            OBJECT_COMMAND_BUFFER, POINTER(call, clEnqueueCommandBufferKHR, command_buffer));
        for (struct object *at = buffer ? buffer->attachment : NULL; at; at = at->attachment)
            visit_part(&visit, ((struct recorded_use *)at)->part,
                       ((struct recorded_use *)at)->writes);
    } else if (function->action != ACTION_UNMAP && function->action != ACTION_MIGRATE) {
        visit_command(&visit);
    }
    if (function->class == CLASS_LAUNCH && in_place_has_seen_pointers())
        visit_all_allocations(&visit);
}

void uses_record(const struct call *call)
{
    struct object *buffer = objects_find(OBJECT_COMMAND_BUFFER, call_as_pointer(call->args[0]));
    if (buffer && in_place_any())
        visit_command(&(struct visit){call, NULL, buffer});
}

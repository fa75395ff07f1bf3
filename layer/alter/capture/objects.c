#include "alter/capture/objects.h"

#include "os/locks.h"
#include "record/hook.h"
#include "record/table.h"
#include "state/programs.h"

#include <search.h>
#include <stdlib.h>

struct object {
    enum argument_kind kind;
    long references; /* the program's */
};

/* All under LOCK_OBJECTS. */
static struct table objects, kernels, specialised;
static void *allocation_tree;
static size_t allocation_count;

static enum argument_kind kind_of_group(const char *group)
{
    static const struct {
        const char *group;
        enum argument_kind kind;
    } kinds[] = {
        {"mem", ARGUMENT_MEMORY},
        {"buffer", ARGUMENT_MEMORY},
        {"image", ARGUMENT_MEMORY},
        {"pipe", ARGUMENT_MEMORY},
        {"sampler", ARGUMENT_SAMPLER},
        {"queue", ARGUMENT_UNSUPPORTED},
        {"accelerator", ARGUMENT_UNSUPPORTED},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(group, kinds[i].group) == 0)
            return kinds[i].kind;
    return ARGUMENT_UNSET;
}

/* The kind of object that a function creates, retains or releases, if it can be an argument. */
static enum argument_kind kind_counted_by(enum call_id id)
{
    const struct api_function *function = &api_functions[id];
    if (function->action == ACTION_CREATE)
        return kind_of_group(function->args[function->arg_count].group);
    bool counts = function->action == ACTION_RETAIN || function->action == ACTION_RELEASE;
    return counts ? kind_of_group(function->args[0].group) : ARGUMENT_UNSET;
}

static bool sets_pointer(enum call_id id)
{
    return id == CALL_clSetKernelArgSVMPointer || id == CALL_clSetKernelArgSVMPointerARM ||
           id == CALL_clSetKernelArgMemPointerINTEL;
}

static bool sets_argument(enum call_id id)
{
    return id == CALL_clSetKernelArg || id == CALL_clSetKernelArgDevicePointerEXT ||
           sets_pointer(id);
}

bool capture_objects_wants(enum call_id id)
{
    const struct api_function *function = &api_functions[id];
    return kind_counted_by(id) || sets_argument(id) || function->action == ACTION_FREE ||
           id == CALL_clSetProgramSpecializationConstant ||
           (function->action == ACTION_CREATE &&
            (function->class == CLASS_MEMORY || function->class == CLASS_KERNEL));
}

static void count_reference(uint64_t handle, enum argument_kind kind, enum api_action action)
{
    struct object *object = handle ? table_obtain(&objects, handle, sizeof *object) : NULL;
    if (object && action == ACTION_CREATE)
        *object = (struct object){kind, 1};
    else if (object)
        object->references += action == ACTION_RETAIN ? 1 : -1;
}

static const struct object *find_live(uintptr_t handle)
{
    const struct object *object = table_find(&objects, handle);
    return object && object->references > 0 ? object : NULL;
}

/* Overlapping ranges are equal, so an address finds its allocation. */
static int compare_allocations(const void *left, const void *right)
{
    const struct allocation *a = left, *b = right;
    return a->start + a->size <= b->start ? -1 : b->start + b->size <= a->start;
}

static void drop_allocations(struct allocation range)
{
    for (struct allocation **node; (node = tfind(&range, &allocation_tree, compare_allocations));) {
        struct allocation *found = *node;
        tdelete(found, &allocation_tree, compare_allocations);
        free(found);
        allocation_count--;
    }
}

static void add_allocation(const struct call *call)
{
    struct allocation *made = malloc(sizeof *made);
    if (!made)
        return;
    *made = (struct allocation){(uintptr_t)call->result, (size_t)call_role(call, ROLE_BYTES),
                                call->id == CALL_clSVMAlloc      ? CALL_clEnqueueSVMMemcpy
                                : call->id == CALL_clSVMAllocARM ? CALL_clEnqueueSVMMemcpyARM
                                                                 : CALL_clEnqueueMemcpyINTEL};
    drop_allocations(*made);
    if (made->size && tsearch(made, &allocation_tree, compare_allocations))
        allocation_count++;
    else
        free(made);
}

void capture_objects_free_arguments(struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->count; i++)
        free(arguments->at[i].bytes);
    free(arguments->at);
    *arguments = (struct arguments){0};
}

static struct argument copy_argument(struct argument argument)
{
    const void *bytes = argument.bytes;
    if (bytes && (argument.bytes = malloc(argument.size + 1)))
        memcpy(argument.bytes, bytes, argument.size);
    else if (bytes)
        argument.kind = ARGUMENT_UNSET;
    return argument;
}

static struct arguments copy_arguments(uint64_t kernel)
{
    const struct arguments *known = table_find(&kernels, kernel);
    struct arguments copy = {.at = known ? calloc(known->count + 1, sizeof *copy.at) : NULL};
    for (; copy.at && copy.count < known->count; copy.count++)
        copy.at[copy.count] = copy_argument(known->at[copy.count]);
    return copy;
}

/* A new kernel replaces whatever had its address. A clone inherits its model's arguments. */
static void start_kernel(uint64_t kernel, uint64_t model)
{
    struct arguments *arguments = table_obtain(&kernels, kernel, sizeof *arguments);
    if (!arguments)
        return;
    capture_objects_free_arguments(arguments);
    *arguments = copy_arguments(model);
}

static struct argument read_argument(const struct call *call)
{
    if (sets_pointer(call->id))
        return (struct argument){ARGUMENT_POINTER,
                                 .word = (uintptr_t)ARG(call, clSetKernelArgSVMPointer, pointer)};
    if (call->id != CALL_clSetKernelArg)
        return (struct argument){.kind = ARGUMENT_UNSUPPORTED};
    struct argument argument = {.size = (size_t)ARG(call, clSetKernelArg, size),
                                .bytes = POINTER(call, clSetKernelArg, value)};
    if (argument.bytes && argument.size == sizeof argument.word)
        memcpy(&argument.word, argument.bytes, sizeof argument.word);
    const struct object *object = find_live(argument.word);
    argument.kind = object ? object->kind : argument.bytes ? ARGUMENT_VALUE : ARGUMENT_EMPTY;
    return copy_argument(argument);
}

static void set_argument(const struct call *call)
{
    size_t index = (size_t)ARG(call, clSetKernelArg, index);
    struct arguments *all = table_obtain(&kernels, call_role(call, ROLE_KERNEL), sizeof *all);
    if (all && index >= all->count && index <= UINT16_MAX) {
        struct argument *grown = realloc(all->at, (index + 1) * sizeof *grown);
        if (!grown)
            return;
        memset(grown + all->count, 0, (index + 1 - all->count) * sizeof *grown);
        *all = (struct arguments){index + 1, grown};
    }
    if (!all || index >= all->count)
        return;
    free(all->at[index].bytes);
    all->at[index] = read_argument(call);
}

static void take_creation(const struct call *call)
{
    void **handles;
    if (kind_counted_by(call->id))
        count_reference(call->result, kind_counted_by(call->id), ACTION_CREATE);
    else if (api_functions[call->id].class == CLASS_MEMORY && call->result)
        add_allocation(call);
    else if (call->result)
        start_kernel(call->result, call_role(call, ROLE_KERNEL));
    else if (call->id == CALL_clCreateKernelsInProgram)
        for (size_t i = 0, count = call_listed(call, &handles); i < count; i++)
            start_kernel((uintptr_t)handles[i], 0);
}

/* Before the driver, which may give the address to another thread at once. An enqueued free comes
 * later than the call, so those allocations stay until their address is reused. */
static void take_ending(const struct call *call)
{
    lock_take(LOCK_OBJECTS);
    if (api_functions[call->id].action == ACTION_RELEASE)
        count_reference(call->args[0], ARGUMENT_UNSET, ACTION_RELEASE);
    else if (!call_has(call->id, ROLE_QUEUE))
        drop_allocations((struct allocation){(uintptr_t)ARG(call, clSVMFree, pointer), .size = 1});
    lock_drop(LOCK_OBJECTS);
}

void capture_objects_follow(struct call *call, bool chosen)
{
    enum api_action action = api_functions[call->id].action;
    if (action == ACTION_RELEASE || action == ACTION_FREE)
        take_ending(call);
    hook_proceed(call);
    if (call->status != CL_SUCCESS || (sets_argument(call->id) && !chosen))
        return;
    bool specialises = call->id == CALL_clSetProgramSpecializationConstant;
    uint32_t program = specialises ? programs_find(call_as_pointer(call->args[0])).id : 0;

    lock_take(LOCK_OBJECTS);
    if (specialises)
        table_put(&specialised, program, &specialised);
    else if (sets_argument(call->id))
        set_argument(call);
    else if (action == ACTION_RETAIN)
        count_reference(call->args[0], ARGUMENT_UNSET, action);
    else if (action == ACTION_CREATE)
        take_creation(call);
    lock_drop(LOCK_OBJECTS);
}

struct arguments capture_objects_arguments(cl_kernel kernel)
{
    lock_take(LOCK_OBJECTS);
    struct arguments copy = copy_arguments((uintptr_t)kernel);
    for (struct argument *at = copy.at; at && at < copy.at + copy.count; at++) {
        const struct object *object = find_live(at->word);
        at->is_released = (at->kind == ARGUMENT_MEMORY || at->kind == ARGUMENT_SAMPLER) &&
                          (!object || object->kind != at->kind);
    }
    lock_drop(LOCK_OBJECTS);
    return copy;
}

static struct allocations listing; /* twalk() passes no context */

static void list_allocation(const void *node, VISIT visit, int depth __attribute__((unused)))
{
    if (visit == postorder || visit == leaf)
        listing.at[listing.count++] = **(struct allocation *const *)node;
}

struct allocations capture_objects_allocations(void)
{
    lock_take(LOCK_OBJECTS);
    listing = (struct allocations){.at = calloc(allocation_count + 1, sizeof *listing.at)};
    if (listing.at)
        twalk(allocation_tree, list_allocation);
    struct allocations copy = listing;
    lock_drop(LOCK_OBJECTS);
    return copy;
}

const struct allocation *capture_objects_find(const struct allocations *all, uintptr_t address)
{
    struct allocation key = {address, .size = 1};
    return all->count ? bsearch(&key, all->at, all->count, sizeof key, compare_allocations) : NULL;
}

bool capture_objects_has_pointer(const struct allocations *all, const void *bytes, size_t size)
{
    if (!all->count)
        return false;
    const struct allocation *last = &all->at[all->count - 1];
    uintptr_t lowest = all->at[0].start, span = last->start + last->size - lowest, word;
    for (size_t at = 0; size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        if (word - lowest < span && capture_objects_find(all, word))
            return true;
    }
    return false;
}

bool capture_objects_is_specialised(uint32_t program_id)
{
    return table_find(&specialised, program_id);
}

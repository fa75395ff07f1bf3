#include "state/allocations.h"

#include "os/locks.h"
#include "os/readable.h"
#include "record/hook.h"
#include "state/objects.h"

#include <search.h>
#include <stdlib.h>

static bool is_following;

/* Under LOCK_OBJECTS. */
static void *allocation_tree;
static size_t allocation_count;

/* Overlapping ranges are equal, so an address finds its allocation. */
static int compare_allocations(const void *left, const void *right)
{
    const struct allocation *a = left, *b = right;
    return a->start + a->size <= b->start ? -1 : b->start + b->size <= a->start;
}

/* Under LOCK_OBJECTS. */
static struct allocation *find(struct allocation range)
{
    struct allocation **node = tfind(&range, &allocation_tree, compare_allocations);
    return node ? *node : NULL;
}

static struct allocation *take_out(struct allocation range)
{
    lock_take(LOCK_OBJECTS);
    struct allocation *found = find(range);
    if (found) {
        tdelete(found, &allocation_tree, compare_allocations);
        allocation_count--;
    }
    lock_drop(LOCK_OBJECTS);
    return found;
}

static void drop_allocations(struct allocation range)
{
    for (struct allocation *found; (found = take_out(range)); free(found))
        objects_drop(found->attachment);
}

static void put_in(struct allocation *allocation)
{
    drop_allocations(*allocation);
    lock_take(LOCK_OBJECTS);
    bool is_in = allocation->size && tsearch(allocation, &allocation_tree, compare_allocations);
    allocation_count += is_in;
    lock_drop(LOCK_OBJECTS);
    if (!is_in) {
        objects_drop(allocation->attachment);
        free(allocation);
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
                                                                 : CALL_clEnqueueMemcpyINTEL,
                                NULL};
    put_in(made);
}

bool allocations_hold(uintptr_t address)
{
    lock_take(LOCK_OBJECTS);
    bool holds = find((struct allocation){address, .size = 1});
    lock_drop(LOCK_OBJECTS);
    return holds;
}

void *allocations_attachment(uintptr_t address)
{
    lock_take(LOCK_OBJECTS);
    const struct allocation *found = find((struct allocation){address, .size = 1});
    void *attachment = found ? objects_use(found->attachment) : NULL;
    lock_drop(LOCK_OBJECTS);
    return attachment;
}

void allocations_attach(uintptr_t address, struct object *attachment)
{
    lock_take(LOCK_OBJECTS);
    struct allocation *found = find((struct allocation){address, .size = 1});
    struct object *spare = found ? found->attachment : attachment;
    if (found)
        found->attachment = attachment;
    lock_drop(LOCK_OBJECTS);
    objects_drop(spare);
}

static struct allocations listing; /* twalk() passes no context */

static void list_allocation(const void *node, VISIT visit, int depth __attribute__((unused)))
{
    if (visit == postorder || visit == leaf)
        listing.at[listing.count++] = **(struct allocation *const *)node;
}

struct allocations allocations_list(void)
{
    lock_take(LOCK_OBJECTS);
    listing = (struct allocations){.at = calloc(allocation_count + 1, sizeof *listing.at)};
    if (listing.at)
        twalk(allocation_tree, list_allocation);
    struct allocations copy = listing;
    lock_drop(LOCK_OBJECTS);
    return copy;
}

const struct allocation *allocations_find(const struct allocations *all, uintptr_t address)
{
    struct allocation key = {address, .size = 1};
    return all->count ? bsearch(&key, all->at, all->count, sizeof key, compare_allocations) : NULL;
}

bool allocations_are_named_in(const struct allocations *all, const void *bytes, size_t size)
{
    if (!all->count)
        return false;
    const struct allocation *last = &all->at[all->count - 1];
    uintptr_t lowest = all->at[0].start, span = last->start + last->size - lowest, word;
    for (size_t at = 0; size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        if (word - lowest < span && allocations_find(all, word))
            return true;
    }
    return false;
}

static bool wants(enum call_id id)
{
    const struct api_function *function = &api_functions[id];
    bool allocates = function->action == ACTION_CREATE &&
                     function->args[function->arg_count].layout.style == STYLE_ADDRESS;
    return is_following && (allocates || function->action == ACTION_FREE);
}

/* No later command may use them. A program that passes a function frees them in that, if at all. */
static void free_later(struct call *call)
{
    void *const *pointers = POINTER(call, clEnqueueSVMFree, pointers);
    size_t count = (cl_uint)ARG(call, clEnqueueSVMFree, num_pointers);
    bool frees = !ARG(call, clEnqueueSVMFree, notify) && readable_count(pointers, count);
    struct allocation **taken = frees ? calloc(count, sizeof(void *)) : NULL;
    for (size_t i = 0; taken && i < count; i++)
        taken[i] = take_out((struct allocation){(uintptr_t)pointers[i], .size = 1});
    hook_proceed(call);
    for (size_t i = 0; taken && i < count; i++) {
        if (taken[i] && call->status != CL_SUCCESS) {
            put_in(taken[i]);
        } else if (taken[i]) {
            objects_drop(taken[i]->attachment);
            free(taken[i]);
        }
    }
    free(taken);
}

/* An allocation goes before the driver has the call, which may give the address to another thread
 * at once. */
static void around(struct call *call)
{
    const struct api_function *function = &api_functions[call->id];
    if (call_has(call->id, ROLE_QUEUE)) {
        free_later(call);
        return;
    }
    if (function->action == ACTION_FREE)
        drop_allocations(
            (struct allocation){(uintptr_t)call->args[function->arg_count - 1], .size = 1});
    hook_proceed(call);
    if (call->result)
        add_allocation(call);
}

HOOK(allocations, .stage = STAGE_INNERMOST, .wants = wants, .around = around);

void allocations_follow(void)
{
    is_following = true;
    hook_widen(&allocations_hook);
}

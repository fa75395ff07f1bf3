#include "state/allocations.h"

#include "os/locks.h"
#include "record/hook.h"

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

/* An enqueued free comes later than its call, so that allocation stays until its address is reused.
 */
static bool wants(enum call_id id)
{
    const struct api_function *function = &api_functions[id];
    bool allocates = function->action == ACTION_CREATE &&
                     function->args[function->arg_count].layout.style == STYLE_ADDRESS;
    return is_following &&
           (allocates || (function->action == ACTION_FREE && !call_has(id, ROLE_QUEUE)));
}

static void around(struct call *call)
{
    /* Before the driver, which may give the address to another thread at once. */
    if (api_functions[call->id].action == ACTION_FREE) {
        lock_take(LOCK_OBJECTS);
        drop_allocations((struct allocation){(uintptr_t)ARG(call, clSVMFree, pointer), .size = 1});
        lock_drop(LOCK_OBJECTS);
    }
    hook_proceed(call);
    if (call->result) {
        lock_take(LOCK_OBJECTS);
        add_allocation(call);
        lock_drop(LOCK_OBJECTS);
    }
}

HOOK(allocations, .stage = STAGE_DRIVER, .wants = wants, .around = around);

void allocations_follow(void)
{
    is_following = true;
    hook_widen(&allocations_hook);
}

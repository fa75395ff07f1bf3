#include "record/hook.h"

#include "record/own_time.h"
#include "record/process.h"
#include "record/schema.h"

#include <stdlib.h>

/* Beside the hooks' bits, there are further reasons to keep a call off the direct path. */
enum { MOST_HOOKS = 62 };
#define UNDESCRIBED (UINT64_C(1) << MOST_HOOKS)
#define NO_CYCLE_COUNTER (UINT64_C(2) << MOST_HOOKS)

/* The linker gathers every HOOK between these two. */
extern INTERNAL const struct hook *const first_hook[] __asm__("__start_ocltrace_hooks");
extern INTERNAL const struct hook *const end_of_hooks[] __asm__("__stop_ocltrace_hooks");

_Atomic uint64_t hook_masks[CALL_COUNT];
uint64_t hook_shortcut_mask, hook_query_masks[1024];
static const struct hook *hooks[MOST_HOOKS];
static unsigned hook_count;
static uint64_t slow_hooks;

void hook_widen(const struct hook *hook)
{
    for (unsigned place = 0; place < hook_count; place++)
        for (enum call_id id = 0; hooks[place] == hook && id < CALL_COUNT; id++)
            if (hook->wants(id))
                hook_masks[id] |= UINT64_C(1) << place;
}

static void add(const struct hook *hook)
{
    uint64_t bit = UINT64_C(1) << hook_count;
    hook_shortcut_mask |= hook->has_shortcut ? bit : 0;
    slow_hooks |= hook->is_slow ? bit : 0;
    for (size_t i = 0; hook->queries && i < COUNT_OF(hook_query_masks); i++)
        hook_query_masks[i] |= bit;
    for (const cl_uint *query = hook->queries; query && *query; query++)
        hook_query_masks[*query % COUNT_OF(hook_query_masks)] &= ~bit;
    hook_widen(hooks[hook_count++] = hook);
}

void hooks_choose(void)
{
    for (enum call_id id = 0; id < CALL_COUNT; id++) {
        hook_masks[id] = UNDESCRIBED | (clock_counts_cycles ? 0 : NO_CYCLE_COUNTER);
        for (enum api_role role = 0; role < ROLE_COUNT; role++)
            call_roles[id][role] = (int8_t)api_find_role(id, role);
    }
    if (end_of_hooks - first_hook > MOST_HOOKS)
        __builtin_trap(); /* in every test, where the last hooks would be left out unnoticed */
    for (const struct hook *const *entry = first_hook; entry < end_of_hooks; entry++)
        if ((*entry)->begin)
            (*entry)->begin();
    for (enum hook_stage stage = 0; stage < STAGE_COUNT; stage++)
        for (const struct hook *const *entry = first_hook; entry < end_of_hooks; entry++)
            if ((*entry)->stage == stage)
                add(*entry);
}

void hooks_enter_child(void)
{
    for (unsigned place = 0; place < hook_count; place++)
        if (hooks[place]->enter_child)
            hooks[place]->enter_child();
}

void hook_proceed(struct call *call)
{
    uint64_t left = call->hooks_left;
    if (left) {
        call->hooks_left = left & (left - 1);
        hooks[__builtin_ctzll(left)]->around(call);
        call->hooks_left = left;
        return;
    }
    uint64_t first_start = call->start;
    *call->thread->error = call->error;
    call->invoke(call);
    call->error = *call->thread->error;
    if (first_start)
        call->start = first_start;
}

static void describe(struct call *call)
{
    if (process_is_recording() && schema_describe(call->id)) {
        hook_masks[call->id] &= ~UNDESCRIBED;
    } else {
        call->unrecorded = true;
        process_count(&process_state()->lost_calls);
    }
}

void hooks_run(struct call *call, void (*invoke)(struct call *))
{
    uint64_t mask = hook_mask(call->id, call_roles[call->id][ROLE_QUERY], call->args);
    call->hooks_left = mask & (UNDESCRIBED - 1);
    call->entered = mask & (slow_hooks | UNDESCRIBED) ? clock_ticks() : 0;
    call->invoke = invoke;
    call->error = *call->thread->error;
    call->start = call->overwritten_event = 0;
    call->status = CL_SUCCESS;
    call->status_unwritten = call->unrecorded = false;
    call->extras = call->first_extras;
    call->extras_size = 0;
    call->extras_room = sizeof call->first_extras;
    call->sequel_count = call->scratch_used = 0;
    call->command = NULL;
    if (UNLIKELY(mask & UNDESCRIBED))
        describe(call);
    hook_proceed(call);
    if (UNLIKELY(!call->start))
        call->start = call->end = clock_ticks();
}

void hooks_finish(struct call *call)
{
    for (unsigned i = 0; i < call->sequel_count; i++)
        call->sequels[i].run(call, call->sequels[i].data);
    if (UNLIKELY(call->entered) && !call->unrecorded) {
        uint64_t now = clock_ticks();
        own_time_write(call->thread, call->entered, call->start, now);
        own_time_write(call->thread, call->end, now, now);
    }
    if (UNLIKELY(call->extras != call->first_extras))
        free(call->extras);
    *call->thread->error = call->error;
}

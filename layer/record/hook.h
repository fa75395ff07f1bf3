/* A hook is a feature that takes part in some calls. Each lives in a file of its own:
 *
 *   static bool wants(enum call_id id) { return id == CALL_clFlush && config.settings.thing; }
 *   static void around(struct call *call) { ...; hook_proceed(call); ... }
 *   HOOK(thing, .stage = STAGE_PROGRAM, .wants = wants, .around = around);
 *
 * A function that no hook wants pays one test. */
#pragma once

#include "record/call.h"

/* From the program's side to the driver's. Hooks of one stage must not rely on their order. */
enum hook_stage {
    STAGE_SELECT,    /* decides what is recorded */
    STAGE_REFUSE,    /* answers in place of all that follows */
    STAGE_PROGRAM,   /* sees what the program asks for and gets */
    STAGE_ALTER,     /* changes it */
    STAGE_DRIVER,    /* sees what the driver is asked and gives */
    STAGE_INNERMOST, /* the same, and is done before the stage above goes on */
    STAGE_COUNT
};

struct hook {
    enum hook_stage stage;
    bool is_slow;      /* it may take microseconds, which are then recorded as our own */
    bool has_shortcut; /* entry/shortcuts.h does its work for the commonest calls */
    /* Runs once, at the first call, to load what the hook needs and to ask for state. */
    void (*begin)(void);
    /* Asked for each function after that, and again by hook_widen(). */
    bool (*wants)(enum call_id id);
    /* If it is not NULL, the only queries that are wanted of those functions, and then a 0. */
    const cl_uint *queries;
    /* Calls hook_proceed(), or sets the outcome itself. It puts back any argument that it
     * changed, since the trace holds the program's own. It need not preserve errno. */
    void (*around)(struct call *call);
    /* Runs in a forked child, where no other thread is left. */
    void (*enter_child)(void);
};

#define HOOK(name, ...)                                   \
    static const struct hook name##_hook = {__VA_ARGS__}; \
    static const struct hook *const name##_entry          \
        __attribute__((used, section("ocltrace_hooks"))) = &name##_hook

/* Passes the call to the next hook, or to the driver. It may be called again, to retry. */
void hook_proceed(struct call *call);

/* Has `run` run once the call is in the trace, after those that were deferred before it. Returns
 * `size` bytes that last until then, and that `run` is given. */
static inline void *hook_defer(struct call *call, call_sequel *run, size_t size)
{
    uint64_t *data = call->scratch + call->scratch_used;
    call->scratch_used += (unsigned)((size + sizeof *data - 1) / sizeof *data);
    call->sequels[call->sequel_count++] = (struct sequel){run, data};
    return data;
}

/* For a hook that has come to want more functions than it did. */
void hook_widen(const struct hook *hook);

/* For each function, a bit for each hook that wants it. Only a 0 lets calls go direct. */
extern INTERNAL _Atomic uint64_t hook_masks[CALL_COUNT];

extern INTERNAL uint64_t hook_shortcut_mask;

/* For each query, by its low bits, the hooks that do not want it. */
extern INTERNAL uint64_t hook_query_masks[1024];

static inline uint64_t hook_mask(enum call_id id, int query_index, const uint64_t *args)
{
    uint64_t mask = atomic_load_explicit(&hook_masks[id], memory_order_acquire);
    return query_index < 0
               ? mask
               : mask & ~hook_query_masks[args[query_index] % COUNT_OF(hook_query_masks)];
}

void hooks_choose(void);
void hooks_enter_child(void);

/* The two halves of a call that has hooks: up to its record, and after it. */
void hooks_run(struct call *call, void (*invoke)(struct call *));
void hooks_finish(struct call *call);

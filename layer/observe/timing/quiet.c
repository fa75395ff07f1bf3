#include "observe/timing/quiet.h"

#include "os/task.h"
#include "record/hook.h"
#include "state/callback.h"
#include "state/commands.h"

#include <stdlib.h>

struct leftover {
    struct leftover *next;
    struct loader *loader;
    cl_program program;
    cl_mem buffer;
};

static atomic_long long_commands;
static struct leftover *_Atomic leftovers;

void quiet_count_long(int change)
{
    long_commands += change;
}

bool quiet_is_now(struct thread *thread)
{
    if (!thread || callback_is_inside(NULL) || events_any_unset())
        return false;
    if (long_commands)
        commands_poll(NULL, thread, POLL_OR_SKIP);
    return !long_commands;
}

static void release_all(struct thread *thread)
{
    bool by_symbol = thread->by_symbol;
    for (struct leftover *at = atomic_exchange(&leftovers, NULL), *next; at; at = next) {
        thread->by_symbol = at->loader->way != WAY_LAYER;
        if (at->program && !at->loader->retired)
            DRIVER(at->loader, clReleaseProgram)(at->program);
        if (at->buffer && !at->loader->retired)
            DRIVER(at->loader, clReleaseMemObject)(at->buffer);
        next = at->next;
        free(at);
    }
    thread->by_symbol = by_symbol;
}

/* Never in a callback: the last release ends the context, and the driver's thread with it. After a
 * release the device is idle, so the launches of a queue that has gone are over, and that may leave
 * more to release. */
static void release_leftovers(struct thread *thread)
{
    enum { MOST_NAPS = 20, NAP_NS = 100 * 1000 };
    while (leftovers && quiet_is_now(thread)) {
        release_all(thread);
        commands_poll(NULL, thread, POLL_OR_SKIP);
        for (int naps = 0; naps < MOST_NAPS && callback_is_running(); naps++)
            task_sleep(NAP_NS); /* a callback of ours may have been there first */
    }
}

static void after(struct call *call, void *data __attribute__((unused)))
{
    release_leftovers(call->thread);
}

static atomic_bool is_in_use;

/* What we hold keeps the context alive, so every way of letting go of it is a time to look. */
static bool wants(enum call_id id)
{
    return is_in_use && (id == CALL_clFinish || id == CALL_clWaitForEvents ||
                         id == CALL_clReleaseContext || id == CALL_clReleaseProgram ||
                         id == CALL_clReleaseKernel || id == CALL_clReleaseCommandQueue ||
                         id == CALL_clReleaseEvent || id == CALL_clReleaseMemObject);
}

static void around(struct call *call)
{
    hook_proceed(call);
    if (leftovers)
        hook_defer(call, after, 0);
}

static void enter_child(void)
{
    leftovers = NULL;
    long_commands = 0;
}

HOOK(quiet, .stage = STAGE_SELECT, .wants = wants, .around = around, .enter_child = enter_child);

void quiet_release(struct loader *loader, cl_program program, cl_mem buffer)
{
    struct leftover *leftover = malloc(sizeof *leftover);
    if (!leftover)
        return;
    *leftover = (struct leftover){leftovers, loader, program, buffer};
    while (!atomic_compare_exchange_weak(&leftovers, &leftover->next, leftover))
        continue;
    release_leftovers(thread_self);
    if (leftovers && !atomic_exchange(&is_in_use, true))
        hook_widen(&quiet_hook);
}

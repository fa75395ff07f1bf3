/* With OCLTRACE_STACKS, an enqueue or a wait that ends a long pause of its thread says how much of
 * that the thread slept. A pause is only known to be long at its end, so the thread's usage is read
 * after every such call, unless the last reading is fresh. */
#include "os/clock.h"
#include "os/task.h"
#include "record/config.h"
#include "record/hook.h"

enum { FRESH_NS = FORMAT_LONG_PAUSE_NS / 4 };

static THREAD_LOCAL struct pause {
    uint64_t since_ns, read_ns;
    struct task_usage usage; /* at `read_ns` */
} latest;

/* A thread that never went to sleep was only kept from a processor by others. */
static uint64_t slept_ns(uint64_t now_ns)
{
    struct task_usage usage = task_usage();
    uint64_t passed_ns = now_ns - latest.read_ns, used_ns = usage.cpu_ns - latest.usage.cpu_ns;
    return usage.sleeps != latest.usage.sleeps && passed_ns > used_ns ? passed_ns - used_ns : 0;
}

static void around(struct call *call)
{
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (latest.since_ns && now_ns - latest.since_ns >= FORMAT_LONG_PAUSE_NS)
        call_add_extra(call, EXTRA_SLEPT, slept_ns(now_ns));
    hook_proceed(call);
    latest.since_ns = clock_ns(CLOCK_MONOTONIC);
    if (latest.since_ns - latest.read_ns > FRESH_NS) {
        latest.read_ns = latest.since_ns;
        latest.usage = task_usage();
    }
}

static bool wants(enum call_id id)
{
    return config.settings.stacks && (call_enqueues(id) || api_functions[id].action == ACTION_WAIT);
}

static void enter_child(void)
{
    latest = (struct pause){0};
}

/* Inside the hook of the stacks, so that its frames are gone before those are unwound. */
HOOK(sleep, .stage = STAGE_PROGRAM, .is_slow = true, .wants = wants, .around = around,
     .enter_child = enter_child);

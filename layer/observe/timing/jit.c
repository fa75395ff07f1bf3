#include "observe/timing/jit.h"

#include "os/task.h"
#include "record/hook.h"

/* A handler cannot be taken back, and costs 32 bytes. */
enum { MOST_HANDLERS = 4096 };

static atomic_bool is_following, is_exiting;
static atomic_uint handlers, users;

/* Another thread may be making a copy. The wait is bounded, since it may also be this one. */
static void notice_exit(void)
{
    enum { MOST_NAPS = 1000, NAP_NS = 1000 * 1000 };
    if (atomic_exchange(&is_exiting, true))
        return;
    for (int naps = 0; naps < MOST_NAPS && users; naps++)
        task_sleep(NAP_NS);
}

/* Handlers run newest first, so ours must be newer than all of the compiler's. */
void jit_expect_exit(void)
{
    if (handlers < MOST_HANDLERS && !is_exiting) {
        handlers++;
        task_on_exit(notice_exit);
    }
}

bool jit_enter(void)
{
    users++;
    if (!is_exiting)
        return true;
    users--;
    return false;
}

void jit_leave(void)
{
    jit_expect_exit();
    users--;
}

static bool wants(enum call_id id)
{
    return is_following &&
           (id == CALL_clBuildProgram || id == CALL_clCompileProgram || id == CALL_clLinkProgram);
}

static void around(struct call *call)
{
    hook_proceed(call);
    jit_expect_exit();
}

static void enter_child(void)
{
    users = 0;
}

HOOK(jit, .stage = STAGE_DRIVER, .wants = wants, .around = around, .enter_child = enter_child);

void jit_follow(void)
{
    is_following = true;
    hook_widen(&jit_hook);
}

#include "entry/lifetime.h"

#include "entry/copies.h"
#include "observe/generated_code.h"
#include "os/errno_guard.h"
#include "os/jiffy.h"
#include "os/locks.h"
#include "os/message.h"
#include "os/task.h"
#include "record/blob.h"
#include "record/config.h"
#include "record/facts.h"
#include "record/hook.h"
#include "record/identity.h"
#include "record/link.h"
#include "record/process.h"

static pthread_once_t load_once = PTHREAD_ONCE_INIT;
static bool started, configured; /* under LOCK_START */

static void enter_child(void)
{
    locks_reset();
    started = false;
    identity_enter_child(configured);
    clock_mark_origin();
    process_forget();
    blob_forget();
    thread_forget();
    hooks_enter_child();
}

static void load(void)
{
    struct errno_guard guard = errno_guard_begin();
    clock_mark_origin();
    message_bind();
    config_load();
    task_on_fork(enter_child);
    errno_guard_end(guard);
}

/* Another library's constructor may make the first call before this has run. */
__attribute__((constructor)) static void on_load(void)
{
    task_once(&load_once, load);
}

__attribute__((destructor)) static void on_exit_of_process(void)
{
    generated_code_finish();
    struct process_state *state = process_state();
    clock_calibrate(state);
    *shared_word(&state->exit_ticks) = clock_ticks();
    link_flush();
}

struct thread *lifetime_start_thread(void)
{
    if (copies_have_earlier())
        return NULL;
    struct errno_guard guard = errno_guard_begin();
    task_once(&load_once, load);
    link_prepare();
    lock_take(LOCK_START);
    if (!configured) {
        config_report();
        clock_choose();
        jiffy_find();
    }
    if (!started && process_begin())
        facts_begin();
    if (!configured)
        hooks_choose();
    started = configured = true;
    lock_drop(LOCK_START);
    errno_guard_end(guard);
    return thread_start();
}

#include "observe/timing/progress.h"

#include "os/clock.h"
#include "os/shared.h"
#include "record/hook.h"
#include "record/process.h"

/* After a burst, one command in each period. A callback costs under a hundredth of that. */
enum { BURST = 1024, PERIOD_NS = 200 * 1000 };

/* The commands of a lane end in order, so its newest news covers all before. */
struct lane {
    const struct queue *queue;
    uint64_t newest;
};

static struct mutex lock;
static struct lane lanes[PROCESS_LANES];
static _Atomic int64_t resume_ticks;

bool progress_is_wanted(const struct queue *queue, const struct thread *thread)
{
    return queue && queue->quirks.runs_in_process && queue->has_callbacks &&
           (int64_t)thread->stream.last_ticks >=
               atomic_load_explicit(&resume_ticks, memory_order_relaxed);
}

static void spend(int64_t now)
{
    uint64_t tick_ns = *shared_word(&process_state()->tick_ns) | 1;
    int64_t period = (int64_t)(((uint64_t)PERIOD_NS << FORMAT_TICK_SHIFT) / tick_ns);
    int64_t earliest = now - BURST * period;
    resume_ticks = (resume_ticks > earliest ? resume_ticks : earliest) + period;
}

static void CL_CALLBACK on_end(cl_event event __attribute__((unused)),
                               cl_int status __attribute__((unused)), void *tag)
{
    struct process_lane *lane = &process_state()->lanes[(uintptr_t)tag % PROCESS_LANES];
    _Atomic uint64_t *newest = shared_word(&lane->command);
    uint64_t id = (uintptr_t)tag / PROCESS_LANES, known = *newest;
    while (known < id && !atomic_compare_exchange_weak(newest, &known, id))
        continue;
    *shared_word(&lane->ticks) = clock_ticks();
}

/* Returns PROCESS_LANES if there is none. Threads that share a queue may come out of order. */
static size_t choose_lane(const struct command *command)
{
    size_t chosen = PROCESS_LANES;
    for (size_t i = PROCESS_LANES; i-- > 0;) {
        if (lanes[i].newest > command->id)
            continue;
        if (lanes[i].queue == command->queue && command->queue->in_order)
            return i;
        if (*shared_word(&process_state()->lanes[i].command) == lanes[i].newest)
            chosen = i;
    }
    return chosen;
}

void progress_follow(struct call *call)
{
    const struct command *command = call->command;
    if (!progress_is_wanted(command->queue, call->thread) || call_role(call, ROLE_BLOCKING) ||
        call_only_orders(call->id) || command->id > UINTPTR_MAX / PROCESS_LANES)
        return;
    mutex_lock(&lock);
    spend((int64_t)call->end);
    size_t lane = choose_lane(command);
    if (lane < PROCESS_LANES)
        lanes[lane] = (struct lane){command->queue, command->id};
    mutex_unlock(&lock);
    if (lane < PROCESS_LANES &&
        DRIVER(call_loader(call), clSetEventCallback)(
            command->event, CL_COMPLETE, on_end,
            call_as_pointer(command->id * PROCESS_LANES + lane)) == CL_SUCCESS)
        call_add_extra(call, EXTRA_LANE, lane + 1);
}

void progress_forget(void)
{
    lock = (struct mutex){0};
    memset(lanes, 0, sizeof lanes);
}

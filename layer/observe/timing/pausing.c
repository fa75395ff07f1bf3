#include "observe/timing/pausing.h"

#include "os/task.h"

/* The parts of `profiling_users`. */
enum { IS_PAUSING = 1, ONE_USER = 2 };

static void set_paused(struct queue *queue, bool pauses)
{
    if (DRIVER(queue->loader, clSetCommandQueueProperty)(
            queue->object.handle, CL_QUEUE_PROFILING_ENABLE, !pauses, NULL) == CL_SUCCESS)
        queue->profiling_paused = pauses;
}

void pausing_pause(struct queue *queue)
{
    unsigned none = 0;
    if (queue->profiling_paused || !queue->hides_profiling || !queue->quirks.can_pause_profiling ||
        !atomic_compare_exchange_strong(&queue->profiling_users, &none, IS_PAUSING))
        return;
    set_paused(queue, true);
    queue->profiling_users -= IS_PAUSING;
}

/* The wait for a pause that is under way is bounded, since the driver may be holding that up. */
void pausing_hold_off(struct queue *queue)
{
    enum { MOST_NAPS = 1000, NAP_NS = 10 * 1000 };
    queue->profiling_users += ONE_USER;
    for (int naps = 0; naps < MOST_NAPS && queue->profiling_users & IS_PAUSING; naps++)
        task_sleep(NAP_NS);
    if (queue->profiling_paused && queue->hides_profiling)
        set_paused(queue, false);
}

void pausing_allow(struct queue *queue)
{
    queue->profiling_users -= ONE_USER;
}

/* quick_calls MODE: long runs of calls that have nothing to wait for. Each sets an argument to its
 * own number. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <pthread.h>
#include <semaphore.h>

enum { CALLS = 3000, TURN = 25 };

static int count;
static sem_t turns[2];

static void start(void)
{
    rig_setup_with("kernel void k(global int *p, int a, long b, int4 c) {}", "k");
}

static void set_next(void)
{
    MUST(clSetKernelArg(rig.kernel, 1, sizeof count, &count));
    count++;
}

/* Every hundredth names an argument that does not exist. */
static void sizes(void)
{
    start();
    for (; count < CALLS; count++) {
        cl_uint index = 1 + (cl_uint)count % 3;
        cl_int status = clSetKernelArg(rig.kernel, count % 100 == 99 ? 99 : index,
                                       (size_t)2 << index, &(cl_int4){.s = {count}});
        MUST((status != CL_SUCCESS) != (count % 100 == 99));
    }
}

static void queries(void)
{
    start();
    for (size_t size; count < CALLS; count++)
        MUST(clGetMemObjectInfo(rig.counter, CL_MEM_SIZE, sizeof size, &size, NULL));
}

static void pausing(void)
{
    start();
    while (count < CALLS) {
        if (count == CALLS / 2)
            rig_sleep_ms(30);
        set_next();
    }
}

static void *take_turns(void *own)
{
    for (int turn = 0; turn < CALLS / TURN / 2; turn++) {
        sem_wait(own);
        for (int i = 0; i < TURN; i++)
            set_next();
        sem_post(&turns[own == turns]);
    }
    return NULL;
}

static void in_turns(void)
{
    pthread_t other;
    start();
    MUST(sem_init(&turns[0], 0, 1) || sem_init(&turns[1], 0, 0));
    MUST(pthread_create(&other, NULL, take_turns, &turns[1]));
    take_turns(&turns[0]);
    MUST(pthread_join(other, NULL));
}

static atomic_int callbacks;

static void CL_CALLBACK set_from_callback(cl_event event, cl_int status, void *sets)
{
    (void)event, (void)status;
    if (sets)
        set_next();
    callbacks++;
}

/* The records of the callbacks lie between those of the calls, and some open a new chunk. */
static void in_callbacks(void)
{
    start();
    cl_event gate = rig_new_user_event(), marker;
    MUST(clEnqueueMarkerWithWaitList(rig.queue, 1, &gate, &marker));
    for (int i = 0; i < 4 * CALLS; i++)
        MUST(clSetEventCallback(marker, CL_COMPLETE, set_from_callback, i % 4 ? NULL : &count));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clFlush(rig.queue));
    MUST(!rig_await(&callbacks, 4 * CALLS, 20000));
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {MODE(sizes), MODE(queries), MODE(pausing), MODE(in_turns),
                                        MODE(in_callbacks)};
    return modes_run(modes, COUNT(modes), argc, argv);
}

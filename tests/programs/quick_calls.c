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

int main(int argc, char **argv)
{
    static const struct mode modes[] = {MODE(sizes), MODE(queries), MODE(pausing), MODE(in_turns)};
    return modes_run(modes, COUNT(modes), argc, argv);
}

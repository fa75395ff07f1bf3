/* checked MODE: programs in which no checker of threads or memory finds a fault. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { THREADS = 4, ROUNDS = 20 };

static void launch_and_wait(cl_command_queue queue)
{
    cl_mem counter = rig_new_counter();
    cl_kernel kernel = rig_new_kernel(rig.program, "sc_add", counter);
    cl_event event;
    MUST(rig_launch(queue, kernel, NULL, &event));
    MUST(clWaitForEvents(1, &event));
    MUST(clReleaseEvent(event));
    MUST(clReleaseKernel(kernel));
    MUST(clReleaseMemObject(counter));
}

static void *use_own_queues(void *unused)
{
    for (int round = 0; round < ROUNDS; round++) {
        cl_command_queue queue = rig_new_queue(0);
        for (int i = 0; i < ROUNDS; i++)
            launch_and_wait(queue);
        MUST(clReleaseCommandQueue(queue));
    }
    return unused;
}

static void in_threads(void *(*work)(void *))
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        MUST(pthread_create(&threads[i], NULL, work, NULL));
    for (size_t i = 0; i < THREADS; i++)
        MUST(pthread_join(threads[i], NULL));
}

static void threads(void)
{
    rig_setup();
    rig_work(1);
    in_threads(use_own_queues);
}

static void *write_unguarded(void *unused)
{
    static volatile int shared;
    shared++;
    return unused;
}

/* The one exception, which a checker must still find. */
static void race(void)
{
    threads();
    in_threads(write_unguarded);
}

/* The driver refuses each call before it follows the pointer. */
static void errors(void)
{
    rig_setup();
    int *small = calloc(1, sizeof *small), *unwritten = malloc(sizeof *unwritten);
    void *forbidden = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(mprotect(forbidden, 1, PROT_NONE));
    *small = 7;
    SHOW(clSetKernelArg(rig.kernel, 5, sizeof *small, small));
    SHOW(clSetKernelArg(rig.kernel, 6, 64, small));
    SHOW(clSetKernelArg(rig.kernel, 7, 4, forbidden));
    SHOW(clWaitForEvents(0, (cl_event *)unwritten));
    char *name = strdup("missing");
    SHOW(clCreateKernel(rig.program, name, NULL) != NULL);
    free(name);
    free(small);
    free(unwritten);
    rig_work(3);
    rig_release();
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {MODE(threads), MODE(race), MODE(errors)};
    return modes_run(modes, COUNT(modes), argc, argv);
}

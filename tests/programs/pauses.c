/* pauses MODE: five rounds, in each of which the host does something else for 10 ms. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <pthread.h>
#include <time.h>

enum { ROUNDS = 5, PAUSE_MS = 10 };

static long processor_us(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000000 + used.tv_nsec / 1000;
}

static void launch(void)
{
    MUST(rig_launch(rig.queue, rig.kernel, NULL, NULL));
}

static __attribute__((noinline)) void compute_between(void)
{
    MUST(clFinish(rig.queue));
    for (long until = processor_us() + PAUSE_MS * 1000L; processor_us() < until;)
        continue;
    MUST(clEnqueueFillBuffer(rig.queue, rig.counter, "", 1, 0, 1, 0, NULL, NULL));
}

static __attribute__((noinline)) void sleep_between(void)
{
    rig_read_counter(rig.queue, rig.counter);
    rig_sleep_ms(PAUSE_MS);
    launch();
}

static void both(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        compute_between();
        sleep_between();
    }
}

static void sleeps(void)
{
    for (int i = 0; i < ROUNDS; i++)
        sleep_between();
}

static void overlaps(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        launch();
        rig_sleep_ms(PAUSE_MS);
    }
    MUST(clFinish(rig.queue));
}

static void builds(void)
{
    MUST(clFinish(rig.queue));
    MUST(clReleaseProgram(rig_build(RIG_KERNEL("late"))));
    rig_work(1);
}

static void *read_slowly(void *unused)
{
    rig_read_counter(rig_new_queue(0), rig.counter);
    return unused;
}

/* Another thread's blocking call has the device at work, and is recorded only when it returns. */
static void beside(void)
{
    pthread_t reader;
    MUST(pthread_create(&reader, NULL, read_slowly, NULL));
    rig_sleep_ms(10L * PAUSE_MS);
    for (int i = 0; i < ROUNDS; i++) {
        MUST(clFinish(rig.queue));
        rig_sleep_ms(PAUSE_MS);
    }
    MUST(pthread_join(reader, NULL));
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {MODE(both), MODE(sleeps), MODE(overlaps), MODE(builds),
                                        MODE(beside)};
    rig_setup();
    return modes_run(modes, COUNT(modes), argc, argv);
}

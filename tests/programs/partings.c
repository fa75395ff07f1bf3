/* Runs whose end is easy to misread: the driver gives up, a kernel is only slow, or the program
 * leaves while a thread waits. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* ---- Aborts ---- */

/* PoCL builds `square`, and misses the symbol only when it loads the kernel for a launch. `hold`
 * keeps that from happening before the launch has returned. */
static void unlinkable(void)
{
    static _Alignas(4096) atomic_int is_released;
    rig_setup_with("kernel void hold(volatile global int *p) { while (!*p) continue; }\n"
                   "kernel void square(global int *p) {\n"
                   "    __asm__ volatile(\".pushsection .data; .dc.a missing; .popsection\");\n"
                   "}",
                   "square");
    cl_mem flag =
        clCreateBuffer(rig.context, CL_MEM_USE_HOST_PTR, sizeof is_released, &is_released, NULL);
    MUST(rig_launch(rig.queue, rig_new_kernel(rig.program, "hold", flag), NULL, NULL));
    MUST(rig_launch(rig.queue, rig.kernel, NULL, NULL));
    is_released = true;
    MUST(clFinish(rig.queue));
}

static const char slow_source[] =
    "kernel void grind(volatile global uint *p) {\n"
    "    for (ulong i = 0; get_global_id(0) && i < 1UL << 40; i++) p[0] += i;\n"
    "}";

/* It takes no time with one work-item, and many minutes with more. */
static void grind(size_t items, size_t group)
{
    MUST(clEnqueueNDRangeKernel(rig.queue, rig.kernel, 1, NULL, &items, &group, 0, NULL, NULL));
}

static void *abort_soon(void *unused)
{
    rig_sleep_ms(300);
    abort();
    return unused;
}

static void start(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, work, argument));
}

/* The number is the work-group size of the second launch. */
static void abort_beside(void)
{
    rig_setup_with(slow_source, "grind");
    grind(1, 1);
    MUST(clFinish(rig.queue));
    grind(2, (size_t)mode_number);
    start(abort_soon, NULL);
    MUST(clFinish(rig.queue));
}

/* ---- Slow kernels ---- */

/* With a number, a small launch comes first. */
static void slow(void)
{
    rig_setup_with(slow_source, "grind");
    if (mode_number)
        grind(1, 1);
    MUST(clFinish(rig.queue));
    grind(64, 1);
    say("ready");
    MUST(clFinish(rig.queue));
}

/* ---- A thread that is left waiting ---- */

static cl_event gates[2];
static atomic_int waits;

static void *wait_for_gates(void *queue)
{
    cl_kernel kernel = rig_new_kernel(rig.program, "sc_add", rig_new_counter());
    for (size_t i = 0; i < COUNT(gates); i++) {
        MUST(rig_launch(queue, kernel, gates[i], NULL));
        waits++;
        MUST(clFinish(queue));
    }
    return NULL;
}

/* The second thread gets `jobs`, and then waits for one more while the first works for `ms`. */
static void leave_waiter(int jobs, long ms)
{
    rig_setup();
    rig_work(1);
    for (size_t i = 0; i < COUNT(gates); i++)
        gates[i] = rig_new_user_event();
    if (jobs)
        MUST(clSetUserEventStatus(gates[0], CL_COMPLETE));
    start(wait_for_gates, rig_new_queue(0));
    rig_await(&waits, jobs + 1, 60000);
    for (; ms > 0; ms -= 20) {
        rig_sleep_ms(20);
        MUST(rig_launch(rig.queue, rig.kernel, NULL, NULL));
        MUST(clFinish(rig.queue));
    }
}

static void forgotten(void)
{
    leave_waiter(0, mode_number);
}

static void forgotten_until_killed(void)
{
    leave_waiter(0, mode_number);
    raise(SIGKILL);
}

static void resting(void)
{
    leave_waiter(1, mode_number);
}

static void set_late(void)
{
    leave_waiter(0, mode_number);
    for (size_t i = 0; i < COUNT(gates); i++)
        MUST(clSetUserEventStatus(gates[i], CL_COMPLETE));
}

/* ---- Leaving without exit() ---- */

static void quit(void)
{
    leave_waiter(0, 200);
    _exit((int)mode_number);
}

/* Nothing happens for so long that a killed process would count as stuck. */
static void quit_after_pause(void)
{
    leave_waiter(0, 0);
    rig_sleep_ms(mode_number);
    _exit(0);
}

/* The shell makes no OpenCL call. It stays until it is killed. */
static void *become_shell(void *unused)
{
    execlp("sh", "sh", "-c", "echo replaced; exec sleep 600", NULL);
    return unused;
}

/* With a number, it is not the first thread that calls exec. */
static void replace(void)
{
    leave_waiter(0, 200);
    if (mode_number)
        start(become_shell, NULL);
    else
        become_shell(NULL);
    pause();
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {
        MODE(unlinkable), MODE(abort_beside),     MODE(slow),     MODE(forgotten),
        MODE(resting),    MODE(quit_after_pause), MODE(set_late), MODE(forgotten_until_killed),
        MODE(quit),       MODE(replace),
    };
    MUST(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
    return modes_run(modes, COUNT(modes), argc, argv);
}

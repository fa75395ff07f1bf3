/* lifetimes MODE [ROUNDS]: objects that come and go. The churn modes print how much the heap grows
 * in ROUNDS rounds, once as many have warmed it up. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void churn(void (*round)(long))
{
    long before = 0;
    rig_setup();
    for (long i = 0; i < 2 * mode_number; i++) {
        if (i == mode_number)
            before = (long)mallinfo2().uordblks;
        round(i);
        /* The heap moves on, as in any server, so that handles get new addresses. */
        for (size_t size = 24; size < 600; size += 16)
            *(volatile char *)malloc(size) = 1;
    }
    say("grew: %ld", (long)mallinfo2().uordblks - before);
}

static void split_device(long round __attribute__((unused)))
{
    const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_device_id parts[256];
    cl_uint count;
    MUST(clCreateSubDevices(rig.device, equally, COUNT(parts), parts, &count));
    while (count)
        MUST(clReleaseDevice(parts[--count]));
}

static void CL_CALLBACK on_built(cl_program program __attribute__((unused)),
                                 void *data __attribute__((unused)))
{
}

static void use_new_program(long round)
{
    char source[128];
    snprintf(source, sizeof source, RIG_KERNEL("k") "// %ld\n", round);
    cl_program program = rig_new_program(source);
    MUST(clBuildProgram(program, 0, NULL, "", on_built, NULL));
    rig_run_once(program, "k");
    MUST(clReleaseProgram(program));
}

static void use_new_queue(long round __attribute__((unused)))
{
    cl_command_queue queue = rig_new_queue(0);
    cl_event first, second;
    MUST(rig_launch(queue, rig.kernel, NULL, &first));
    MUST(rig_launch(rig.queue, rig.kernel, first, &second));
    MUST(clReleaseCommandQueue(queue));
    MUST(clWaitForEvents(1, &second));
    MUST(clReleaseEvent(first) || clReleaseEvent(second));
}

static void sub_devices(void)
{
    churn(split_device);
}

static void programs(void)
{
    churn(use_new_program);
}

static void queues(void)
{
    churn(use_new_queue);
}

/* A kernel gives back the program that the program had released. */
static void program_from_kernel(void)
{
    rig_setup();
    cl_program program = rig_build(RIG_KERNEL("first") RIG_KERNEL("second"));
    cl_kernel first = rig_new_kernel(program, "first", rig.counter);
    MUST(clReleaseProgram(program));
    MUST(clGetKernelInfo(first, CL_KERNEL_PROGRAM, sizeof(void *), &program, NULL));
    rig_run_once(program, "second");
}

static void abandoned_user_event(void)
{
    rig_setup();
    MUST(clReleaseEvent(rig_new_user_event()));
    cl_event event;
    MUST(rig_launch(rig.queue, rig.kernel, NULL, &event));
    say("status: %d", rig_event_status(event));
}

/* Nothing can ever set it, and a launch waits for it. */
static void abandoned_gate(void)
{
    rig_setup();
    cl_event gate = rig_new_user_event();
    MUST(rig_launch(rig.queue, rig.kernel, gate, NULL));
    MUST(clReleaseEvent(gate));
    MUST(rig_launch(rig.queue, rig.kernel, NULL, NULL));
    say("went on");
    _exit(0);
}

static atomic_int has_looked_up;

static void *look_up(void *loader)
{
    while (dlsym(loader, "clFinish"))
        has_looked_up = 1;
    return NULL;
}

static void fork_during_lookups(void)
{
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, look_up, dlopen("libOpenCL.so.1", RTLD_NOW)));
    /* The first lookup allocates, and AddressSanitizer's allocator may stay locked in a child. */
    MUST(!rig_await(&has_looked_up, 1, 10000));
    int status = 0;
    for (long i = 0; i < mode_number && !status; i++) {
        rig_sleep_ms(1);
        if (!fork()) {
            alarm(10);
            _exit(!dlopen("libresolv.so.2", RTLD_NOW));
        }
        wait(&status);
    }
    say("the last child's status: %d", status);
    _exit(0);
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {MODE(sub_devices),
                                        MODE(programs),
                                        MODE(queues),
                                        MODE(program_from_kernel),
                                        MODE(abandoned_user_event),
                                        MODE(abandoned_gate),
                                        MODE(fork_during_lookups)};
    return modes_run(modes, COUNT(modes), argc, argv);
}

/* corners NAME: uses of the API, and of the process, that are easy for a tracer to get wrong. */
#include "support/program/rig.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { FILLS_CHUNKS = 200000 };

static void set_args(long count)
{
    for (long i = 0; i < count; i++)
        MUST(clSetKernelArg(rig.kernel, 0, sizeof(cl_mem), &rig.counter));
}

static void same_event_in_and_out(void)
{
    static const size_t one = 1;
    cl_event event;
    MUST(rig_launch(rig.queue, rig.kernel, NULL, &event));
    MUST(clEnqueueNDRangeKernel(rig.queue, rig.kernel, 1, NULL, &one, &one, 1, &event, &event));
    MUST(clFinish(rig.queue));
}

/* The program learns of the first queue's launch only through the second queue. */
static void through_another_queue(bool by_wait_list)
{
    cl_event first;
    cl_command_queue other = rig_new_queue(0);
    MUST(rig_launch(rig.queue, rig.kernel, NULL, &first));
    MUST(clFlush(rig.queue));
    if (!by_wait_list)
        MUST(clEnqueueWaitForEvents(other, 1, &first));
    MUST(rig_launch(other, rig.kernel, by_wait_list ? first : NULL, NULL));
    MUST(clFinish(other));
    raise(SIGKILL);
}

static void wait_list(void)
{
    through_another_queue(true);
}

static void wait_command(void)
{
    through_another_queue(false);
}

static void CL_CALLBACK on_context_gone(cl_context context, void *flag)
{
    (void)context;
    atomic_store((atomic_int *)flag, 1);
}

/* Releases everything with a launch still gated, and then makes no call that could sweep. */
static void release_in_flight(void)
{
    static atomic_int gone;
    cl_event gate = rig_new_user_event();
    MUST(clSetContextDestructorCallback(rig.context, on_context_gone, &gone));
    MUST(rig_launch(rig.queue, rig.kernel, gate, NULL));
    rig_release();
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clReleaseEvent(gate));
    say("context destroyed: %s", yes_no(rig_await(&gone, 1, 10000)));
}

static void rename_trace(void)
{
    MUST(rename("t.oclt", "moved.oclt"));
    set_args(FILLS_CHUNKS);
}

static void no_descriptors(void)
{
    struct rlimit before;
    MUST(getrlimit(RLIMIT_NOFILE, &before));
    MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, before.rlim_max}));
    set_args(FILLS_CHUNKS);
    MUST(setrlimit(RLIMIT_NOFILE, &before));
    rig_sleep_ms(50);
    rig_work(5);
}

static void own_file_as_stderr(void)
{
    close(STDERR_FILENO);
    MUST(open("own.txt", O_WRONLY | O_CREAT, 0600) != STDERR_FILENO);
    rig_work(1);
}

static void *set_args_while_cancelled(void *done)
{
    pthread_cancel(pthread_self());
    set_args(FILLS_CHUNKS);
    *(bool *)done = true;
    return NULL;
}

static void cancel_pending(void)
{
    pthread_t thread;
    bool done = false;
    MUST(pthread_create(&thread, NULL, set_args_while_cancelled, &done));
    MUST(pthread_join(thread, NULL));
    say("finished: %s", yes_no(done));
}

static void many_args(void)
{
    rig_work(1);
    set_args(FILLS_CHUNKS);
    rig_work(7);
}

static void every_descriptor_in_use(void)
{
    MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}));
    while (dup(STDIN_FILENO) >= 0)
        continue;
    set_args(FILLS_CHUNKS);
}

static atomic_int stopped, accepted_writes;

static void *write_to_stdout(void *unused)
{
    while (!stopped)
        accepted_writes += write(STDOUT_FILENO, "progress\n", 9) > 0;
    return unused;
}

static void *set_one_arg(void *unused)
{
    set_args(1);
    return unused;
}

static void closed_stdout(void)
{
    pthread_t writer, brief;
    close(STDOUT_FILENO);
    MUST(pthread_create(&writer, NULL, write_to_stdout, NULL));
    for (int i = 0; i < 50; i++) {
        MUST(pthread_create(&brief, NULL, set_one_arg, NULL));
        MUST(pthread_join(brief, NULL));
    }
    set_args(FILLS_CHUNKS);
    stopped = true;
    MUST(pthread_join(writer, NULL));
    MUST(accepted_writes);
}

static bool drains_before_fork;

/* Registered before the first OpenCL call, so it runs after any handler of a layer's. */
static void before_fork(void)
{
    if (drains_before_fork)
        rig_work(1);
}

static void call_in_fork_handler(void)
{
    drains_before_fork = true;
    if (fork() == 0)
        _exit(0);
}

static void CL_CALLBACK release_event(cl_event event, cl_int status, void *other)
{
    (void)event, (void)status;
    MUST(clReleaseEvent(other));
}

static void *open_gate_later(void *gate)
{
    rig_sleep_ms(300);
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

/* The first event is gone by the time that the wait returns. */
static void released_during_wait(void)
{
    pthread_t opener;
    cl_event events[3], gate = rig_new_user_event();
    MUST(rig_launch(rig.queue, rig.kernel, NULL, &events[0]));
    MUST(rig_launch(rig.queue, rig.kernel, gate, &events[1]));
    MUST(rig_launch(rig.queue, rig.kernel, NULL, &events[2]));
    MUST(clSetEventCallback(events[1], CL_COMPLETE, release_event, events[0]));
    MUST(pthread_create(&opener, NULL, open_gate_later, gate));
    MUST(clWaitForEvents(COUNT(events), events));
    MUST(pthread_join(opener, NULL));
}

static void overtake_gated_launches(void)
{
    enum { GATED = 1000, FREE = 100 };
    cl_command_queue queue = rig_new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event event, gate = rig_new_user_event();
    for (int i = 0; i < GATED; i++)
        MUST(rig_launch(queue, rig.kernel, gate, NULL));
    for (int i = 0; i < FREE; i++) {
        MUST(rig_launch(queue, rig.kernel, NULL, &event));
        MUST(clWaitForEvents(1, &event));
        MUST(clReleaseEvent(event));
    }
    raise(SIGKILL);
}

static void long_answer(void)
{
    static char source[60000];
    memset(source, ' ', sizeof source - 1);
    cl_program program = rig_new_program(source);
    set_args(FILLS_CHUNKS);
    MUST(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof source, source, NULL));
    rig_work(7);
}

static void semaphore_lists(void)
{
    enum { EXPORT_TYPES = 0x203F, OPAQUE_FD = 0x2055, TYPE = 0x203D, DEVICES = 0x2053 };
    void *(*create)(cl_context, const cl_ulong *, cl_int *) =
        clGetExtensionFunctionAddressForPlatform(rig.platform,
                                                 "clCreateSemaphoreWithPropertiesKHR");
    const cl_ulong list[] = {EXPORT_TYPES,          OPAQUE_FD, 0, TYPE, 1, DEVICES,
                             (uintptr_t)rig.device, 0,         0};
    create(rig.context, list, NULL);
}

/* Each first at the most that a record keeps, and then one longer. */
static void long_lists(void)
{
    enum { KEPT = 65536 };
    static cl_event events[KEPT + 1];
    static char name[KEPT + 2];
    cl_event event = rig_new_user_event();
    MUST(clSetUserEventStatus(event, CL_COMPLETE));
    for (cl_uint count = KEPT; count <= KEPT + 1; count++) {
        for (cl_uint i = 0; i < count; i++)
            events[i] = event;
        MUST(clWaitForEvents(count, events));
        clCreateKernel(rig.program, memset(name, 'k', count), NULL);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } corners[] = {
        {"same_event_in_and_out", same_event_in_and_out},
        {"wait_list", wait_list},
        {"wait_command", wait_command},
        {"release_in_flight", release_in_flight},
        {"rename_trace", rename_trace},
        {"no_descriptors", no_descriptors},
        {"own_file_as_stderr", own_file_as_stderr},
        {"cancel_pending", cancel_pending},
        {"many_args", many_args},
        {"every_descriptor_in_use", every_descriptor_in_use},
        {"closed_stdout", closed_stdout},
        {"call_in_fork_handler", call_in_fork_handler},
        {"released_during_wait", released_during_wait},
        {"overtake_gated_launches", overtake_gated_launches},
        {"long_answer", long_answer},
        {"semaphore_lists", semaphore_lists},
        {"long_lists", long_lists},
    };
    MUST(pthread_atfork(before_fork, NULL, NULL));
    for (size_t i = 0; argc == 2 && i < COUNT(corners); i++) {
        if (strcmp(argv[1], corners[i].name) == 0) {
            rig_setup();
            corners[i].run();
            return 0;
        }
    }
    return 64;
}

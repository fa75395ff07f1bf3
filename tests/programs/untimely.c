/* untimely MODE [NUMBER]: what timing could change, slow down or get wrong on some driver. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { ASLEEP_MS = 500 };

static atomic_bool has_slept;

/* As after a suspend, during which the cycle counter ran on. */
int clock_gettime(clockid_t clock, struct timespec *now) /* NOLINT(*-parameter-name) */
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_MONOTONIC_RAW && has_slept && (now->tv_nsec -= ASLEEP_MS * 1000000L) < 0) {
        now->tv_nsec += 1000000000;
        now->tv_sec--;
    }
    return result;
}

static void sleep_machine(void)
{
    rig_sleep_ms(ASLEEP_MS);
    has_slept = true;
}

/* With NUMBER 1, before the first call. */
static void suspend(void)
{
    if (mode_number)
        sleep_machine();
    rig_setup();
    for (int i = 0; i < 200; i++) {
        if (i == 100 && !mode_number)
            sleep_machine();
        MUST(rig_launch(rig.queue, rig.kernel, NULL, NULL) || clFinish(rig.queue));
    }
}

static void CL_CALLBACK on_freed(cl_mem memory __attribute__((unused)),
                                 void *data __attribute__((unused)))
{
}

static void free_a_buffer(bool has_destructor)
{
    cl_mem buffer = rig_new_counter();
    if (has_destructor)
        MUST(clSetMemObjectDestructorCallback(buffer, on_freed, NULL));
    MUST(clReleaseMemObject(buffer));
}

/* Makes the calls at which the library may look for finished commands, while none can finish. */
static void overlap(void)
{
    rig_setup();
    cl_event gate = rig_new_user_event(), event;
    cl_command_queue other = rig_new_queue(0);
    cl_uint count;
    MUST(rig_launch(rig.queue, rig.kernel, gate, &event) || clFlush(rig.queue));
    rig_launch_many(rig.queue, rig.kernel, 600);
    free_a_buffer(false);
    free_a_buffer(true);
    MUST(clReleaseProgram(rig_build(RIG_KERNEL("other"))));
    MUST(clGetContextInfo(rig.context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL));
    MUST(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, NULL));
    MUST(clEnqueueMarkerWithWaitList(other, 0, NULL, NULL) || clFinish(other));
    MUST(clReleaseCommandQueue(other));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(rig.queue));
    rig_say_counter();
}

/* Each launch is behind a user event of its own, and the newest is let go first. */
static void gates(void)
{
    static cl_event gate[1000], done[COUNT(gate)];
    rig_setup();
    cl_command_queue queue = rig_new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    MUST(mode_number > (long)COUNT(gate));
    for (long i = 0; i < mode_number; i++)
        MUST(rig_launch(queue, rig.kernel, gate[i] = rig_new_user_event(), &done[i]));
    for (long i = mode_number; i--;)
        MUST(clSetUserEventStatus(gate[i], CL_COMPLETE) || clWaitForEvents(1, &done[i]));
}

static void use_queues(bool keeps)
{
    rig_setup();
    for (long i = 0; i < mode_number; i++) {
        cl_command_queue queue = rig_new_queue(0);
        MUST(rig_launch(queue, rig.kernel, NULL, NULL) || clFinish(queue));
        free_a_buffer(true);
        if (!keeps)
            MUST(clReleaseCommandQueue(queue));
    }
}

static void queue_pool(void)
{
    use_queues(true);
}

static void queue_churn(void)
{
    use_queues(false);
}

static void *extension(const char *name)
{
    void *function = clGetExtensionFunctionAddressForPlatform(rig.platform, name);
    MUST(!function);
    return function;
}

/* NUMBER's bits give profiling to the queue that records, and to the one that replays. */
static void replay(void)
{
    rig_setup();
    void *(*create)(cl_uint, const cl_command_queue *, const void *, cl_int *) =
        extension("clCreateCommandBufferKHR");
    cl_int (*record)(void *, void *, void *, cl_kernel, cl_uint, void *, const size_t *, void *,
                     cl_uint, void *, void *, void *) = extension("clCommandNDRangeKernelKHR");
    cl_int (*finalize)(void *) = extension("clFinalizeCommandBufferKHR");
    cl_int (*enqueue)(cl_uint, cl_command_queue *, void *, cl_uint, void *, void *) =
        extension("clEnqueueCommandBufferKHR");
    cl_command_queue first = rig_new_queue(mode_number & 1 ? CL_QUEUE_PROFILING_ENABLE : 0);
    cl_command_queue second = rig_new_queue(mode_number & 2 ? CL_QUEUE_PROFILING_ENABLE : 0);
    void *buffer = create(1, &first, NULL, NULL);
    MUST(record(buffer, NULL, NULL, rig.kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, NULL, NULL));
    MUST(finalize(buffer));
    SHOW(enqueue(1, &second, buffer, 0, NULL, NULL));
    MUST(clFinish(second));
    rig_say_counter();
}

static void shared_memory(void)
{
    rig_setup();
    char *bytes = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, 64, 0);
    cl_event event = NULL;
    SHOW(clEnqueueSVMMemcpy(rig.queue, CL_TRUE, bytes + 16, bytes, 32, 0, NULL, NULL));
    SHOW(clEnqueueSVMMemcpy(rig.queue, CL_TRUE, bytes + 32, bytes, 32, 0, NULL, NULL));
    SHOW(clEnqueueSVMMemcpy(rig.queue, CL_FALSE, bytes + 32, bytes, 32, 0, NULL, &event));
    SHOW(clWaitForEvents(1, &event));
    SHOW(clEnqueueSVMUnmap(rig.queue, bytes, 0, NULL, NULL));
    SHOW(clFinish(rig.queue));
}

static void say_times(cl_event event)
{
    cl_ulong end = 1;
    cl_int status =
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    say("status %d, end %s", status, end > 1 ? "given" : end ? "untouched" : "zero");
}

/* NUMBER says whether the old queue has profiling. The new one is the opposite. */
static void event_outlives_queue(void)
{
    rig_setup();
    cl_command_queue old = rig_new_queue(mode_number ? CL_QUEUE_PROFILING_ENABLE : 0);
    cl_event event;
    MUST(rig_launch(old, rig.kernel, NULL, &event) || clFinish(old) || clReleaseCommandQueue(old));
    say("same address: %s",
        yes_no(rig_new_queue(mode_number ? 0 : CL_QUEUE_PROFILING_ENABLE) == old));
    say_times(event);
}

static void own_event(void)
{
    rig_setup();
    cl_event event, gate = rig_new_user_event();
    cl_command_queue queue;
    cl_command_type type;
    MUST(clEnqueueMarkerWithWaitList(rig.queue, 1, &gate, NULL));
    MUST(rig_launch(rig.queue, rig.kernel, NULL, &event) || clFlush(rig.queue));
    rig_sleep_ms(20);
    say("held back: %s", yes_no(rig_event_status(event) > CL_COMPLETE));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE) || clWaitForEvents(1, &event));
    MUST(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL));
    MUST(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    say("own queue: %s, type %#x", yes_no(queue == rig.queue), type);
    say_times(event);
    SHOW(clEnqueueNDRangeKernel(rig.queue, rig.kernel, 0, NULL, NULL, NULL, 0, NULL, NULL));
    rig_say_counter();
    MUST(clReleaseEvent(event) || clReleaseEvent(gate));
    rig_release();
}

static void *launch_many(void *kernel)
{
    for (long i = 0; i < mode_number; i += 50) {
        rig_launch_many(rig.queue, kernel, 50);
        rig_read_counter(rig.queue, rig.counter);
    }
    return NULL;
}

static void shared_queue(void)
{
    pthread_t threads[2];
    rig_setup();
    for (size_t i = 0; i < COUNT(threads); i++)
        MUST(pthread_create(&threads[i], NULL, launch_many,
                            rig_new_kernel(rig.program, "sc_add", rig.counter)));
    for (size_t i = 0; i < COUNT(threads); i++)
        MUST(pthread_join(threads[i], NULL));
    rig_say_counter();
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {
        MODE(suspend),     MODE(overlap),     MODE(gates),         MODE(queue_pool),
        MODE(queue_churn), MODE(replay),      MODE(shared_memory), MODE(event_outlives_queue),
        MODE(own_event),   MODE(shared_queue)};
    return modes_run(modes, COUNT(modes), argc, argv);
}

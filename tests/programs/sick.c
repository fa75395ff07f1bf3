/* Programs that hang, crash or leak, and healthy ones that look as if they might. Each prints
 * "ready" once its kernels are compiled, and the number is how many milliseconds it then has before
 * an alarm kills it. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* The last two are harmless while the counter's top bit is clear. */
static const char source[] = RIG_KERNEL("produce") RIG_KERNEL(
    "consume") "kernel void arm(global int *p) { *p = -1; }\n"
               "kernel void median(volatile global int *p) { while (*p < 0) continue; }\n"
               "kernel void fft(global int *p) { p[*p < 0 ? 1L << 44 : 0] = 1; }\n";

static cl_kernel produce, consume, arm, median, fft;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void launch(cl_kernel kernel)
{
    MUST(rig_launch(rig.queue, kernel, NULL, NULL));
}

static void set_alarm(void)
{
    struct itimerval time = {.it_value = {mode_number / 1000, mode_number % 1000 * 1000}};
    MUST(setitimer(ITIMER_REAL, &time, NULL));
    say("ready");
}

static void prepare(void)
{
    MUST(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
    rig_setup_with(source, "produce");
    produce = rig.kernel;
    consume = rig_new_kernel(rig.program, "consume", rig.counter);
    median = rig_new_kernel(rig.program, "median", rig.counter);
    fft = rig_new_kernel(rig.program, "fft", rig.counter);
    arm = rig_new_kernel(rig.program, "arm", rig.counter);
}

/* Queries, since a long wait would make the next one look ordinary. */
static void warm_up(void)
{
    cl_event last;
    prepare();
    launch(produce);
    launch(consume);
    launch(median);
    launch(fft);
    MUST(rig_launch(rig.queue, rig_new_kernel(rig.program, "arm", rig_new_counter()), NULL, &last));
    MUST(clFlush(rig.queue));
    rig_poll(last, 50000);
    MUST(clReleaseEvent(last));
    set_alarm();
}

/* The newest command of all is on a queue that nobody waits for. */
static void user_event(void)
{
    cl_event produced;
    warm_up();
    cl_command_queue other = rig_new_queue(0);
    MUST(rig_launch(rig.queue, produce, rig_new_user_event(), &produced));
    MUST(clFlush(rig.queue));
    MUST(rig_launch(other, consume, produced, NULL));
    MUST(rig_launch(rig_new_queue(0), fft, rig_new_user_event(), NULL));
    MUST(clFinish(other));
}

static void run_between(const cl_kernel *bad)
{
    warm_up();
    launch(produce);
    launch(arm);
    launch(*bad);
    launch(consume);
    rig_read_counter(rig.queue, rig.counter);
}

static void endless(void)
{
    run_between(&median);
}

static void crash(void)
{
    run_between(&fft);
}

/* A number of 0 and a pointer's size of local memory look like NULL too. */
static void null_buffer(void)
{
    prepare();
    cl_program program = rig_build("kernel void blur(global int *p, long n, local int *l, global "
                                   "int *out) { l[0] = p[n]; *out = l[n]; }");
    cl_kernel blur = rig_new_kernel(program, "blur", NULL);
    MUST(clSetKernelArg(blur, 0, sizeof(cl_mem), &rig.counter));
    MUST(clSetKernelArg(blur, 1, sizeof(cl_long), &(cl_long){0}));
    MUST(clSetKernelArg(blur, 2, sizeof(cl_mem), NULL));
    MUST(clSetKernelArg(blur, 3, sizeof(cl_mem), mode_number ? NULL : &(cl_mem){NULL}));
    launch(blur);
    SHOW(clFinish(rig.queue));
}

/* A macro hides the parameters, as a binary would. */
static void null_later(void)
{
    prepare();
    cl_program program =
        rig_build("#define OUT global int *out\nkernel void blur(OUT) { *out = 1; }");
    cl_kernel blur = rig_new_kernel(program, "blur", rig.counter);
    launch(blur);
    MUST(clFinish(rig.queue));
    MUST(clSetKernelArg(blur, 0, sizeof(cl_mem), NULL));
    launch(blur);
    SHOW(clFinish(rig.queue));
}

static void host_crash(void)
{
    warm_up();
    abort();
}

static void forked(void)
{
    warm_up();
    MUST(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL));
    if (fork() == 0) {
        set_alarm();
        rig_work(1);
        exit(0);
    }
    wait(NULL);
}

static void CL_CALLBACK do_nothing(cl_event event, cl_int status, void *data)
{
    (void)event, (void)status, (void)data;
}

static void CL_CALLBACK take_lock(cl_event event, cl_int status, void *gate)
{
    (void)event, (void)status;
    pthread_mutex_lock(&lock);
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void wait_for_callback(void(CL_CALLBACK *callback)(cl_event, cl_int, void *))
{
    cl_event produced;
    warm_up();
    cl_event first = rig_new_user_event(), second = rig_new_user_event();
    MUST(rig_launch(rig.queue, produce, first, &produced));
    MUST(clSetEventCallback(produced, CL_COMPLETE, callback, second));
    MUST(rig_launch(rig.queue, consume, second, NULL));
    pthread_mutex_lock(&lock);
    MUST(clSetUserEventStatus(first, CL_COMPLETE));
    MUST(clFinish(rig.queue));
}

static void forgetful_callback(void)
{
    wait_for_callback(do_nothing);
}

static void locking_callback(void)
{
    wait_for_callback(take_lock);
}

static void unflushed(void)
{
    prepare();
    launch(produce);
    set_alarm();
    for (cl_int status = CL_QUEUED; status > CL_COMPLETE; rig_sleep_ms(1)) {
        cl_event marker;
        MUST(clEnqueueMarkerWithWaitList(rig.queue, 0, NULL, &marker));
        status = rig_event_status(marker);
        MUST(clReleaseEvent(marker));
    }
}

static void unflushed_callback(void)
{
    cl_event marker;
    prepare();
    cl_event gate = rig_new_user_event();
    MUST(clEnqueueMarkerWithWaitList(rig.queue, 0, NULL, &marker));
    MUST(clSetEventCallback(marker, CL_COMPLETE, take_lock, gate));
    set_alarm();
    MUST(clWaitForEvents(1, &gate));
}

static void set_event(void)
{
    warm_up();
    MUST(clSetUserEventStatus(rig_new_user_event(), CL_COMPLETE));
}

static void release_twice(void)
{
    warm_up();
    MUST(clReleaseMemObject(rig.counter));
    SHOW(clReleaseMemObject(rig.counter));
}

/* With a number, it waits first. */
static void free_svm(void)
{
    prepare();
    void *memory = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, sizeof(int), 0);
    MUST(clSetKernelArgSVMPointer(produce, 0, memory));
    MUST(rig_launch(rig.queue, produce, mode_number ? NULL : rig_new_user_event(), NULL));
    if (mode_number)
        MUST(clFinish(rig.queue));
    clSVMFree(rig.context, memory);
    abort();
}

/* Keeps the newest `kept` buffers, or with 0 all of them. */
static void allocate(size_t kept)
{
    static cl_mem newest[64];
    warm_up();
    for (size_t i = 0;; i++, rig_sleep_ms(1)) {
        if (kept && newest[i % kept])
            MUST(clReleaseMemObject(newest[i % kept]));
        newest[kept ? i % kept : 0] = rig_new_counter();
    }
}

static void leak(void)
{
    allocate(0);
}

static void fill_ring(void)
{
    size_t size;
    for (int i = 0; i < 100000; i++)
        MUST(clGetMemObjectInfo(rig.counter, CL_MEM_SIZE, sizeof size, &size, NULL));
}

static void dropped_leak(void)
{
    prepare();
    fill_ring();
    leak();
}

static void pool(void)
{
    allocate(64);
}

static void *keep_working(void *queue)
{
    for (;; rig_sleep_ms(5)) {
        MUST(rig_launch(queue, consume, NULL, NULL));
        MUST(clFinish(queue));
    }
    return NULL;
}

static void start_worker(void *(*work)(void *))
{
    pthread_t worker;
    MUST(pthread_create(&worker, NULL, work, rig_new_queue(0)));
}

/* A second thread has work on a buffer of its own. */
static void beside_work(void)
{
    warm_up();
    consume = rig_new_kernel(rig.program, "consume", rig_new_counter());
    start_worker(keep_working);
}

/* One thread waits for a gate while another has work to do first. */
static void patient(void)
{
    beside_work();
    MUST(rig_launch(rig.queue, produce, rig_new_user_event(), NULL));
    MUST(clFinish(rig.queue));
}

static void straggler(void)
{
    beside_work();
    launch(arm);
    launch(median);
    MUST(clFinish(rig.queue));
}

static void *flood(void *queue)
{
    rig_sleep_ms(300);
    fill_ring();
    return keep_working(queue);
}

/* The other thread's calls fill a small ring after the wait has begun. */
static void dropped_straggler(void)
{
    warm_up();
    consume = rig_new_kernel(rig.program, "consume", rig_new_counter());
    start_worker(flood);
    launch(arm);
    launch(median);
    MUST(clFinish(rig.queue));
}

static void polling_straggler(void)
{
    cl_event last;
    beside_work();
    launch(arm);
    MUST(rig_launch(rig.queue, median, NULL, &last));
    MUST(clFlush(rig.queue));
    rig_poll(last, 1000000);
}

static void abandoned(void)
{
    beside_work();
    cl_event gate = rig_new_user_event();
    MUST(rig_launch(rig.queue, produce, gate, NULL));
    MUST(clReleaseEvent(gate));
    MUST(clFinish(rig.queue));
}

/* The kernel has never run before, so nothing says that it should be quick. */
static void long_kernel(void)
{
    prepare();
    set_alarm();
    start_worker(keep_working);
    launch(produce);
    MUST(clFinish(rig.queue));
}

static cl_event jobs[2];

static void *take_jobs(void *queue)
{
    for (size_t i = 0; i < COUNT(jobs); i++) {
        MUST(rig_launch(queue, consume, jobs[i], NULL));
        MUST(clFinish(queue));
    }
    return NULL;
}

/* A worker has had one job, and the next has not come. */
static void idle_service(void)
{
    warm_up();
    for (size_t i = 0; i < COUNT(jobs); i++)
        jobs[i] = rig_new_user_event();
    MUST(clSetUserEventStatus(jobs[0], CL_COMPLETE));
    start_worker(take_jobs);
    pause();
}

static void *stop_soon(void *unused)
{
    rig_sleep_ms(100);
    raise(SIGSTOP);
    return unused;
}

static void stopped(void)
{
    warm_up();
    MUST(rig_launch(rig.queue, produce, rig_new_user_event(), NULL));
    start_worker(stop_soon);
    MUST(clFinish(rig.queue));
}

static void backlog(void)
{
    warm_up();
    rig_launch_many(rig.queue, produce, 400);
    MUST(clFinish(rig.queue));
}

static void three_kernels(void)
{
    prepare();
    launch(produce);
    launch(fft);
    launch(consume);
    SHOW(clFinish(rig.queue));
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {MODE(user_event),
                                        MODE(endless),
                                        MODE(crash),
                                        MODE(stopped),
                                        MODE(dropped_leak),
                                        MODE(null_later),
                                        MODE(dropped_straggler),
                                        MODE(null_buffer),
                                        MODE(host_crash),
                                        MODE(forked),
                                        MODE(forgetful_callback),
                                        MODE(locking_callback),
                                        MODE(unflushed),
                                        MODE(unflushed_callback),
                                        MODE(set_event),
                                        MODE(release_twice),
                                        MODE(free_svm),
                                        MODE(leak),
                                        MODE(pool),
                                        MODE(patient),
                                        MODE(backlog),
                                        MODE(straggler),
                                        MODE(polling_straggler),
                                        MODE(abandoned),
                                        MODE(long_kernel),
                                        MODE(idle_service),
                                        MODE(three_kernels)};
    return modes_run(modes, COUNT(modes), argc, argv);
}

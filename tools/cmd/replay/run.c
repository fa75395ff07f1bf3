#include "cmd/replay/run.h"

#include "cmd/replay/memory.h"
#include "output/json.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_RUNS = 25,
    LEAST_RUNS = 3,
    BUDGET_US = 250 * 1000,         /* for further runs */
    LARGE_OUTPUT_BYTES = 256 << 20, /* too slow to restore unless the user asks */
    SMALLEST_REAL_STAMP = 1000,     /* some drivers give 0, 1, 2 and 3 */
};

/* Returns the kernel's time. */
static uint64_t launch(void)
{
    const struct capture *capture = replay.capture;
    const size_t *local = replay.run->local[0] ? replay.run->local : NULL;
    const size_t *offset = capture->offset;
    cl_event event;
    gint64 began_us = g_get_monotonic_time();
    replay_check(CL(clEnqueueNDRangeKernel)(replay.queue, replay.kernel, capture->dimensions,
                                            offset[0] || offset[1] || offset[2] ? offset : NULL,
                                            capture->global, local, 0, NULL, &event),
                 "launch the kernel");
    replay_check(CL(clWaitForEvents)(1, &event), "finish the kernel");
    uint64_t host_ns = (uint64_t)(g_get_monotonic_time() - began_us) * 1000;
    cl_ulong start = 0, end = 0;
    CL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    CL(clGetEventProfilingInfo)(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    CL(clReleaseEvent)(event);
    return end > start && end >= SMALLEST_REAL_STAMP ? end - start : MAX(host_ns, 1);
}

static bool wants_another(guint done, gint64 began_us)
{
    if (replay.run->runs)
        return done < replay.run->runs;
    size_t bytes = 0;
    for (size_t i = 0; i < replay.capture->memories->len; i++)
        bytes += replay.is_output[i] ? capture_memory(replay.capture, i)->size : 0;
    return bytes < LARGE_OUTPUT_BYTES && done < MOST_RUNS &&
           (done < LEAST_RUNS || g_get_monotonic_time() - began_us < BUDGET_US);
}

static void run_and_time(void)
{
    GArray *times = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    memory_restore(true);
    uint64_t time = launch();
    g_array_append_val(times, time);
    bool repeats = compare_outputs() || !replay.run->times_only_if_right;
    gint64 began_us = g_get_monotonic_time();
    while (repeats && wants_another(times->len, began_us)) {
        memory_restore(false);
        time = launch();
        g_array_append_val(times, time);
    }
    g_array_sort(times, order_numbers);
    const uint64_t *sorted = (void *)times->data;
    JSON_ADD(replay.result, MEMBER("runs", times->len),
             MEMBER("median_ns", sorted[(times->len - 1) / 2]), MEMBER("least_ns", sorted[0]));
}

static void add_limits(void)
{
    size_t group = 0, required[3] = {0}, items[16] = {0};
    CL(clGetKernelWorkGroupInfo)
    (replay.kernel, replay.device, CL_KERNEL_WORK_GROUP_SIZE, sizeof group, &group, NULL);
    CL(clGetKernelWorkGroupInfo)
    (replay.kernel, replay.device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required,
     NULL);
    CL(clGetDeviceInfo)(replay.device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof items, items, NULL);
    json_object_set_new(replay.result, "limits",
                        json_pack("{so s[ooo] sb}", "group", output_json_number(group), "items",
                                  output_json_number(items[0]), output_json_number(items[1]),
                                  output_json_number(items[2]), "fixed", required[0] != 0));
}

G_GNUC_NORETURN static void run_in_child(const struct replay_run *run, int reply)
{
    replay.run = run;
    replay.capture = run->capture;
    replay.result = json_object();
    replay.reply = reply;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(STDERR_FILENO, STDOUT_FILENO); /* what the kernel prints is no part of the report */
    alarm(run->timeout_s);
    replay_context_open();
    program_build_kernel();
    add_limits();
    memory_set_up();
    run_and_time();
    replay_reply();
}

static json_t *describe_death(int status)
{
    g_autofree char *text = !WIFSIGNALED(status) ? g_strdup("the driver ended the process")
                            : WTERMSIG(status) == SIGALRM
                                ? g_strdup("the kernel did not finish in time")
                                : g_strdup_printf("the kernel or its driver crashed (%s)",
                                                  g_strsignal(WTERMSIG(status)));
    return json_pack("{so sb}", "error", output_json_text(text), "crashed", true);
}

json_t *replay_run_perform(const struct replay_run *run)
{
    int ends[2];
    fflush(NULL);
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return json_pack("{so}", "error", output_json_text(g_strerror(errno)));
    if (child == 0)
        run_in_child(run, ends[1]);
    close(ends[1]);
    json_t *result = json_loadfd(ends[0], JSON_DISABLE_EOF_CHECK, NULL);
    close(ends[0]);
    int status = 0;
    waitpid(child, &status, 0);
    return result ? result : describe_death(status);
}

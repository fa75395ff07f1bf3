#include "trace/flush.h"

#include "trace/process.h"
#include "trace/writers.h"

enum {
    PATIENCE_US = 5 * G_USEC_PER_SEC,
    UNASKED_US = 200 * 1000, /* a writer needs no longer than this of its own accord */
    PAUSE_US = 200,
};

struct request {
    struct process *process;
    uint32_t flushes;
    int64_t deadline_us;
    bool was_asked;
};

/* A follower keeps up by itself with a process that is running. */
static bool is_awaited(const struct process *process)
{
    return !process->state.finished && !process->has_stuck_writer && !process->has_ended_writer &&
           (!process->is_listed || (!ocltrace_is_running(&process->public) &&
                                    g_str_equal(process->public.host, g_get_host_name())));
}

static bool is_served(const struct request *request)
{
    struct process *process = request->process;
    process->has_ended_writer = !writers_has_one(process->source, process->id);
    process_read_state(process);
    return process->has_ended_writer || process->state.finished ||
           process->state.flushes != request->flushes;
}

bool flush_await(struct source *source)
{
    if (!source->has_writers)
        return false;
    g_autoptr(GArray) requests = g_array_new(false, false, sizeof(struct request));
    int64_t now = g_get_monotonic_time();
    for (guint i = 0; i < source->processes->len; i++) {
        struct process *process = source->processes->pdata[i];
        if (!is_awaited(process) || !process_read_state(process))
            continue;
        struct request request = {process, process->state.flushes, now,
                                  writers_prod(source, process->id)};
        request.deadline_us += request.was_asked    ? PATIENCE_US
                               : process->is_listed ? 0
                                                    : UNASKED_US;
        g_array_append_val(requests, request);
    }
    for (guint i = 0; i < requests->len; i++) {
        const struct request *request = &g_array_index(requests, struct request, i);
        while (!is_served(request) && g_get_monotonic_time() < request->deadline_us)
            g_usleep(PAUSE_US);
        request->process->has_stuck_writer = request->was_asked && !is_served(request);
    }
    return requests->len > 0;
}

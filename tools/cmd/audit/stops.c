#include "cmd/audit/stops.h"

#include "cmd/audit/hardware.h"
#include "common/api/opencl.h"
#include "common/api/vendors.h"
#include "output/units.h"
#include "output/words.h"
#include "trace/process.h"
#include "trace/string_hash.h"

enum {
    LEAST_AFTERMATH_NS = 1000000000, /* a program that goes on so long has found another way */
};

void stops_add_launches(struct usage_stop *stop, int64_t first_ns, int64_t last_ns)
{
    stop->first_launch_ns = MIN(stop->first_launch_ns, first_ns);
    stop->last_launch_ns = MAX(stop->last_launch_ns, last_ns);
    if (stop->error.time_ns < last_ns)
        stop->error.function = NULL;
}

/* A grave error takes the place of a slight one. */
static void add_to(struct usage_stop *stop, struct usage_stop seen, int64_t last_ns)
{
    if (seen.error.time_ns < stop->last_launch_ns)
        seen.error.time_ns = last_ns;
    bool is_better = !stop->error.function || seen.is_grave > stop->is_grave ||
                     (seen.is_grave == stop->is_grave && seen.error.time_ns < stop->error.time_ns);
    if (seen.error.time_ns < stop->last_launch_ns || !is_better)
        return;
    stop->error = seen.error;
    stop->is_grave = seen.is_grave;
    stop->is_placed = seen.is_placed;
}

static void add(struct usage *usage, struct usage_device *use, struct usage_error error,
                bool is_grave, int64_t last_ns)
{
    struct usage_stop seen = {.error = error, .is_grave = is_grave, .is_placed = use != NULL};
    add_to(&usage->stop, seen, last_ns);
    if (use)
        add_to(&use->stop, seen, last_ns);
    else
        EACH_PTR(struct usage_device, used, usage->used)
            add_to(&used->stop, seen, last_ns);
}

static bool is_grave(const struct ocltrace_call *call)
{
    enum api_action action = call->function->action;
    switch (call->status) {
    case CL_SUCCESS: /* an allocation that gave NULL */
    case CL_DEVICE_NOT_AVAILABLE:
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_RESOURCES:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
    case CL_INVALID_BUFFER_SIZE:
    case CL_INVALID_IMAGE_SIZE:
    case CL_IMAGE_FORMAT_NOT_SUPPORTED:
    case VENDORS_NVIDIA_FAULT:
        return true;
    case CL_INVALID_COMMAND_QUEUE:
        return action == ACTION_WAIT || action == ACTION_LAUNCH;
    default:
        return action == ACTION_LAUNCH || action == ACTION_REPLAY || action == ACTION_BUILD;
    }
}

void stops_add_call(struct usage *usage, struct usage_device *use, const struct ocltrace_call *call,
                    int64_t last_ns)
{
    enum api_action action = call->function->action;
    struct usage_error error = {string_intern(call->function->name), call->status, call->start_ns};
    if (action != ACTION_RETAIN && action != ACTION_RELEASE && action != ACTION_FREE)
        add(usage, use, error, is_grave(call), last_ns);
}

void stops_add_error(struct usage *usage, struct usage_device *use, struct usage_error error,
                     int64_t last_ns)
{
    add(usage, use, error, true, last_ns);
}

const char *stops_tell_error(const struct usage_error *error, const struct usage_device *use)
{
    const char *subject = error->function;
    if (g_str_has_prefix(subject, "A "))
        subject = words_intern("a %s", subject + 2);
    /* Drivers end a command with -1 without meaning the error -1. */
    bool is_named = error->status && error->status != -1;
    return words_intern("%s failed%s%s at %.6f s", subject,
                        is_named ? words_intern(" with %s", words_status(error->status)) : "",
                        use ? words_intern(" on %s", hardware_phrase(use->identity)) : "",
                        (double)error->time_ns / 1e9);
}

/* A device that was busy before can only be said to take over if the error was surely this one's.
 */
static const struct usage_device *successor_of(const struct usage *usage,
                                               const struct usage_device *use)
{
    const struct usage_stop *stop = &use->stop;
    bool was_lost = use->ran && stop->is_placed && stop->is_grave;
    EACH_PTR(const struct usage_device, other, usage->used)
        if (other != use && other->stop.last_launch_ns > stop->error.time_ns &&
            (was_lost || other->stop.first_launch_ns > stop->error.time_ns))
            return other;
    return NULL;
}

static struct fallback fallback_of(const char *error, const char *sequel, bool is_fault,
                                   int64_t until_ns)
{
    return (struct fallback){words_intern("%s, and %s", error, sequel), is_fault, until_ns, sequel};
}

static struct fallback find_move(const struct usage *usage, bool had_run)
{
    EACH_PTR(const struct usage_device, use, usage->devices) {
        if (!use->identity || !use->stop.error.function || use->ran != had_run)
            continue;
        const struct usage_device *next = successor_of(usage, use);
        if (next)
            return fallback_of(stops_tell_error(&use->stop.error, use->stop.is_placed ? use : NULL),
                               words_intern("from then on kernels ran only on %s",
                                            usage->used->len > 1U + had_run
                                                ? "other devices"
                                                : hardware_phrase(next->identity)),
                               had_run, use->stop.error.time_ns);
    }
    return (struct fallback){0};
}

static struct fallback find_halt(const struct usage *usage)
{
    const struct ocltrace_process *process = usage->process;
    const struct usage_stop *stop = &usage->stop;
    if (!stop->error.function)
        return (struct fallback){0};
    int64_t end_ns = MAX(usage->last_ns, process->exited ? process->exit_ns : 0);
    uint64_t rest_ns = span_length((struct span){stop->error.time_ns, end_ns});
    bool is_running = !process->exited && process_is_alive(process);
    if (!stop->is_grave && rest_ns < LEAST_AFTERMATH_NS)
        return (struct fallback){0};
    const char *rest = is_running ? "has run since"
                       : process->exited
                           ? words_intern("ran in the remaining %s", units_time(rest_ns).text)
                           : "ran for the rest of the run";
    return fallback_of(stops_tell_error(&stop->error, NULL), words_intern("no kernel %s", rest),
                       true, is_running ? INT64_MAX : end_ns);
}

struct fallback stops_find_fallback(const struct usage *usage)
{
    struct fallback fallback = {0};
    if (usage->lacks_end || (usage->lacks_calls && usage->stop.last_launch_ns == INT64_MIN))
        return fallback;
    fallback = find_halt(usage);
    if (!fallback.story)
        fallback = find_move(usage, true);
    return fallback.story ? fallback : find_move(usage, false);
}

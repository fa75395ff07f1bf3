#include "cli/reading.h"
#include "cmd/top/view.h"
#include "output/json.h"

#include <unistd.h>

enum { SHORTEST_MS = 50, LONGEST_MS = 60000, NS_PER_MS = 1000000, KERNELS_SHOWN = 30 };

static const struct argp_option options[] = {
    {"interval", 'i', "TIME", 0, "How often to redraw, such as 250ms (default: 1s)", 0},
    {"once", '1', NULL, 0, "Print one view and exit, as when there is no terminal", 0},
    {0},
};

static int interval_ms = 1000;
static bool once;

static void take_option(int key, const char *value)
{
    if (key == '1') {
        once = true;
        return;
    }
    uint64_t ns = command_duration("--interval", value);
    if (ns / NS_PER_MS < SHORTEST_MS || ns / NS_PER_MS > LONGEST_MS)
        command_refuse("--interval %s: it must be from 50ms to 60s", value);
    interval_ms = (int)(ns / NS_PER_MS);
}

static void print_once(struct activity *activity, bool as_json)
{
    activity_update(activity, G_TIME_SPAN_DAY);
    if (!as_json) {
        view_print(activity, stdout, 0, KERNELS_SHOWN);
        return;
    }
    output_json_print(
        stdout, JSON_ADD(view_json(activity),
                         MEMBER("warnings", reading_warnings_json(activity->follower.trace))));
}

static int run(const struct invocation *invocation)
{
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    struct activity *activity = activity_new(trace);
    bool is_shown = true;
    if (once || invocation->json || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        print_once(activity, invocation->json);
    else
        is_shown = screen_show(activity, interval_ms);
    activity_free(activity);
    ocltrace_close(trace);
    return is_shown ? STATUS_OK : STATUS_TROUBLE;
}

COMMAND(.name = "top", .purpose = "A live view of a running program", .order = 110,
        .usage = INPUTS_USAGE, .details = INPUTS_DETAILS, .json = true, .options = options,
        .take_option = take_option, .run = run)

/* Looking for a device in vain is ordinary, unless the program never finds any. */
#include "cmd/check/rule.h"
#include "common/api/opencl.h"

struct search {
    bool has_found;
    const char *function;
    int32_t status;
    uint64_t stack;
    int64_t time_ns;
};

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    struct search *search = in->state;
    const struct ocltrace_call *call = &event->call;
    if (search->has_found)
        return;
    if (call->status == CL_DEVICE_NOT_FOUND || call->status == CL_PLATFORM_NOT_FOUND_KHR)
        *search = (struct search){false, rule_function_name(in, call->function), call->status,
                                  call->stack, call->start_ns};
    else if (!call->failed)
        search->has_found = call->function->api_class != CLASS_DEVICE ||
                            g_str_equal(call->function->name, "clGetDeviceIDs");
}

static void end(struct inspection *in)
{
    const struct search *search = in->state;
    if (search->has_found || !search->function || in->walk->process->skipped_calls ||
        !rule_sees_every_call(in))
        return;
    struct occurrence_key key = {search->function, .numbers = {(uint32_t)search->status}};
    rule_count(in, key, search->stack, search->time_ns)->advice =
        "`ocltrace audit` shows what it asked for, and what there was.";
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_WARNING, "The program found no device: %s failed with %s.",
              seen->key.subject, words_status((int32_t)seen->key.numbers[0]));
}

RULE(.id = "no-device", .reads_totals = true, .state_size = sizeof(struct search),
     .call = take_call, .end = end, .describe = describe)

/* A handle that is given to clSetKernelArg in the place of its address. The call then copies the
 * start of the driver's object, which is the address of the driver's table of functions. Some
 * drivers accept that, and crash at the launch. */
#include "cmd/check/rule.h"

#include "trace/string_hash.h"

#include <string.h>

enum { MOST_PLATFORMS = 16, VALUE = 3 };

struct tables {
    size_t count;
    uint64_t addresses[MOST_PLATFORMS];
};

static void begin(struct inspection *in)
{
    struct tables *tables = in->state;
    const struct ocltrace_note *note;
    for (size_t i = 0; i < MOST_PLATFORMS && (note = ocltrace_note(in->walk->facts, "platform", i));
         i++)
        if (ocltrace_number(note, "dispatch"))
            tables->addresses[tables->count++] = ocltrace_number(note, "dispatch");
}

static G_GNUC_NO_INLINE void count(struct inspection *in, const struct ocltrace_call *call)
{
    if (call->failed || !g_str_equal(call->function->name, "clSetKernelArg"))
        return;
    const struct object *kernel = objects_look_up(in->walk->objects, call->args[0].number);
    struct occurrence_key key = {
        string_intern(kernel && *kernel->label ? kernel->label : "a kernel"),
        .numbers = {call->args[1].number}};
    rule_count(in, key, call->stack, call->start_ns)->advice =
        "Pass &buffer, not buffer. This driver accepted it, and may crash or fail at the launch.";
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    const struct tables *tables = in->state;
    const struct ocltrace_call *call = &event->call;
    if (call->function->param_count != VALUE + 1 || !call->args[VALUE].bytes)
        return;
    const struct ocltrace_value *value = &call->args[VALUE];
    uint64_t word = 0;
    if (value->count == sizeof(uint64_t))
        memcpy(&word, value->bytes, sizeof(uint64_t));
    else if (value->count == sizeof(uint32_t) && in->walk->process->pointer_bytes == value->count)
        memcpy(&word, value->bytes, sizeof(uint32_t));
    for (size_t i = 0; i < tables->count; i++)
        if (word == tables->addresses[i]) {
            count(in, call);
            return;
        }
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_FAULT,
              "clSetKernelArg was given a handle in the place of its address, for argument %u of "
              "%s, %s.",
              (unsigned)seen->key.numbers[0], seen->key.subject, rule_when(seen));
}

RULE(.id = "handle-as-value", .state_size = sizeof(struct tables), .leads = true, .begin = begin,
     .call = take_call, .describe = describe)

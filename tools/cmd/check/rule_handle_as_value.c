/* A handle that is given to clSetKernelArg in the place of its address. */
#include "cmd/check/rule.h"

#include "common/model/bare_handles.h"
#include "trace/string_hash.h"

static void begin(struct inspection *in)
{
    for (size_t i = 0; i < ocltrace_note_count(in->walk->facts, "platform"); i++)
        bare_handles_learn(in->state, ocltrace_note(in->walk->facts, "platform", i));
}

static G_GNUC_NO_INLINE void count(struct inspection *in, const struct ocltrace_call *call)
{
    const struct object *kernel = objects_look_up(in->walk->objects, call->args[0].number);
    struct occurrence_key key = {
        string_intern(kernel && *kernel->label ? kernel->label : "a kernel"),
        .numbers = {call->args[1].number}};
    rule_count(in, key, call->stack, call->start_ns)->advice =
        "Pass &buffer, not buffer. This driver accepted it, and may crash or fail at the launch.";
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    if (bare_handles_are_in(in->state, &event->call, in->walk->process->pointer_bytes))
        count(in, &event->call);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_FAULT,
              "clSetKernelArg was given a handle in the place of its address, for argument %u of "
              "%s, %s.",
              (unsigned)seen->key.numbers[0], seen->key.subject, rule_when(seen));
}

RULE(.id = "handle-as-value", .state_size = sizeof(struct bare_handles), .reads_totals = true,
     .prefers_records = true, .leads = true, .begin = begin, .call = take_call,
     .describe = describe)

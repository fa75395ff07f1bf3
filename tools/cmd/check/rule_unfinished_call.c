/* The call that a process died in: where it crashed, or hung until it was killed. */
#include "cmd/check/rule.h"

static void end(struct inspection *in)
{
    const struct ocltrace_process *process = in->walk->process;
    if (process->exited || process->successor || process->damaged || ocltrace_is_running(process))
        return;
    for (size_t i = 0; i < ocltrace_thread_count(in->walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(in->walk->events, i);
        if (thread->in_call)
            rule_count(in,
                       (struct occurrence_key){.subject = rule_function_name(in, thread->in_call)},
                       0, thread->in_call_since_ns)
                ->advice = "It crashed there or was killed. The end of `ocltrace dump` shows what "
                           "led up to it.";
    }
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_WARNING, "The program ended inside a call of %s, made %s.",
              seen->key.subject, rule_when(seen));
}

RULE(.id = "unfinished-call", .end = end, .describe = describe)

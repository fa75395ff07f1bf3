/* The call that a process died in: where it crashed, or hung until it was killed. */
#include "cmd/check/rule.h"

#include <inttypes.h>

enum { MOST_SHOWN_COMMANDS = 4 };

/* The next step from a command towards a user event, or NULL. */
static const struct graph_node *gated_wait(const struct graph_node *node)
{
    g_autoptr(GPtrArray) waits = g_ptr_array_new();
    graph_waits(node, waits);
    EACH_PTR(const struct graph_node, awaited, waits)
        if (awaited->is_gated)
            return awaited;
    return NULL;
}

/* Other commands may have ended unseen. One that is behind an unset user event cannot have. */
static void add_held_commands(GString *evidence, const struct graph *graph)
{
    const GList *newest = graph_unfinished(graph)->tail;
    const struct graph_node *node = NULL;
    for (; newest && !(node && node->is_gated && !node->user_event); newest = newest->prev)
        node = newest->data;
    size_t count = 0;
    for (; node && !node->user_event; node = gated_wait(node))
        if (count++ < MOST_SHOWN_COMMANDS)
            g_string_append_printf(evidence, "%s on queue#%" PRIu64 " is behind\n", node->name,
                                   node->queue);
    if (count > MOST_SHOWN_COMMANDS)
        g_string_append_printf(evidence, "%s, behind\n",
                               words_count(count - MOST_SHOWN_COMMANDS, "more command"));
    if (node && count)
        g_string_append_printf(evidence, "event#%" PRIu64 ", a user event that was never set",
                               node->user_event);
    else
        g_string_truncate(evidence, 0);
}

static void end(struct inspection *in)
{
    const struct ocltrace_process *process = in->walk->process;
    if (process->exited || process->successor || process->damaged || ocltrace_is_running(process))
        return;
    bool knows_waits =
        !process->skipped_calls && rule_sees_every_call(in) && graph_is_whole(in->walk->graph);
    for (size_t i = 0; i < ocltrace_thread_count(in->walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(in->walk->events, i);
        const struct ocltrace_function *function = thread->in_call;
        if (!function)
            continue;
        struct occurrence_key key = {.subject = rule_function_name(in, function)};
        struct occurrence *seen = rule_count(in, key, 0, thread->in_call_since_ns);
        seen->advice =
            "It crashed there or was killed. The end of `ocltrace dump` shows what led up to it.";
        if (seen->count == 1 && knows_waits &&
            (function->action == ACTION_WAIT || function->role_index[ROLE_BLOCKING] >= 0))
            add_held_commands(seen->evidence, in->walk->graph);
    }
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_WARNING, "The program ended inside a call of %s, made %s.",
              seen->key.subject, rule_when(seen));
}

RULE(.id = "unfinished-call", .end = end, .describe = describe)

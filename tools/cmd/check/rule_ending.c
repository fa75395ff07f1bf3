/* How each process ended. The rules differ only in which of the model's answers they take. */
#include "cmd/check/rule.h"

#include "output/decode/call_format.h"
#include "output/ending/story.h"
#include "output/units.h"
#include "output/words.h"

#include <inttypes.h>

static struct occurrence *count(struct inspection *in, const char *message, const char *advice)
{
    const struct ending *ending = rule_ending(in);
    struct occurrence *seen =
        rule_count(in, (struct occurrence_key){.subject = message}, 0, ending->since_ns);
    seen->advice = advice;
    return seen;
}

static void quote_unfinished_calls(struct inspection *in, struct occurrence *seen)
{
    enum { MOST_THREADS = 4 };
    for (size_t i = 0, shown = 0; i < ocltrace_thread_count(in->walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(in->walk->events, i);
        unsigned only = rule_ending(in)->straggler;
        if (!thread->unfinished || (only && thread->number != only) || shown++ >= MOST_THREADS)
            continue;
        struct call_format *format = call_format_new(in->walk->process, in->walk->objects,
                                                     (struct value_style){.limit = 16});
        g_string_append_printf(seen->evidence, "thread %u: ", thread->number);
        call_format_unfinished(format, seen->evidence, thread->unfinished);
        g_string_append_c(seen->evidence, '\n');
        call_format_free(format);
    }
}

static void count_story(struct inspection *in, enum ending_kind kind)
{
    const struct ending *ending = rule_ending(in);
    if (ending->kind != kind)
        return;
    struct occurrence *seen = count(in, story_of(ending), story_advice(ending));
    seen->is_confirmed |= !ending->may_yet_finish;
    if (!seen->is_new)
        return;
    if (!in->walk->totals) /* which lack the objects' names */
        quote_unfinished_calls(in, seen);
    g_string_append(seen->evidence, story_chain(ending));
    if (story_needs_finish(ending))
        seen->command = story_finish_command(ending);
}

static void find_hang(struct inspection *in)
{
    count_story(in, ENDING_STUCK);
}

static void find_crash(struct inspection *in)
{
    count_story(in, ENDING_CRASHED);
}

static void find_fork(struct inspection *in)
{
    if (ending_blames_fork(rule_ending(in)))
        count(in, words_intern("The process was forked after its parent had used OpenCL."),
              "A driver's threads and its hold on the device do not survive a fork. Start workers "
              "with spawn or exec, or fork before the first OpenCL call.");
}

static void find_unflushed_poll(struct inspection *in)
{
    const struct ending *ending = rule_ending(in);
    if (ending->kind == ENDING_STUCK && ending->unflushed_queue)
        count(in,
              words_intern("The program polls for a command of queue#%" PRIu64
                           ", which it has not flushed.",
                           ending->unflushed_queue),
              "A driver may hold commands back until a flush, and clGetEventInfo is none. Call "
              "clFlush before the loop.");
}

static void find_unset_event(struct inspection *in)
{
    const struct ending *ending = rule_ending(in);
    if (ending->kind != ENDING_PLAIN || !ending->stranded.function)
        return;
    struct occurrence *seen =
        rule_count(in, (struct occurrence_key){.subject = story_stranded(ending)}, 0,
                   ending->stranded.since_ns);
    seen->advice = "That is harmless if the thread only waited for work. Otherwise, every path "
                   "through the program must set the event with clSetUserEventStatus.";
    if (seen->is_new)
        g_string_append(seen->evidence, story_stranded_chain(ending));
}

static const char *fate_of(const struct ocltrace_process *process)
{
    if (process->signal)
        return words_intern("was killed by %s", words_signal(process->signal));
    return story_departure(process)
               ?: "crashed there, was killed, or another thread called _exit or exec";
}

/* Where it ended for no reason that the trace shows. */
static void find_unfinished_call(struct inspection *in)
{
    const struct ending *ending = rule_ending(in);
    const struct ocltrace_process *process = in->walk->process;
    if (ending->kind != ENDING_PLAIN || ending->is_live || process->exited || process->successor ||
        process->damaged)
        return;
    for (size_t i = 0; i < ocltrace_thread_count(in->walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(in->walk->events, i);
        if (!thread->in_call)
            continue;
        struct occurrence_key key = {.subject = rule_function_name(in, thread->in_call)};
        struct occurrence *seen = rule_count(in, key, 0, thread->in_call_since_ns);
        seen->advice = words_intern("It %s. The end of `ocltrace dump` shows what led up to it.",
                                    fate_of(process));
        if (seen->is_new && key.subject == ending->function && ending->chain.user_event)
            g_string_append(seen->evidence, story_chain(ending));
    }
}

static void find_spinning(struct inspection *in)
{
    struct spinning spinning = ending_spinning(in->walk);
    if (!spinning.function)
        return;
    struct occurrence *seen =
        rule_count(in, (struct occurrence_key){.subject = spinning.function}, 0, 0);
    seen->cost_ns += spinning.spun_ns;
    seen->advice = "That costs processor time, not speed. To free the processor, flush, and sleep "
                   "between queries of the last event's status.";
}

static void describe_fault(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_FAULT, "%s", seen->key.subject);
}

static void describe_hang(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, seen->is_confirmed ? FINDING_FAULT : FINDING_WARNING, "%s",
              seen->key.subject);
}

static void describe_warning(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_WARNING, "%s", seen->key.subject);
}

static void describe_unfinished_call(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_WARNING, "The program ended inside a call of %s, made %s.",
              seen->key.subject, rule_when(seen));
}

static void describe_spinning(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_NOTE,
              "The driver spins in %s: a thread kept a processor busy for about %s of waiting.",
              seen->key.subject, units_time(seen->cost_ns).text);
}

__attribute__((constructor)) static void register_rules(void)
{
    static const struct rule rules[] = {
        {"hang", .leads = true, .reads_totals = true, .end = find_hang, .describe = describe_hang},
        {"crash", .leads = true, .reads_totals = true, .end = find_crash,
         .describe = describe_fault},
        {"forked-after-init", .reads_totals = true, .end = find_fork, .describe = describe_fault},
        {"unflushed-poll", .reads_totals = true, .end = find_unflushed_poll,
         .describe = describe_warning},
        {"unset-event", .reads_totals = true, .end = find_unset_event,
         .describe = describe_warning},
        {"unfinished-call", .reads_totals = true, .end = find_unfinished_call,
         .describe = describe_unfinished_call},
        {"spinning-wait", .reads_totals = true, .end = find_spinning,
         .describe = describe_spinning},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        rule_register(&rules[i]);
}

#include "cmd/dump/annotations.h"

#include "output/safe.h"
#include "output/text.h"
#include "output/units.h"

#include <inttypes.h>

void annotations_introduce(struct entries *entries)
{
    const struct ocltrace_process *process = entries->process;
    g_autoptr(GString) text = g_string_new(process->note ? process->program : "unknown program");
    if (process->rank >= 0)
        g_string_append_printf(text, ", rank %" PRId64, process->rank);
    if (process->note && !entries->options->style.steady)
        g_string_append_printf(text, ", pid %" PRIu64 " on %s", process->pid, process->host);
    entry_begin_general(entries, "process");
    entry_end_annotation(entries, "%s", text->str);
}

/* Keys can repeat, so in JSON the fields are a list of pairs. */
static void write_json_note(struct entries *entries, const struct ocltrace_note *note)
{
    entry_text(entries, "note", note->name);
    line_text(entries->out, "\"fields\": [");
    for (size_t i = 0; i < note->field_count; i++) {
        line_text(entries->out, i ? ", [" : "[");
        line_json_string(entries->out, note->fields[i].key, strlen(note->fields[i].key));
        line_text(entries->out, ", ");
        value_field(entries->out, &note->fields[i], entries->options->style.json);
        line_char(entries->out, ']');
    }
    line_char(entries->out, ']');
}

static void write_text_note(struct entries *entries, const struct ocltrace_note *note)
{
    line_text(entries->out, "--- ");
    safe_append(entries->out, note->name, -1, SAFE_LINE);
    for (size_t i = 0; i < note->field_count; i++) {
        line_text(entries->out, i ? ", " : ": ");
        safe_append(entries->out, note->fields[i].key, -1, SAFE_LINE);
        line_char(entries->out, '=');
        value_field(entries->out, &note->fields[i], entries->options->style.json);
    }
    line_text(entries->out, " ---");
}

void annotations_note(struct entries *entries, const struct ocltrace_event *event)
{
    entry_begin(entries, "note", event->thread->number, event->time_ns);
    if (entries->options->style.json)
        write_json_note(entries, &event->note);
    else
        write_text_note(entries, &event->note);
    entry_end(entries);
}

static void end_with_missing(struct entries *entries, uint64_t calls, const char *why)
{
    if (entries->options->style.json)
        entry_number(entries, "calls", calls);
    entry_end_annotation(entries, "%s %s missing: %s", units_count(calls).text,
                         text_plural(calls, "call is", "calls are"), why);
}

void annotations_gap(struct entries *entries, const struct ocltrace_event *event)
{
    entry_begin(entries, "gap", event->thread->number, event->time_ns);
    end_with_missing(entries, event->missing_calls,
                     entries->process->damaged ? "the trace is cut or damaged"
                                               : "the ring overwrote this part");
}

void annotations_unrecorded(struct entries *entries, const struct ocltrace_note *note)
{
    entry_begin_general(entries, "unrecorded");
    if (entries->options->style.json)
        entry_text(entries, "function", ocltrace_text(note, "name"));
    entry_end_annotation(entries, "calls of %s are not recorded: %s", ocltrace_text(note, "name"),
                         ocltrace_text(note, "reason"));
}

void annotations_unfinished_call(struct entries *entries, const struct ocltrace_thread *thread)
{
    entry_begin(entries, "unfinished", thread->number, thread->in_call_since_ns);
    g_string_append_printf(
        entries->out, entries->options->style.json ? "\"name\": \"%s\"" : "%s(...) <unfinished>",
        thread->in_call->name);
    entry_end(entries);
}

static const char *describe_end(const struct ocltrace_process *process)
{
    if (process->successor)
        return "replaced by exec";
    return ocltrace_is_running(process) ? "still running" : "did not exit normally";
}

void annotations_conclude(struct entries *entries, uint64_t vanished_calls)
{
    const struct ocltrace_process *process = entries->process;
    if (vanished_calls) {
        entry_begin_general(entries, "gap");
        end_with_missing(entries, vanished_calls, "the ring overwrote the ends of some threads");
    }
    if (process->lost_calls) {
        entry_begin_general(entries, "lost");
        end_with_missing(entries, process->lost_calls, process->loss_cause);
    }
    if (process->skipped_calls) {
        entry_begin_general(entries, "skipped");
        end_with_missing(entries, process->skipped_calls, "only part of the run was recorded");
    }
    if (!process->exited) {
        entry_begin_general(entries, "end");
        entry_end_annotation(entries, "%s", describe_end(process));
    }
}

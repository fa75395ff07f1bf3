#include "cmd/dump/annotations.h"

#include "model/ending/departure.h"
#include "output/decode/call_format.h"
#include "output/demangle.h"
#include "output/ending/story.h"
#include "output/safe.h"
#include "output/text.h"
#include "output/units.h"
#include "trace/process.h"

#include <inttypes.h>

enum { LONGEST_NAME = 256 };

void annotations_introduce(struct entries *entries)
{
    const struct ocltrace_process *process = entries->walk->process;
    g_autoptr(GString) text = g_string_new(process->note ? process->program : "unknown program");
    if (process->rank >= 0)
        g_string_append_printf(text, ", rank %" PRId64, process->rank);
    if (process->note && !entries->style.steady)
        g_string_append_printf(text, ", pid %" PRIu64 " on %s", process->pid, process->host);
    entry_begin(entries, "process", 0, 0);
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
        value_field(entries->out, &note->fields[i], entries->style.json);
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
        value_field(entries->out, &note->fields[i], entries->style.json);
    }
    line_text(entries->out, " ---");
}

void annotations_note(struct entries *entries, const struct ocltrace_event *event)
{
    entry_begin(entries, "note", event->thread->number, event->time_ns);
    if (entries->style.json)
        write_json_note(entries, &event->note);
    else
        write_text_note(entries, &event->note);
    entry_end(entries);
}

static void add_missing(struct entries *entries, const char *type, const struct ocltrace_event *at,
                        uint64_t calls, const char *why)
{
    if (!calls && !at)
        return;
    entry_begin(entries, type, at ? at->thread->number : 0, at ? at->time_ns : 0);
    if (entries->style.json)
        entry_number(entries, "calls", calls);
    entry_end_annotation(entries, "%s %s missing: %s", units_count(calls).text,
                         text_plural(calls, "call is", "calls are"), why);
}

void annotations_gap(struct entries *entries, const struct ocltrace_event *event)
{
    add_missing(entries, "gap", event, event->missing_calls,
                entries->walk->process->damaged ? "the trace is cut or damaged"
                                                : "the ring overwrote this part");
}

void annotations_repeats(struct entries *entries, const struct ocltrace_event *event)
{
    const struct ocltrace_repeats *repeats = &event->repeats;
    uint64_t span_ns = (uint64_t)(event->time_ns - repeats->start_ns);
    entry_begin(entries, "repeats", event->thread->number, repeats->start_ns);
    if (entries->style.json)
        entry_text(entries, "name", repeats->function->name);
    if (entries->style.steady) {
        entry_end_annotation(entries, "more calls of %s like those above", repeats->function->name);
        return;
    }
    if (entries->style.json) {
        entry_number(entries, "calls", repeats->calls.count);
        entry_number(entries, "span_ns", span_ns);
        entry_number(entries, "duration_ns", (uint64_t)repeats->calls.total_ns);
    }
    entry_end_annotation(entries, "%s more %s of %s like those above, over %s",
                         units_count(repeats->calls.count).text,
                         text_plural(repeats->calls.count, "call", "calls"),
                         repeats->function->name, units_time(span_ns).text);
}

/* Shorter stretches come with every new object, and would crowd out the calls. */
enum { NOTABLE_OWN_TIME_NS = 500 * 1000 };

void annotations_own_time(struct entries *entries, const struct ocltrace_event *event)
{
    uint64_t ns = (uint64_t)(event->own_time.end_ns - event->own_time.start_ns);
    if (!entries->style.json && ns < NOTABLE_OWN_TIME_NS)
        return;
    entry_begin(entries, "own-time", event->thread->number, event->own_time.start_ns);
    if (entries->style.json)
        entry_number(entries, "duration_ns", ns);
    entry_end_annotation(entries, "ocltrace's own work took %s", units_time(ns).text);
}

void annotations_unrecorded(struct entries *entries, const struct unrecorded *function)
{
    entry_begin(entries, "unrecorded", 0, 0);
    if (entries->style.json)
        entry_text(entries, "function", function->name);
    entry_end_annotation(entries, "calls of %s are not recorded: %s", function->name,
                         function->reason);
}

void annotations_unfinished_call(struct entries *entries, struct call_format *format,
                                 const struct ocltrace_thread *thread)
{
    entry_begin(entries, "unfinished", thread->number, thread->in_call_since_ns);
    if (thread->unfinished)
        call_format_unfinished(format, entries->out, thread->unfinished);
    else
        g_string_append_printf(entries->out, entries->style.json ? "\"name\": \"%s\"" : "%s(...)",
                               thread->in_call->name);
    if (!entries->style.json)
        g_string_append(entries->out, " <unfinished>");
    entry_end(entries);
}

static void write_json_command(struct entries *entries, const struct work *work,
                               const struct ocltrace_times *times)
{
    if (times && work->outcome == WORK_TIMED) {
        if (!times->is_inside) {
            entry_number(entries, "queued_ns", times->queued);
            entry_number(entries, "submit_ns", times->submit);
        }
        entry_number(entries, "start_ns", times->start);
        entry_number(entries, "end_ns", times->end);
        entry_text(entries, "timed_by", work_clock_word(work));
        if (work->timed_by == TIMED_BY_PADDED_EVENT) {
            entry_number(entries, "event_excess_ns", work->excess_ns);
            entry_number(entries, "error_ns", work->doubt_ns);
        }
    }
    if (!entries->style.steady)
        entry_number(entries, "command", work->id);
    entry_text(entries, "function", work->function->name);
    if (work->kernel) {
        line_text(entries->out, "\"kernel\": ");
        line_json_string(entries->out, work->kernel->name,
                         strnlen(work->kernel->name, LONGEST_NAME));
        line_text(entries->out, ", ");
    }
    if (work->kernel && work->kernel->has_namesake)
        entry_text(entries, "code", catalog_code_word(work->kernel->build));
    const struct machine_device *device = machines_device(entries->machines, work->device);
    if (device) {
        line_text(entries->out, "\"device_id\": \"");
        line_text(entries->out, device->id);
        line_text(entries->out, "\", ");
    }
    line_text(entries->out, "\"outcome\": \"");
    line_text(entries->out, work_outcome_word(work->outcome));
    line_text(entries->out, "\", \"status\": ");
    line_signed(entries->out, times ? times->status : 0);
}

static void write_duration(GString *out, const struct work *work,
                           const struct ocltrace_times *times)
{
    line_text(out, padding_matters(work->doubt_ns, work->duration_ns) ? " ran for ~" : " ran for ");
    line_duration(out, work->duration_ns);
    if (work->timed_by == TIMED_INSIDE) {
        line_text(out, " (timed inside)");
    } else if (work->timed_by == TIMED_BY_PADDED_EVENT) {
        line_text(out, " (its event says ");
        line_duration(out, times->end - times->start);
        line_char(out, ')');
    }
    if (work->has_queued) {
        line_text(out, " after waiting ");
        line_duration(out, times->start - times->queued);
    }
}

static void write_outcome(GString *out, const struct work *work, const struct ocltrace_times *times)
{
    if (!times) {
        line_text(out, " was never seen to finish");
    } else if (times->outcome != OCLTRACE_STAMPED) {
        line_text(out, work->outcome == WORK_FAILED ? " failed: " : " has no device times: ");
        call_format_status(out, times->status);
    } else if (work->outcome != WORK_TIMED) {
        g_string_append_printf(out, " has impossible device times: start %" PRIu64 ", end %" PRIu64,
                               times->start, times->end);
    } else {
        write_duration(out, work, times);
    }
}

static void write_text_command(struct entries *entries, const struct work *work,
                               const struct ocltrace_times *times)
{
    GString *out = entries->out;
    const char *name = work->kernel ? demangle(work->kernel->name)
                                    : work->function->name + strlen(WORK_FUNCTION_PREFIX);
    line_text(out, "--- ");
    safe_append(out, name, (gssize)strnlen(name, LONGEST_NAME), SAFE_LINE);
    if (work->kernel && work->kernel->has_namesake) {
        line_text(out, " @");
        line_text(out, catalog_code_word(work->kernel->build));
    }
    if (work->queue) {
        line_text(out, " on queue#");
        line_unsigned(out, work->queue);
    }
    if (!entries->style.steady) {
        line_text(out, " from ");
        line_seconds(out, work->call_start_ns - entries->walk->process->start_ns);
    }
    write_outcome(out, work, times);
    line_text(out, " ---");
}

void annotations_command(struct entries *entries, const struct work *work,
                         const struct ocltrace_event *event)
{
    const struct ocltrace_times *times = event ? &event->times : NULL;
    entry_begin(entries, "command", work->thread, event ? event->time_ns : work->call_start_ns);
    (entries->style.json ? write_json_command : write_text_command)(entries, work, times);
    entry_end(entries);
}

void annotations_conclude(struct entries *entries)
{
    const struct ocltrace_process *process = entries->walk->process;
    add_missing(entries, "gap", NULL, ocltrace_vanished_calls(entries->walk->events),
                "the ring overwrote the ends of some threads");
    add_missing(entries, "lost", NULL, process->lost_calls, process->loss_cause);
    add_missing(entries, "skipped", NULL, process->skipped_calls,
                "only part of the run was recorded");
    if (process->exited)
        return;
    entry_begin(entries, "end", 0, 0);
    if (departure_status(process) >= 0)
        entry_end_annotation(entries, "did not exit normally: it %s", story_departure(process));
    else
        entry_end_annotation(entries, "%s",
                             departure_is_exec(process)  ? "replaced by exec"
                             : process_is_alive(process) ? "still running"
                                                         : "did not exit normally");
}

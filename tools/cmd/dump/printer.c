#include "cmd/dump/printer.h"

#include "cmd/dump/annotations.h"
#include "cmd/dump/commands.h"
#include "model/warnings.h"
#include "output/decode/call_format.h"

struct printer {
    const struct dump_options *options;
    struct entries entries;
    struct ocltrace_facts *facts;
    struct ocltrace_events *events;
    struct objects *objects;
    struct call_format *format;
    struct commands *commands;
    bool takes[OCLTRACE_MAX_FUNCTIONS];
    bool is_partial; /* objects are named at their first use, which a filter must not change */
    size_t unrecorded_shown;
};

static bool wants(const struct ocltrace_function *function, void *context)
{
    struct printer *printer = context;
    printer->takes[function->kind] = dump_takes_function(printer->options, function);
    return (printer->takes[function->kind] && !printer->options->errors_only) ||
           objects_wants(function) || printer->is_partial;
}

struct printer *printer_new(const struct ocltrace_process *process, size_t number,
                            const struct dump_options *options, bool among_others, FILE *file)
{
    struct printer *printer = g_new0(struct printer, 1);
    printer->options = options;
    printer->entries =
        (struct entries){options, process, number, file, g_string_new(NULL), among_others, false};
    printer->is_partial = warnings_lacks_calls(process);
    printer->facts = ocltrace_facts_open(process);
    printer->events = ocltrace_events_open(printer->facts, wants, printer);
    printer->objects = objects_new(printer->facts, NULL);
    printer->format = call_format_new(process, printer->objects, options->style);
    printer->commands = commands_new(&printer->entries);
    if (among_others)
        annotations_introduce(&printer->entries);
    return printer;
}

/* Whether a thread, and any part of a span of time, pass the filters. */
static bool is_in_view(const struct printer *printer, const struct ocltrace_thread *thread,
                       int64_t start_ns, int64_t end_ns)
{
    const struct dump_options *options = printer->options;
    int64_t zero = printer->entries.process->start_ns;
    return (!options->threads || dump_takes_number(options->threads, thread->number)) &&
           (!options->from_ns || (uint64_t)MAX(end_ns - zero, 0) >= options->from_ns) &&
           (!options->to_ns || (uint64_t)MAX(start_ns - zero, 0) <= options->to_ns);
}

static const struct object *object_in_role(const struct printer *printer,
                                           const struct ocltrace_call *call, enum api_role role)
{
    return objects_find(printer->objects, ocltrace_arg_by_role(call, role)->number);
}

static void write_json_extras(struct printer *printer, const struct ocltrace_call *call)
{
    struct entries *entries = &printer->entries;
    const struct object *kernel = object_in_role(printer, call, ROLE_KERNEL);
    if (!printer->options->style.steady) {
        entry_number(entries, "duration_ns", (uint64_t)(call->end_ns - call->start_ns));
        if (call->command)
            entry_number(entries, "command", call->command);
    }
    if (kernel && *kernel->label)
        entry_text(entries, "kernel", kernel->label);
}

static void write_call(struct printer *printer, const struct ocltrace_event *event)
{
    struct entries *entries = &printer->entries;
    const struct ocltrace_call *call = &event->call;
    struct value_style style = printer->options->style;
    entry_begin(entries, "call", event->thread->number, call->start_ns);
    if (style.json)
        write_json_extras(printer, call);
    call_format_append(printer->format, entries->out, call);
    if (!style.json && !style.steady) {
        line_text(entries->out, " <");
        line_duration(entries->out, (uint64_t)(call->end_ns - call->start_ns));
        line_char(entries->out, '>');
    }
    entry_end(entries);
}

static void name_objects(struct printer *printer, const struct ocltrace_call *call)
{
    GString *out = printer->entries.out;
    size_t length = out->len;
    call_format_append(printer->format, out, call);
    g_string_truncate(out, length);
}

static void take_call(struct printer *printer, const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    objects_update(printer->objects, event);
    bool is_taken = printer->takes[call->function->kind] &&
                    is_in_view(printer, event->thread, call->start_ns, call->end_ns);
    if (is_taken && (call->failed || !printer->options->errors_only))
        write_call(printer, event);
    else if (printer->is_partial)
        name_objects(printer, call);
    if (is_taken && call->command)
        commands_expect(printer->commands, event, object_in_role(printer, call, ROLE_KERNEL),
                        object_in_role(printer, call, ROLE_QUEUE));
}

static void take_event(struct printer *printer, const struct ocltrace_event *event)
{
    const struct dump_options *options = printer->options;
    if (event->kind == OCLTRACE_CALL)
        take_call(printer, event);
    else if (event->kind == OCLTRACE_TIMES)
        commands_show_end(printer->commands, event);
    else if (event->kind == OCLTRACE_GAP &&
             dump_takes_number(options->threads, event->thread->number))
        annotations_gap(&printer->entries, event);
    else if (event->kind == OCLTRACE_NOTE && !options->functions && !options->classes &&
             is_in_view(printer, event->thread, event->time_ns, event->time_ns))
        annotations_note(&printer->entries, event);
}

static void show_unrecorded(struct printer *printer)
{
    const struct dump_options *options = printer->options;
    const struct ocltrace_note *note;
    if (options->functions || options->classes || options->errors_only)
        return;
    for (; (note = ocltrace_note(printer->facts, "unrecorded", printer->unrecorded_shown));
         printer->unrecorded_shown++)
        annotations_unrecorded(&printer->entries, note);
}

bool printer_catch_up(struct printer *printer, bool among_others)
{
    struct entries *entries = &printer->entries;
    const struct ocltrace_event *event = ocltrace_next(printer->events);
    bool any = event != NULL;
    entries->shows_process = among_others;
    entries->shows_thread = ocltrace_thread_count(printer->events) > 1;
    for (; event && !ferror_unlocked(entries->file); event = ocltrace_next(printer->events))
        take_event(printer, event);
    show_unrecorded(printer);
    entry_flush(entries);
    return any;
}

void printer_finish(struct printer *printer)
{
    for (size_t i = 0; i < ocltrace_thread_count(printer->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(printer->events, i);
        if (thread->in_call && printer->takes[thread->in_call->kind] &&
            is_in_view(printer, thread, thread->in_call_since_ns, INT64_MAX / 2))
            annotations_unfinished_call(&printer->entries, thread);
    }
    commands_show_unfinished(printer->commands);
    annotations_conclude(&printer->entries, ocltrace_vanished_calls(printer->events));
    entry_flush(&printer->entries);

    commands_free(printer->commands);
    call_format_free(printer->format);
    objects_free(printer->objects);
    ocltrace_events_close(printer->events);
    ocltrace_facts_close(printer->facts);
    g_string_free(printer->entries.out, true);
    g_free(printer);
}

void printer_dump(const struct ocltrace *trace, const struct dump_options *options, FILE *file)
{
    g_autoptr(GPtrArray) taken = g_ptr_array_new();
    for (size_t i = 0; i < ocltrace_process_count(trace); i++)
        if (dump_takes_process(options, ocltrace_process(trace, i)))
            g_ptr_array_add(taken, (gpointer)ocltrace_process(trace, i));
    for (guint i = 0; i < taken->len && !ferror(file); i++) {
        struct printer *printer =
            printer_new(taken->pdata[i], i + 1, options, taken->len > 1, file);
        printer_catch_up(printer, taken->len > 1);
        printer_finish(printer);
    }
}

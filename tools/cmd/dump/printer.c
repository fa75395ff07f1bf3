#include "cmd/dump/printer.h"

#include "cmd/dump/annotations.h"
#include "model/follow.h"
#include "model/warnings.h"
#include "output/decode/call_format.h"

struct dump {
    const struct dump_options *options;
    struct entries entries; /* what each process starts from */
    bool has_news;
};

/* One process's consumer of the walk. */
struct printer {
    struct dump *dump;
    const struct dump_options *options;
    struct entries entries;
    struct call_format *format;
    bool takes[OCLTRACE_MAX_FUNCTIONS];
    bool is_partial; /* objects are named at their first use, which a filter must not change */
    size_t unrecorded_shown;
};

static bool takes_function(const struct dump_options *options,
                           const struct ocltrace_function *function)
{
    if (options->classes && !(options->classes >> function->api_class & 1))
        return false;
    for (guint i = 0; options->functions && i < options->functions->len; i++)
        if (dump_matches_pattern(options->functions->pdata[i], function->name))
            return true;
    return !options->functions;
}

static bool takes_number(const GArray *numbers, uint64_t number)
{
    for (guint i = 0; numbers && i < numbers->len; i++)
        if (g_array_index(numbers, uint64_t, i) == number)
            return true;
    return !numbers;
}

static bool chooses(void *context, const struct ocltrace_function *function)
{
    struct printer *printer = context;
    printer->takes[function->kind] = takes_function(printer->options, function);
    bool may_show =
        !printer->options->errors_only || g_str_has_prefix(function->name, WORK_FUNCTION_PREFIX);
    return (printer->takes[function->kind] && may_show) || printer->is_partial;
}

static void begin(void *context, const struct walk *walk)
{
    struct printer *printer = context;
    printer->entries.walk = walk;
    printer->format = call_format_new(walk->process, walk->objects, printer->options->style);
    if (*printer->entries.process_count > 1)
        annotations_introduce(&printer->entries);
}

/* Whether a thread, and any part of a span of time, pass the filters. */
static bool is_in_view(const struct printer *printer, unsigned thread, int64_t start_ns,
                       int64_t end_ns)
{
    const struct dump_options *options = printer->options;
    int64_t zero = printer->entries.walk->process->start_ns;
    return takes_number(options->threads, thread) &&
           (!options->from_ns || (uint64_t)MAX(end_ns - zero, 0) >= options->from_ns) &&
           (!options->to_ns || (uint64_t)MAX(start_ns - zero, 0) <= options->to_ns);
}

static void write_json_extras(struct printer *printer, const struct ocltrace_call *call)
{
    struct entries *entries = &printer->entries;
    const struct object *kernel =
        objects_look_up(entries->walk->objects, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
    if (!printer->options->style.steady) {
        if (call->end_ns > call->start_ns)
            entry_number(entries, "duration_ns", (uint64_t)(call->end_ns - call->start_ns));
        else
            line_text(entries->out, "\"duration_ns\": null, ");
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
    if (!style.json && !style.steady && call->end_ns > call->start_ns) {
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
    if (printer->takes[call->function->kind] && (call->failed || !printer->options->errors_only) &&
        is_in_view(printer, event->thread->number, call->start_ns, call->end_ns))
        write_call(printer, event);
    else if (printer->is_partial)
        name_objects(printer, call);
}

static void show_unrecorded(struct printer *printer)
{
    const struct dump_options *options = printer->options;
    const GPtrArray *functions = printer->entries.walk->catalog->unrecorded;
    if (options->functions || options->classes || options->errors_only)
        return;
    while (printer->unrecorded_shown < functions->len)
        annotations_unrecorded(&printer->entries, functions->pdata[printer->unrecorded_shown++]);
}

static void take_event(void *context, const struct walk *walk, const struct ocltrace_event *event)
{
    (void)walk;
    struct printer *printer = context;
    const struct dump_options *options = printer->options;
    printer->dump->has_news = true;
    if (ferror_unlocked(printer->entries.file))
        return;
    show_unrecorded(printer);
    if (event->kind == OCLTRACE_CALL)
        take_call(printer, event);
    else if (event->kind == OCLTRACE_GAP && takes_number(options->threads, event->thread->number))
        annotations_gap(&printer->entries, event);
    else if (event->kind == OCLTRACE_REPEATS && printer->takes[event->repeats.function->kind] &&
             !options->errors_only &&
             is_in_view(printer, event->thread->number, event->repeats.start_ns, event->time_ns))
        annotations_repeats(&printer->entries, event);
    else if (event->kind == OCLTRACE_OWN_TIME && !options->functions && !options->classes &&
             !options->errors_only && !options->style.steady &&
             is_in_view(printer, event->thread->number, event->own_time.start_ns,
                        event->own_time.end_ns))
        annotations_own_time(&printer->entries, event);
    else if (event->kind == OCLTRACE_NOTE && !options->functions && !options->classes &&
             is_in_view(printer, event->thread->number, event->time_ns, event->time_ns))
        annotations_note(&printer->entries, event);
}

static void take_end(void *context, const struct walk *walk, const struct work *work,
                     const struct ocltrace_event *times)
{
    (void)walk;
    struct printer *printer = context;
    const struct dump_options *options = printer->options;
    if ((work->outcome == WORK_FAILED || !(options->errors_only || options->style.steady)) &&
        printer->takes[work->function->kind] &&
        is_in_view(printer, work->thread, work->call_start_ns, work->call_end_ns))
        annotations_command(&printer->entries, work, times);
}

static void take_unfinished(void *printer, const struct walk *walk, const struct work *work)
{
    if (work->outcome == WORK_UNFINISHED)
        take_end(printer, walk, work, NULL);
}

static void end(void *context, const struct walk *walk)
{
    struct printer *printer = context;
    show_unrecorded(printer);
    for (size_t i = 0; i < ocltrace_thread_count(walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(walk->events, i);
        if (thread->in_call && printer->takes[thread->in_call->kind] &&
            is_in_view(printer, thread->number, thread->in_call_since_ns, INT64_MAX / 2))
            annotations_unfinished_call(&printer->entries, printer->format, thread);
    }
    annotations_conclude(&printer->entries);
    entry_flush(printer->entries.out, printer->entries.file);
    call_format_free(printer->format);
    g_free(printer);
}

static struct consumer new_printer(void *context, const struct ocltrace_process *process)
{
    struct dump *dump = context;
    struct printer *printer = g_new(struct printer, 1);
    dump->entries.process_number++;
    *printer = (struct printer){dump, dump->options, dump->entries,
                                .is_partial = warnings_lacks_calls(process)};
    return (struct consumer){printer,
                             begin,
                             .chooses = chooses,
                             .event = take_event,
                             .ended = take_end,
                             .finished = take_unfinished,
                             .end = end,
                             .skips_builds = true};
}

/* The tool's own processes, such as the one that lists devices for `run`, only if named by pid. */
static bool takes_process(void *dump, const struct ocltrace_process *process)
{
    const GArray *pids = ((struct dump *)dump)->options->pids;
    return pids ? takes_number(pids, process->pid) : !catalog_is_own_process(process);
}

/* Follows the trace if `is_live`: for as long as its processes run, or `still_running` if there is
 * one. */
static void print(struct ocltrace *trace, const struct dump_options *options, FILE *file,
                  bool is_live, bool (*still_running)(void *context), void *context)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct dump dump = {.options = options};
    struct follower follower = {trace, &dump, takes_process, .consumer = new_printer};
    struct machines *machines = machines_new(options->style.json ? trace : NULL);
    dump.entries =
        (struct entries){options->style, .machines = machines, &follower.taken, file, out};
    while (is_live && !ferror(file)) {
        dump.has_news = false;
        bool has_more = follow_update(&follower, G_TIME_SPAN_DAY);
        entry_flush(out, file);
        fflush(file);
        is_live = still_running ? still_running(context) : has_more;
        if (!is_live)
            ocltrace_refresh(trace);
        else if (!dump.has_news)
            g_usleep(FOLLOW_PAUSE_US);
    }
    follow_finish(&follower, true);
    machines_free(machines);
}

void printer_dump(struct ocltrace *trace, const struct dump_options *options, FILE *file)
{
    print(trace, options, file, options->follows, NULL, NULL);
}

void printer_log(const char *path, FILE *file, bool (*still_running)(void *context), void *context)
{
    const struct dump_options options = {.style.limit = DUMP_DEFAULT_LIMIT};
    struct ocltrace_error error;
    for (bool may_appear = true; may_appear; g_usleep(FOLLOW_PAUSE_US)) {
        may_appear = still_running(context);
        struct ocltrace *trace = ocltrace_open(&path, 1, &error);
        if (trace) {
            print(trace, &options, file, true, still_running, context);
            ocltrace_close(trace);
            return;
        }
    }
}

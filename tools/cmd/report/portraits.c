#include "cmd/report/portraits.h"

#include "output/line.h"
#include "output/timeline/details.h"

enum { LONGEST_VALUE = 300, MOST_SHARED_DETAILS = 8192, MOST_ARGUMENT_BYTES = 3 << 20 };

struct line_writer {
    struct details_writer writer; /* first, so that either pointer converts to the other */
    size_t line_start, value_start;
    const struct label *key;
    bool is_command;
};

static void open_line(struct details_writer *writer, const struct label *key)
{
    struct line_writer *lines = (struct line_writer *)writer;
    lines->line_start = writer->out->len;
    lines->key = key;
    size_t length = key->text->len;
    char *text = line_extend(writer->out, length + 1);
    text[length] = '=';
    lines->value_start = writer->out->len;
    memcpy(text, key->text->str, length);
}

/* The page tells a command's time in the queue itself, and like commands then share their text. */
static void close_line(struct details_writer *writer)
{
    struct line_writer *lines = (struct line_writer *)writer;
    GString *out = writer->out;
    if (lines->is_command && lines->key == details_queued_key(writer->details)) {
        g_string_truncate(out, lines->line_start);
        return;
    }
    if (out->len - lines->value_start > LONGEST_VALUE) {
        const char *end =
            g_utf8_find_prev_char(out->str, out->str + lines->value_start + LONGEST_VALUE);
        g_string_append(g_string_truncate(out, (size_t)(end - out->str)), "… (cut short)");
    }
    line_char(out, '\n');
}

/* NULL once too many differ. */
static const char *share_details(struct portraits *portraits)
{
    char *details = g_hash_table_lookup(portraits->details, portraits->text->str);
    if (!details && g_hash_table_size(portraits->details) < MOST_SHARED_DETAILS)
        g_hash_table_add(portraits->details, details = g_strdup(portraits->text->str));
    return details;
}

/* The waits follow the struct, and then the details, unless those are shared. */
static struct portrait *allocate(struct portraits *portraits, const struct slice *slice,
                                 const struct enqueue_facts *facts)
{
    const char *shared = slice->work ? share_details(portraits) : NULL;
    size_t own_bytes = shared ? 0 : portraits->text->len + 1;
    size_t count = facts ? MIN(facts->wait_count, IN_FLIGHT_MOST_WAITS) : 0;
    struct portrait *portrait =
        g_malloc(sizeof *portrait + count * sizeof *portrait->waits + own_bytes);
    *portrait =
        (struct portrait){.start_ns = slice->start_ns, .wait_count = facts ? facts->wait_count : 0};
    portrait->details =
        shared ? shared : memcpy(portrait->waits + count, portraits->text->str, own_bytes);
    for (size_t i = 0; i < count; i++) {
        portrait->waits[i] = facts->waits[i];
        portrait->waits[i].enqueued_ns =
            timeline_time(slice->track->process, facts->waits[i].enqueued_ns);
    }
    return portrait;
}

struct portrait *portraits_take(struct portraits *portraits, const struct slice *slice,
                                bool is_important)
{
    const struct timeline_process *process = slice->track->process;
    const struct ocltrace_call *call = slice_call(slice);
    const struct work *work = slice->work;
    const struct enqueue_facts *facts = work ? in_flight_find(portraits->in_flight, work) : NULL;
    struct line_writer lines = {
        .writer = {.out = g_string_truncate(portraits->text, 0), open_line, close_line},
        .is_command = work != NULL};
    details_write(slice, &lines.writer);

    struct portrait *portrait = allocate(portraits, slice, facts);
    uint64_t stack = work ? work->stack : call ? call->stack : 0;
    portrait->stack = stack ? stacks_find(portraits->stacks, process->walk->facts, stack) : NULL;
    if (work) {
        portrait->is_command = true;
        portrait->kernel = work->kernel;
        portrait->enqueued_ns = timeline_time(process, work->call_start_ns);
        portrait->arguments = facts ? arguments_ref(facts->arguments) : NULL;
        portrait->lacks_arguments = !facts || facts->lacks_arguments;
        portrait->lacks_waits = !facts;
    } else if (call && call->function->role_index[ROLE_KERNEL] >= 0 &&
               work_is_enqueue(call->function)) {
        portrait->kernel = catalog_kernel(process->walk->catalog, call->kernel);
        portrait->arguments = arguments_of_call(portraits->arguments);
    }
    if (portrait->arguments && portrait->arguments->references <= 2 && !is_important &&
        arguments_bytes(portraits->arguments) > MOST_ARGUMENT_BYTES) {
        g_clear_pointer(&portrait->arguments, arguments_unref);
        portrait->lacks_arguments = true;
    }
    return portrait;
}

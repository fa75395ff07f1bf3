/* What a process says about itself. */
#include "trace/process.h"

#include "trace/note.h"
#include "trace/window.h"

#include <string.h>

static struct ocltrace_note *find_note_in(struct process *process, struct chunk chunk)
{
    if (!chunk_reread(&chunk))
        return NULL;
    g_autoptr(GByteArray) spill = g_byte_array_new();
    struct window window;
    window_init(&window, WINDOW_SMALLEST, spill);
    window_enter(&window, &chunk);

    struct ocltrace_note *note = NULL;
    struct record record;
    while (!note && window_peek(&window, &record) && window_take(&window, &record))
        if (record.kind == RECORD_NOTE && note_is_named(record.body, "process"))
            note = note_keep(&window, &record, process_time_ns(process, record.ticks), NULL);
    window_release(&window);
    return note;
}

static void read_identity(struct process *process)
{
    struct ocltrace_process *public = &process->public;
    for (guint i = 0; i < process->facts->len && !public->note; i++)
        process->public.note =
            find_note_in(process, g_array_index(process->facts, struct chunk, i));

    const struct ocltrace_field *rank = ocltrace_field(public->note, "rank", NULL);
    public->path = process->source->file->path;
    public->program = ocltrace_text(public->note, "program");
    public->host = ocltrace_text(public->note, "host");
    public->pid = ocltrace_number(public->note, "pid");
    public->parent_pid = ocltrace_number(public->note, "parent_pid");
    process->started = ocltrace_number(public->note, "started");
    public->rank = rank && !rank->is_text ? MAX((int64_t)rank->number, -1) : -1;
    public->pointer_bytes = ocltrace_number(public->note, "pointer_bytes") == 4 ? 4 : 8;
}

static const char *describe_loss(const struct process_state *state)
{
    switch (state->loss) {
    case LOSS_NONE:
        return "";
    case LOSS_DISK_FULL:
        return "the disk was full";
    case LOSS_FILE_SIZE_LIMIT:
        return "the file reached the process's size limit";
    case LOSS_MAX_SIZE:
        return "the trace reached its maximum size";
    default:
        break;
    }
    g_autofree char *cause =
        g_strconcat("the trace could not be written: ", strerror((int)state->loss_errno), NULL);
    return g_intern_string(cause);
}

/* The chunks that remain show what came before them. Only the count of calls in closed chunks shows
 * the threads that have ended and left nothing. */
static uint64_t count_overwritten(const struct process *process)
{
    uint64_t before = 0, kept = 0;
    for (GTreeNode *node = g_tree_node_first(process->streams); node;
         node = g_tree_node_next(node)) {
        GTreeNode *first = g_tree_node_first(((struct stream *)g_tree_node_value(node))->chunks);
        for (GTreeNode *link = first; link; link = g_tree_node_next(link)) {
            const struct chunk *chunk = g_tree_node_value(link);
            before += link == first ? chunk->header.calls_before : 0;
            kept += chunk->header.closed ? chunk->header.calls : 0;
        }
    }
    return MAX(before, process->state.closed_calls - MIN(kept, process->state.closed_calls));
}

static bool read_state(struct process *process)
{
    struct source *source = process->source;
    struct process_state state;
    if (process->state_offset &&
        source_read(source, process->state_offset, &state, sizeof state) == sizeof state) {
        process->state = state;
        return true;
    }
    if (!source->is_cut && source->set->generation == 0)
        source_report_damage(source, process->state_offset, "a process has lost its first chunk");
    return false;
}

bool process_update(struct process *process)
{
    if (!read_state(process))
        return false;
    struct ocltrace_process *public = &process->public;
    const struct process_state *state = &process->state;
    if (!public->note)
        read_identity(process);
    public->origin_realtime_ns = state->origin_realtime_ns;
    public->origin_raw_ns = state->origin_raw_ns;
    public->start_ns = process_time_ns(process, state->load_ticks);
    public->exited = state->exit_ticks != 0;
    public->exit_ns = public->exited ? process_time_ns(process, state->exit_ticks) : 0;
    public->damaged = process->source->is_cut || process->source->is_damaged;
    public->lost_calls = state->lost_calls;
    public->lost_records = state->lost_records;
    public->loss_cause = describe_loss(state);
    public->skipped_calls = state->skipped_calls;
    public->overwritten_calls = process->source->header.ring_next ? count_overwritten(process) : 0;
    return true;
}

const char *ocltrace_variable(const struct ocltrace_process *process, const char *name)
{
    size_t length = strlen(name);
    const struct ocltrace_field *field = NULL;
    while ((field = ocltrace_field(process->note, "variable", field)))
        if (strncmp(field->text, name, length) == 0 && field->text[length] == '=')
            return field->text + length + 1;
    return NULL;
}

int64_t ocltrace_duration_ns(const struct ocltrace_process *process, uint64_t ticks)
{
    return process_span_ns(process_of(process), (int64_t)MIN(ticks, (uint64_t)INT64_MAX));
}

GBytes *process_read_totals(const struct process *process)
{
    (void)process;
    return NULL;
}

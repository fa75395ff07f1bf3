/* What a process says about itself. */
#include "trace/process.h"

#include "common/format/checksum.h"
#include "trace/note.h"
#include "trace/window.h"
#include "trace/writers.h"

#include <signal.h>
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
    case LOSS_DISK_SHARE:
        return "the trace was full, at a quarter of the disk's free space";
    case LOSS_FILE_REPLACED:
        return "the file was truncated, removed or overwritten";
    case LOSS_WRITER_STUCK:
        return "a process that writes the trace was stuck";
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

/* A writer changes the state in place, together with its checksum. */
static bool read_checked_state(struct process *process, struct process_state *state)
{
    struct source *source = process->source;
    struct {
        struct chunk_header header;
        struct process_state state;
    } found;
    uint64_t offset = process->state_chunk.offset;
    unsigned tries = 0;
    do {
        if (source_read(source, offset, &found, sizeof found) != sizeof found)
            return false;
        struct chunk_header sealed = found.header;
        /* The state grows at its end, and what an older one lacks is 0. */
        sealed.committed = MIN(sealed.committed, sizeof found.state);
        memset((char *)&found.state + sealed.committed, 0, sizeof found.state - sealed.committed);
        checksum_seal_chunk(&sealed, &found.state, offset);
        *state = found.state;
        if (sealed.checksum == found.header.checksum && sealed.process == process->id)
            return true;
    } while (source_retries(source, &tries));
    return false;
}

bool process_read_state(struct process *process)
{
    struct process_state state = {0};
    size_t old_size = offsetof(struct process_state, dropped_chunks);
    const struct chunk *chunk = &process->state_chunk;
    if (!chunk->offset)
        return false;
    if (source_has_checksums(process->source)
            ? !read_checked_state(process, &state)
            : source_read(process->source, chunk_locate(chunk, 0), &state, old_size) != old_size)
        return false;
    process->state = state;
    return true;
}

static GBytes *read_newest_totals(const struct process *process)
{
    const struct chunk *newest = NULL;
    for (guint i = 0; i < process->totals->len; i++) {
        const struct chunk *chunk = process->totals->pdata[i];
        if (!newest || chunk->header.sequence > newest->header.sequence)
            newest = chunk;
    }
    if (!newest)
        return NULL;
    size_t size = newest->header.committed;
    g_autofree void *bytes = g_malloc(size);
    return source_read(process->source, chunk_locate(newest, 0), bytes, size) == size &&
                   chunk_is_there(newest)
               ? g_bytes_new_take(g_steal_pointer(&bytes), size)
               : NULL;
}

GBytes *process_read_totals(const struct process *process)
{
    return process->live_totals ? g_bytes_ref(process->live_totals) : read_newest_totals(process);
}

static void update_live_totals(struct process *process, bool is_live)
{
    GBytes *newer = is_live ? read_newest_totals(process) : NULL;
    if (newer || !is_live) {
        g_clear_pointer(&process->live_totals, g_bytes_unref);
        process->live_totals = newer;
    }
}

bool process_update(struct process *process)
{
    struct source *source = process->source;
    bool is_live = source_has_checksums(source) && writers_has_one(source, process->id);
    if (!process_read_state(process)) {
        if (!source->is_cut && !source->has_writers && source->set->generation == 0)
            source_report_damage(source, process->state_chunk.offset,
                                 "a process has lost its first chunk");
        return false;
    }
    update_live_totals(process, is_live);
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
    public->seen_ns = (int64_t)MIN(state->vitals.seen_ns, (uint64_t)INT64_MAX / 4);
    public->cpu_ns = state->vitals.cpu_ns;
    public->signal = state->vitals.signal < NSIG ? (int)state->vitals.signal : 0;
    public->lost_calls = state->lost_calls;
    public->lost_records = state->lost_records;
    public->loss_cause = describe_loss(state);
    public->skipped_calls = state->skipped_calls;
    public->overwritten_calls = process_may_lack_calls(process) ? count_overwritten(process) : 0;
    public->cut_off = source_has_checksums(source) && !state->finished && !public->exited &&
                      (!is_live || process->has_stuck_writer);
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

/* The timeline as rows. Each function gives the columns of one table of schema.sql, in order. */
#include "cmd/export/formats.h"

#include "cmd/export/database.h"
#include "common/settings/selector.h"
#include "model/build_logs.h"
#include "model/warnings.h"
#include "output/line.h"
#include "output/timeline/details.h"

struct sqlite {
    struct database *database;
    GString *text;
    struct build_logs logs;
};

static void begin_row(struct database *database, enum database_table table,
                      const struct timeline_process *process)
{
    database_begin_row(database, table);
    database_number(database, process->number);
}

static void add_device(struct database *database, const struct timeline_process *process,
                       const struct device *device)
{
    begin_row(database, TABLE_DEVICES, process);
    database_number(database, (int64_t)device->id);
    database_text(database, device->place);
    database_text(database, device->name);
    database_text(database, selector_type_word(device->type));
    database_text(database, device->platform ? device->platform->name : NULL);
    database_text(database, device->driver_version);
    database_maybe(database, device->parent, device->parent ? (int64_t)device->parent->id : 0);
    database_end_row(database);
}

static void add_build(struct sqlite *sqlite, const struct timeline_process *process,
                      const struct build *build)
{
    struct database *database = sqlite->database;
    g_autofree char *log = build_logs_next(&sqlite->logs, process->walk->catalog, build);
    begin_row(database, TABLE_BUILDS, process);
    database_number(database, (int64_t)build->id);
    database_text(database, build->step);
    database_text(database, build->options);
    database_text(database, catalog_status_word(build->status));
    database_number(database, timeline_time(process, build->start_ns));
    database_maybe(database, build->status != BUILD_UNFINISHED, (int64_t)build->duration_ns);
    database_text(database, log);
    database_end_row(database);
}

static void take_process(void *context, const struct timeline_process *process)
{
    struct database *database = ((struct sqlite *)context)->database;
    const struct ocltrace_process *facts = process->walk->process;
    begin_row(database, TABLE_PROCESSES, process);
    database_number(database, (int64_t)facts->pid);
    database_number(database, (int64_t)facts->parent_pid);
    database_text(database, facts->program);
    database_text(database, facts->host);
    database_maybe(database, facts->rank >= 0, facts->rank);
    database_number(database, timeline_time(process, facts->start_ns));
    database_number(database, (int64_t)(facts->origin_realtime_ns + (uint64_t)facts->start_ns));
    database_number(database, facts->complete);
    database_end_row(database);

    const struct catalog *catalog = process->walk->catalog;
    for (guint i = 0; i < catalog->devices->len; i++)
        add_device(database, process, catalog->devices->pdata[i]);
    for (guint i = 0; i < catalog->builds->len; i++)
        add_build(context, process, catalog->builds->pdata[i]);
}

static void take_track(void *context, struct track *track)
{
    struct database *database = ((struct sqlite *)context)->database;
    if (track->kind != TRACK_THREAD)
        return;
    begin_row(database, TABLE_THREADS, track->process);
    database_number(database, track->thread->number);
    database_number(database, track->thread->tid);
    database_text(database, track->thread->name);
    database_end_row(database);
}

static void add_call_or_mark(struct sqlite *sqlite, const struct slice *slice)
{
    struct database *database = sqlite->database;
    bool is_call = slice->kind == SLICE_CALL;
    begin_row(database, is_call ? TABLE_CALLS : TABLE_MARKS, slice->track->process);
    database_number(database, (int64_t)slice->track->number);
    database_text(database, slice->name->text->str);
    database_number(database, slice->start_ns);
    if (is_call) {
        database_maybe(database, slice_has_duration(slice), slice_duration_ns(slice));
        database_text(database, slice_outcome(slice));
        database_maybe(database, slice_call(slice), slice_status(slice));
        database_maybe(database, slice->link, (int64_t)slice->link);
    }
    details_append(g_string_truncate(sqlite->text, 0), slice);
    database_text(database, sqlite->text->str);
    database_end_row(database);
}

static void add_size(struct sqlite *sqlite, const uint64_t *sizes, unsigned dimensions)
{
    line_size(g_string_truncate(sqlite->text, 0), sizes, dimensions);
    database_text(sqlite->database, dimensions && sizes[0] ? sqlite->text->str : NULL);
}

static void add_command(struct sqlite *sqlite, const struct slice *slice)
{
    struct database *database = sqlite->database;
    const struct timeline_process *process = slice->track->process;
    const struct work *work = slice->work;
    const struct build *build = work->kernel ? work->kernel->build : NULL;
    const int64_t stamps[] = {work->queued_ns, work->submit_ns, work->start_ns, work->end_ns};
    bool is_timed = work->outcome == WORK_TIMED, is_transfer = work->kind == WORK_TRANSFER;
    begin_row(database, TABLE_COMMANDS, process);
    database_number(database, work->thread);
    database_text(database, work_name(work));
    database_text(database, slice_kind_words[slice->kind]);
    database_maybe(database, slice->link, (int64_t)slice->link);
    database_number(database, (int64_t)work->queue);
    database_maybe(database, work->device, work->device ? (int64_t)work->device->id : 0);
    database_text(database, slice_outcome(slice));
    database_number(database, slice_status(slice));
    database_number(database, timeline_time(process, work->call_start_ns));
    for (size_t i = 0; i < G_N_ELEMENTS(stamps); i++)
        database_maybe(database, is_timed, timeline_time(process, stamps[i]));
    database_maybe(database, is_timed, slice_duration_ns(slice));
    add_size(sqlite, work->size.global, work->size.dimensions);
    add_size(sqlite, work->size.local, work->size.dimensions);
    database_maybe(database, build, build ? (int64_t)build->id : 0);
    database_text(database, is_transfer ? work_direction_word(work->direction) : NULL);
    database_maybe(database, is_transfer, (int64_t)work->bytes);
    database_number(database, work->blocking);
    database_maybe(database, work->period > 1, (int64_t)work->period);
    database_end_row(database);
}

static void take_slice(void *sqlite, const struct slice *slice)
{
    (slice->work ? add_command : add_call_or_mark)(sqlite, slice);
}

static void take_memory(void *context, struct track *track, int64_t time_ns, uint64_t bytes)
{
    struct database *database = ((struct sqlite *)context)->database;
    begin_row(database, TABLE_MEMORY, track->process);
    database_number(database, time_ns);
    database_number(database, (int64_t)MIN(bytes, INT64_MAX));
    database_end_row(database);
}

static struct timeline_sink open_sqlite(struct atomic_file *output)
{
    struct sqlite *sqlite = g_new(struct sqlite, 1);
    *sqlite = (struct sqlite){database_open(output), .text = g_string_new(NULL)};
    return (struct timeline_sink){.context = sqlite,
                                  .wants_json = true,
                                  .wants_untimed = true,
                                  .process = take_process,
                                  .track = take_track,
                                  .slice = take_slice,
                                  .memory = take_memory};
}

static void close_sqlite(void *context, const GArray *warnings)
{
    struct sqlite *sqlite = context;
    for (guint i = 0; i < warnings->len; i++) {
        const struct warning *warning = &g_array_index(warnings, struct warning, i);
        database_begin_row(sqlite->database, TABLE_WARNINGS);
        database_text(sqlite->database, warning->id);
        database_text(sqlite->database, warning->message);
        database_end_row(sqlite->database);
    }
    database_close(sqlite->database);
    g_string_free(sqlite->text, TRUE);
    build_logs_clear(&sqlite->logs);
    g_free(sqlite);
}

const struct export_format sqlite_format = {
    "sqlite", {".sqlite", ".sqlite3", ".db"}, open_sqlite, close_sqlite};

/* The timeline as rows. Each function gives the columns of one table of schema.sql, in order. */
#include "cmd/export/formats.h"

#include "cmd/export/database.h"
#include "model/build_logs.h"
#include "model/warnings.h"
#include "output/line.h"
#include "output/timeline/details.h"

struct sqlite {
    struct database *database;
    GString *text, *local_size;
    struct build_logs logs;
};

static void add_device(struct sqlite *sqlite, const struct timeline_process *process,
                       const struct device *device)
{
    const struct machine_device *identity = machines_device(process->machines, device);
    DATABASE_ROW(sqlite->database, "devices", CELL(process->number), CELL(device->id),
                 CELL_TEXT(identity ? identity->id : NULL), CELL_TEXT(device->name),
                 CELL_TEXT(selector_type_word(device->type)),
                 CELL_TEXT(device->platform ? device->platform->name : NULL),
                 CELL_TEXT(device->driver_version), CELL_IF(device->parent, device->parent->id));
}

static void add_build(struct sqlite *sqlite, const struct timeline_process *process,
                      const struct build *build)
{
    g_autofree char *log = build_logs_next(&sqlite->logs, process->walk->catalog, build);
    DATABASE_ROW(sqlite->database, "builds", CELL(process->number), CELL(build->id),
                 CELL_TEXT(build->step), CELL_TEXT(build->options),
                 CELL_TEXT(catalog_status_word(build->status)),
                 CELL(timeline_time(process, build->start_ns)),
                 CELL_IF(build->status != BUILD_UNFINISHED, build->duration_ns), CELL_TEXT(log));
}

static void take_process(void *context, const struct timeline_process *process)
{
    struct sqlite *sqlite = context;
    const struct ocltrace_process *facts = process->walk->process;
    DATABASE_ROW(
        sqlite->database, "processes", CELL(process->number), CELL(facts->pid),
        CELL(facts->parent_pid), CELL_TEXT(facts->program), CELL_TEXT(facts->host),
        CELL_IF(facts->rank >= 0, facts->rank), CELL(timeline_time(process, facts->start_ns)),
        CELL(facts->origin_realtime_ns + (uint64_t)facts->start_ns), CELL(facts->complete));

    const struct catalog *catalog = process->walk->catalog;
    for (guint i = 0; i < catalog->devices->len; i++)
        add_device(sqlite, process, catalog->devices->pdata[i]);
    for (guint i = 0; i < catalog->builds->len; i++)
        add_build(sqlite, process, catalog->builds->pdata[i]);
}

static void take_track(void *context, struct track *track)
{
    struct sqlite *sqlite = context;
    if (track->kind == TRACK_THREAD)
        DATABASE_ROW(sqlite->database, "threads", CELL(track->process->number), CELL(track->number),
                     CELL(track->thread->tid), CELL_TEXT(track->thread->name));
}

static void add_call_or_mark(struct sqlite *sqlite, const struct slice *slice)
{
    const struct track *track = slice->track;
    details_append(g_string_truncate(sqlite->text, 0), slice);
    if (slice->kind == SLICE_OWN_TIME)
        DATABASE_ROW(sqlite->database, "own_time", CELL(track->process->number),
                     CELL(track->number), CELL(slice->start_ns), CELL(slice->duration_ns));
    else if (slice->kind == SLICE_MARK)
        DATABASE_ROW(sqlite->database, "marks", CELL(track->process->number), CELL(track->number),
                     CELL_TEXT(slice->name->text->str), CELL(slice->start_ns),
                     CELL_TEXT(sqlite->text->str));
    else
        DATABASE_ROW(sqlite->database, "calls", CELL(track->process->number), CELL(track->number),
                     CELL_TEXT(slice->name->text->str), CELL(slice->start_ns),
                     CELL_IF(slice->has_duration, slice->duration_ns), CELL_TEXT(slice->outcome),
                     CELL_IF(slice_call(slice), slice->status), CELL_IF(slice->link, slice->link),
                     CELL_TEXT(sqlite->text->str));
}

static const char *size_text(GString *text, const uint64_t *sizes, unsigned dimensions)
{
    line_size(g_string_truncate(text, 0), sizes, dimensions);
    return dimensions && sizes[0] ? text->str : NULL;
}

static void add_command(struct sqlite *sqlite, const struct slice *slice)
{
    const struct timeline_process *process = slice->track->process;
    const struct work *work = slice->work;
    const struct build *build = work->kernel ? work->kernel->build : NULL;
    const char *global = size_text(sqlite->text, work->size.global, work->size.dimensions);
    const char *local = size_text(sqlite->local_size, work->size.local, work->size.dimensions);
    bool is_timed = work->outcome == WORK_TIMED, is_transfer = work->kind == WORK_TRANSFER;
    DATABASE_ROW(sqlite->database, "commands", CELL(process->number), CELL(work->thread),
                 CELL_TEXT(work_name(work)), CELL_TEXT(slice->category->text->str),
                 CELL_IF(slice->link, slice->link), CELL(work->queue),
                 CELL_IF(work->device, work->device->id), CELL_TEXT(slice->outcome),
                 CELL(slice->status), CELL(timeline_time(process, work->call_start_ns)),
                 CELL_IF(is_timed, timeline_time(process, work->queued_ns)),
                 CELL_IF(is_timed, timeline_time(process, work->submit_ns)),
                 CELL_IF(is_timed, slice->start_ns), CELL_IF(is_timed, slice->end_ns),
                 CELL_IF(is_timed, slice->duration_ns), CELL_TEXT(global), CELL_TEXT(local),
                 CELL_IF(build, build->id),
                 CELL_TEXT(is_transfer ? work_direction_word(work->direction) : NULL),
                 CELL_IF(is_transfer, work->bytes), CELL(work->blocking),
                 CELL_IF(work->period > 1, work->period),
                 CELL_TEXT(is_timed ? work_clock_word(work) : NULL),
                 CELL_IF(is_timed, work->excess_ns), CELL_IF(is_timed, work->doubt_ns),
                 CELL_TEXT(build ? catalog_code_word(build) : NULL));
}

static void take_slice(void *sqlite, const struct slice *slice)
{
    (slice->work ? add_command : add_call_or_mark)(sqlite, slice);
}

static void take_memory(void *context, struct track *track, int64_t time_ns, uint64_t bytes)
{
    struct sqlite *sqlite = context;
    DATABASE_ROW(sqlite->database, "memory", CELL(track->process->number), CELL(time_ns),
                 CELL(MIN(bytes, INT64_MAX)));
}

static struct timeline_sink open_sqlite(struct pool *pool, struct atomic_file *output)
{
    struct sqlite *sqlite = POOL_NEW(pool, sqlite, database_open(pool, output), pool_string(pool),
                                     .local_size = pool_string(pool));
    return (struct timeline_sink){.context = sqlite,
                                  .wants_json = true,
                                  .wants_untimed = true,
                                  .wants_builds = true,
                                  .process = take_process,
                                  .track = take_track,
                                  .slice = take_slice,
                                  .memory = take_memory};
}

static void close_sqlite(void *context, const GArray *warnings)
{
    struct sqlite *sqlite = context;
    EACH_VAL(const struct warning, warning, warnings)
        DATABASE_ROW(sqlite->database, "warnings", CELL_TEXT(warning->id),
                     CELL_TEXT(warning->message));
    database_close(sqlite->database);
    build_logs_clear(&sqlite->logs);
}

const struct export_format sqlite_format = {
    "sqlite", {".sqlite", ".sqlite3", ".db"}, open_sqlite, .close = close_sqlite};

#include "model/stored_totals.h"

#include "common/format/note.h"
#include "common/totals/bytes.h"
#include "common/totals/example.h"
#include "trace/facts.h"

enum { MOST_THREADS = 1 << 16 }; /* analyses index tables by a thread's number */

static const char *const build_notes[] = {"program", "build", "built"};

struct digest *stored_totals_read(const struct ocltrace_process *process)
{
    g_autoptr(GBytes) bytes = process_read_totals(process_of(process));
    return bytes ? digest_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
}

bool stored_totals_have_more_builds(const struct digest *totals, const struct ocltrace_facts *facts)
{
    return totals->run.build_notes >
           facts_count_notes(facts, "build") + facts_count_notes(facts, "built");
}

/* Totals that are not whole lag behind the records, which is worse than a folded loop. */
struct digest *stored_totals_if_needed(const struct ocltrace_facts *facts)
{
    const struct ocltrace_process *process = ocltrace_facts_process(facts);
    struct digest *totals = stored_totals_read(process);
    if (totals && !process->overwritten_calls && !stored_totals_have_more_builds(totals, facts) &&
        !(totals->run.folded_calls && totals->run.is_whole))
        g_clear_pointer(&totals, digest_free);
    return totals;
}

/* Builds that may differ in their code are given no program. */
static void restore_notes(struct ocltrace_facts *facts, const struct like_builds *builds)
{
    struct cursor bodies = bytes_cursor(builds->bytes.items, builds->bytes.count);
    for (size_t i = 0; i < G_N_ELEMENTS(build_notes); i++) {
        struct cursor body = cursor_bytes(&bodies);
        struct ocltrace_note *note =
            note_is_named(body, build_notes[i]) ? note_parse(body, builds->start_ns) : NULL;
        if (note && (i || builds->key.code) &&
            !ocltrace_note_by_id(facts, note->name, ocltrace_number(note, "id")))
            facts_add_note(facts, note);
        else
            free(note);
    }
}

static int by_first_build(const void *a, const void *b)
{
    return order_numbers(&(*(struct like_builds *const *)a)->build_id,
                         &(*(struct like_builds *const *)b)->build_id);
}

struct catalog *stored_totals_catalog(const struct digest *totals, struct ocltrace_facts *facts)
{
    if (!stored_totals_have_more_builds(totals, facts))
        return catalog_new(facts);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    EACH_ROW(struct like_builds, row, &totals->builds)
        if (row->count)
            g_ptr_array_add(rows, row);
    g_ptr_array_sort(rows, by_first_build);
    for (size_t i = 0; i < G_N_ELEMENTS(build_notes); i++)
        facts_forget_notes(facts, build_notes[i]);
    EACH_PTR(const struct like_builds, row, rows)
        restore_notes(facts, row);

    struct catalog *catalog = catalog_new(facts);
    EACH_PTR(const struct like_builds, row, rows) {
        struct build *build = (struct build *)catalog_build(catalog, row->build_id);
        if (!build)
            continue;
        build->count = row->count;
        build->duration_ns = (uint64_t)ocltrace_duration_ns(catalog->process, row->ticks);
    }
    return catalog;
}

static bool read_landmark(struct landmarks *landmarks, const struct landmark *landmark)
{
    struct ocltrace_event *event = &landmarks->event;
    landmarks->thread.number = (unsigned)MIN(landmark->thread, MOST_THREADS);
    *event = (struct ocltrace_event){OCLTRACE_CALL, landmark->end_ns, .thread = &landmarks->thread};
    if (landmark->key.kind == RECORD_NOTE) {
        free(landmarks->note);
        landmarks->note =
            note_parse(bytes_cursor(landmark->bytes.items, landmark->bytes.count), event->time_ns);
        event->kind = OCLTRACE_NOTE;
        if (landmarks->note)
            event->note = *landmarks->note;
        return landmarks->note != NULL;
    }
    struct ocltrace_function *const *functions = landmarks->facts->functions;
    event->call.start_ns = landmark->start_ns;
    event->call.end_ns = landmark->end_ns;
    return functions[landmark->key.kind] &&
           example_decode(&landmark->bytes, functions[landmark->key.kind], functions,
                          landmarks->objects, &landmarks->space, &event->call);
}

const struct ocltrace_event *landmarks_next(struct landmarks *landmarks)
{
    const struct array *list = &landmarks->totals->landmarks;
    while (landmarks->next < list->count) {
        landmarks->current = ARRAY_AT(list, struct landmark *, landmarks->next++);
        if (read_landmark(landmarks, landmarks->current))
            return &landmarks->event;
        /* Otherwise its function's note is among those that were lost. */
        if (!landmarks->facts->process->public.lost_records)
            source_report_damage(landmarks->facts->process->source, 0,
                                 "a call in the totals is malformed");
    }
    landmarks->current = NULL;
    return NULL;
}

void landmarks_clear(struct landmarks *landmarks)
{
    free(landmarks->note);
    call_space_clear(&landmarks->space);
}

#include "common/totals/builds.h"

#include "common/containers/heap.h"
#include "common/containers/table.h"
#include "common/format/record.h"
#include "common/totals/bytes.h"

/* Ids count up, so each program and build has a place until so many more have come. */
enum { RECENT = 1024, PROGRAMS_FOR_A_ROW = 4, LONGEST_NOTE = 4096 };

struct recent_note {
    uint64_t id, likeness;
    struct array bytes; /* its body; none if that is too long */
};

struct recent_build {
    struct recent_note note;
    struct recent_note program;
    uint64_t outline; /* its likeness without its options and its code */
    int64_t start_ns;
    bool is_asynchronous;
    struct like_builds *row; /* which counts it now */
    uint64_t ticks;
};

struct builds {
    size_t most_rows;
    struct digest *digest;
    struct table rows;
    struct recent_note *programs[RECENT];
    struct recent_build *builds[RECENT];
};

struct builds *builds_new(struct digest *digest, size_t most_programs)
{
    struct builds *builds = HEAP_NEW(struct builds);
    builds->digest = digest;
    builds->rows = TABLE_OF(struct like_builds, key);
    builds->most_rows = most_programs / PROGRAMS_FOR_A_ROW;
    return builds;
}

static void free_row(void *row)
{
    array_clear(&((struct like_builds *)row)->bytes);
    free(row);
}

static void free_program(struct recent_note *program)
{
    if (program)
        array_clear(&program->bytes);
    free(program);
}

static void free_build(struct recent_build *build)
{
    if (build) {
        array_clear(&build->note.bytes);
        array_clear(&build->program.bytes);
    }
    free(build);
}

void builds_free(struct builds *builds)
{
    for (size_t i = 0; i < RECENT; i++) {
        free_program(builds->programs[i]);
        free_build(builds->builds[i]);
    }
    table_clear(&builds->rows, free_row);
    array_clear(&builds->digest->builds);
    free(builds);
}

static uint64_t hash_fields(const struct ocltrace_note *note, const char *const *keys)
{
    uint64_t hash = 1;
    for (; *keys; keys++) {
        for (const struct ocltrace_field *field = NULL;
             (field = ocltrace_field(note, *keys, field));) {
            hash = TABLE_HASH(hash, field->number, field->length);
            for (size_t i = 0; i < field->length; i++)
                hash = TABLE_HASH(hash, (unsigned char)field->text[i]);
        }
    }
    return hash;
}

#define HASH_FIELDS(note, ...) hash_fields(note, (const char *const[]){__VA_ARGS__, NULL})

static struct array kept_bytes(struct cursor body)
{
    struct array bytes = {0};
    if (cursor_left(&body) <= LONGEST_NOTE)
        bytes_put(&bytes, body.at, cursor_left(&body));
    return bytes;
}

static void add_program(struct builds *builds, const struct ocltrace_note *note, struct cursor body)
{
    struct recent_note program = {ocltrace_number(note, "id"), HASH_FIELDS(note, "origin", "blob"),
                                  kept_bytes(body)};
    free_program(builds->programs[program.id % RECENT]);
    builds->programs[program.id % RECENT] = heap_copy(&program, sizeof program);
}

/* Builds that have not ended, and all past the limit, are not told apart by code or options. */
static struct like_builds *row_for(struct builds *builds, const struct recent_build *build,
                                   const struct ocltrace_note *built)
{
    struct array *order = &builds->digest->builds;
    uint64_t key[] = {TABLE_HASH(build->outline, HASH_FIELDS(built, "status", "device_status")),
                      TABLE_HASH(build->note.likeness, build->program.likeness) | 1};
    struct like_builds *row =
        built ? table_find_or_add(&builds->rows, order, key, sizeof *row, builds->most_rows) : NULL;
    key[1] = 0;
    return row ? row
               : table_find_or_add(&builds->rows, order, key, sizeof *row, 2 * builds->most_rows);
}

/* A build counts from its start, and moves to another row with each note of its end. */
static void count_build(struct builds *builds, struct recent_build *build,
                        const struct ocltrace_note *built, struct cursor body)
{
    if (build->row) {
        build->row->count--;
        build->row->ticks -= build->ticks;
    }
    build->ticks = ocltrace_number(built, "ticks");
    struct like_builds *row = build->row = row_for(builds, build, built);
    if (!row || !build->note.bytes.count)
        builds->digest->run.unkept_builds += built != NULL;
    if (!row)
        return;
    row->ticks += build->ticks;
    if (row->count++)
        return;
    struct array ending = kept_bytes(body);
    row->build_id = build->note.id;
    row->start_ns = build->start_ns;
    row->bytes.count = 0;
    bytes_put_counted(&row->bytes, &build->program.bytes);
    bytes_put_counted(&row->bytes, &build->note.bytes);
    bytes_put_counted(&row->bytes, &ending);
    array_clear(&ending);
}

static void start_build(struct builds *builds, const struct ocltrace_note *note, struct cursor body)
{
    struct recent_build *build = HEAP_NEW(struct recent_build);
    uint64_t program_id = ocltrace_number(note, "program");
    const struct recent_note *program = builds->programs[program_id % RECENT];
    build->note = (struct recent_note){ocltrace_number(note, "id"), HASH_FIELDS(note, "options"),
                                       kept_bytes(body)};
    if (program && program->id == program_id)
        build->program =
            (struct recent_note){program_id, program->likeness, array_copy(&program->bytes, 1)};
    build->outline = HASH_FIELDS(note, "step", "device");
    build->start_ns = note->time_ns;
    build->is_asynchronous = ocltrace_number(note, "asynchronous");
    free_build(builds->builds[build->note.id % RECENT]);
    builds->builds[build->note.id % RECENT] = build;
    builds->digest->run.build_notes++;
    count_build(builds, build, NULL, bytes_cursor(NULL, 0));
}

static void end_build(struct builds *builds, const struct ocltrace_note *note, struct cursor body,
                      uint64_t tick_ns, struct meter *meter)
{
    uint64_t id = ocltrace_number(note, "build");
    struct recent_build *build = builds->builds[id % RECENT];
    builds->digest->run.build_notes++;
    if (!build || build->note.id != id) {
        builds->digest->run.unkept_builds++;
        return;
    }
    count_build(builds, build, note, body);
    int64_t ns = record_span_ns((int64_t)build->ticks, tick_ns);
    if (build->is_asynchronous)
        meter_add_background_build(meter, (struct span){build->start_ns, build->start_ns + ns});
}

void builds_add(struct builds *builds, const struct ocltrace_note *note, struct cursor body,
                uint64_t tick_ns, struct meter *meter)
{
    if (strcmp(note->name, "program") == 0)
        add_program(builds, note, body);
    else if (strcmp(note->name, "build") == 0)
        start_build(builds, note, body);
    else if (strcmp(note->name, "built") == 0)
        end_build(builds, note, body, tick_ns, meter);
}

/*   totals = row, row, ...
 *   row    = varint type, bytes numbers, bytes rest */
#include "common/totals/digest.h"

#include "common/containers/heap.h"
#include "common/format/record.h"
#include "common/totals/bytes.h"

#include <math.h>
#include <sys/param.h>

enum row_type {
    ROW_RUN = 1,
    ROW_PROCESS,
    ROW_FUNCTION,
    ROW_COMMANDS,
    ROW_SAMPLE,
    ROW_LANE,
    ROW_COMPILE_CALLS,
    ROW_COMPILE_STALL,
    ROW_LANDMARK,
    ROW_MISHAP,
    ROW_LEAK,
    ROW_BUILDS,
    ROW_MEETING,
    ROW_CLASH,
    ROW_TYPE_COUNT
};

/* More than a meter makes. */
enum { MOST_ROWS = 1 << 20, MOST_COMMAND_ROWS = 1 << 19 };

static const struct layout {
    size_t place; /* of the row, or of the list of such rows, in the digest */
    size_t size, numbers_size;
    bool is_list;
} layouts[ROW_TYPE_COUNT] = {
#define ONE(member, type)                                                  \
    {                                                                      \
        offsetof(struct digest, member), sizeof(type), sizeof(type), false \
    }
#define LIST(member, type, numbers)                                  \
    {                                                                \
        offsetof(struct digest, member), sizeof(type), numbers, true \
    }
#define PLAIN(member, type) LIST(member, type, sizeof(type))
    [ROW_RUN] = ONE(run, struct digest_run),
    [ROW_PROCESS] = ONE(figures.process, struct process_figures),
    [ROW_FUNCTION] = PLAIN(figures.functions, struct function_figures),
    [ROW_COMMANDS] =
        LIST(figures.commands, struct command_figures, offsetof(struct command_figures, tally)),
    [ROW_SAMPLE] = PLAIN(figures.samples, struct sample_figures),
    [ROW_LANE] = PLAIN(figures.lanes, struct lane_figures),
    [ROW_COMPILE_CALLS] = PLAIN(figures.compiles.calls, struct compile_calls),
    [ROW_COMPILE_STALL] = PLAIN(figures.compiles.stalls, struct compile_stall),
    [ROW_LANDMARK] = LIST(landmarks, struct landmark, offsetof(struct landmark, bytes)),
    [ROW_MISHAP] = PLAIN(mishaps, struct mishap),
    [ROW_LEAK] = PLAIN(leaks, struct leak),
    [ROW_BUILDS] = LIST(builds, struct like_builds, offsetof(struct like_builds, bytes)),
    [ROW_MEETING] = PLAIN(meetings, struct meeting),
    [ROW_CLASH] = PLAIN(clashes, struct clash),
};

static void put_numbers(struct array *out, const void *numbers, size_t size)
{
    struct array varints = {0};
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t number;
        memcpy(&number, (const char *)numbers + at, sizeof number);
        bytes_put_varint(&varints, number);
    }
    bytes_put_counted(out, &varints);
    array_clear(&varints);
}

/* Those that an earlier version did not write stay zeros. */
static void take_numbers(struct cursor *in, void *numbers, size_t size)
{
    struct cursor varints = cursor_bytes(in);
    for (size_t at = 0; at < size && cursor_left(&varints); at += sizeof(uint64_t)) {
        uint64_t number = cursor_varint(&varints);
        memcpy((char *)numbers + at, &number, sizeof number);
    }
    in->broken |= varints.broken;
}

/* The least and the most value, then for each bucket in use the step to its edge, and its weight.
 */
static void put_histogram(struct array *out, const struct histogram *histogram)
{
    struct array bytes = {0};
    if (histogram->weight) {
        bytes_put_varint(&bytes, histogram->least);
        bytes_put_varint(&bytes, histogram->most);
    }
    uint64_t previous = histogram->least;
    for (unsigned i = 0; i < histogram->bucket_count; i++) {
        if (!histogram_weight(histogram, i))
            continue;
        uint64_t edge = MAX(histogram_edge(histogram, i), histogram->least);
        bytes_put_varint(&bytes, edge - previous);
        bytes_put_varint(&bytes, histogram_weight(histogram, i));
        previous = edge;
    }
    bytes_put_counted(out, &bytes);
    array_clear(&bytes);
}

static void take_histogram(struct cursor *in, struct histogram *histogram)
{
    struct cursor bytes = cursor_bytes(in);
    if (!cursor_left(&bytes))
        return;
    uint64_t value = cursor_varint(&bytes), most = cursor_varint(&bytes);
    if (value > most || most > RECORD_LONGEST_NS)
        cursor_break(&bytes);
    else
        histogram_add(histogram, most, 0);
    while (cursor_left(&bytes)) {
        uint64_t step = cursor_varint(&bytes);
        value += MIN(step, most - value);
        histogram_add(histogram, value, cursor_varint(&bytes));
    }
    in->broken |= bytes.broken;
}

static void put_tally(struct array *out, const struct tally *tally)
{
    bytes_put_varint(out, tally->total_ns);
    put_numbers(out, tally->outcomes, sizeof tally->outcomes);
    put_histogram(out, &tally->durations);
    put_histogram(out, &tally->queued);
    put_histogram(out, &tally->rough);
    put_numbers(out, &tally->ways, sizeof tally->ways);
}

static void take_tally(struct cursor *in, struct tally *tally)
{
    tally->total_ns = cursor_varint(in);
    take_numbers(in, tally->outcomes, sizeof tally->outcomes);
    for (size_t i = 0; i < WORK_OUTCOME_COUNT; i++)
        tally->count += tally->outcomes[i];
    take_histogram(in, &tally->durations);
    take_histogram(in, &tally->queued);
    take_histogram(in, &tally->rough);
    take_numbers(in, &tally->ways, sizeof tally->ways);
}

/* The array of bytes that follows the numbers of some rows, or NULL. */
static struct array *bytes_of(enum row_type type, const void *row)
{
    bool has_bytes = type == ROW_LANDMARK || type == ROW_BUILDS;
    return has_bytes ? (struct array *)((const char *)row + layouts[type].numbers_size) : NULL;
}

static void put_row(struct array *out, enum row_type type, const void *row)
{
    struct array rest = {0};
    if (type == ROW_COMMANDS)
        put_tally(&rest, &((const struct command_figures *)row)->tally);
    bytes_put_varint(out, type);
    put_numbers(out, row, layouts[type].numbers_size);
    bytes_put_counted(out, bytes_of(type, row) ? bytes_of(type, row) : &rest);
    array_clear(&rest);
}

static void put_list(struct array *out, enum row_type type, const struct array *list)
{
    for (size_t i = 0; i < list->count; i++)
        put_row(out, type, ARRAY_AT(list, void *, i));
}

void digest_encode(const struct digest *digest, struct array *bytes)
{
    for (enum row_type type = ROW_RUN; type < ROW_TYPE_COUNT; type++) {
        const void *place = (const char *)digest + layouts[type].place;
        if (layouts[type].is_list)
            put_list(bytes, type, place);
        else
            put_row(bytes, type, place);
    }
}

void digest_encode_commands(const struct figures *figures, struct array *bytes)
{
    put_list(bytes, ROW_COMMANDS, &figures->commands);
    put_list(bytes, ROW_SAMPLE, &figures->samples);
    put_list(bytes, ROW_LANE, &figures->lanes);
}

static bool is_time(int64_t ns)
{
    return ns >= -4 * RECORD_LONGEST_NS && ns <= 4 * RECORD_LONGEST_NS;
}

static bool is_span(struct span span)
{
    return is_time(span.start_ns) && is_time(span.end_ns);
}

static bool is_coverage(const struct coverage_result *result)
{
    bool is_sound = is_span(result->extent);
    for (size_t i = 0; i < COVERAGE_GAPS; i++)
        is_sound &= is_span(result->gaps[i]);
    for (size_t i = 0; i < COVERAGE_MOST_LEVELS; i++)
        is_sound &= result->level_ns[i] <= span_length(result->extent);
    return is_sound;
}

static bool are_moments(const struct moments *moments)
{
    return isfinite(moments->weight) && isfinite(moments->sum) && isfinite(moments->squares) &&
           moments->weight >= 0 && moments->sum >= 0 && moments->squares >= 0;
}

static bool is_command_row(const struct command_figures *row)
{
    bool is_used = row->tally.count || row->replayed;
    return row->key.function < OCLTRACE_MAX_FUNCTIONS && row->key.kind <= WORK_OTHER &&
           row->key.direction < DIRECTION_COUNT && row->key.dimensions <= 3 &&
           (!is_used || is_span((struct span){row->first_ns, row->last_ns}));
}

static bool is_meeting(const struct meeting *row)
{
    return row->storage_type < OBJECT_TYPE_COUNT &&
           is_span((struct span){row->times_ns[0], row->times_ns[1]});
}

static bool is_sound(enum row_type type, const void *row)
{
    const struct digest_run *run = row;
    const struct sample_figures *sample = row;
    const struct landmark *landmark = row;
    const struct mishap *mishap = row;
    const struct leak *leak = row;
    switch (type) {
    case ROW_RUN:
        return is_span((struct span){run->first_ns, run->last_ns});
    case ROW_PROCESS:
        return is_coverage(&((const struct process_figures *)row)->phases);
    case ROW_FUNCTION:
        return ((const struct function_figures *)row)->kind < OCLTRACE_MAX_FUNCTIONS;
    case ROW_COMMANDS:
        return is_command_row(row);
    case ROW_SAMPLE:
        return are_moments(&sample->sample.stand_ins) && are_moments(&sample->sample.spread);
    case ROW_LANE:
        return is_coverage(&((const struct lane_figures *)row)->busy);
    case ROW_COMPILE_STALL:
        return is_span(((const struct compile_stall *)row)->span);
    case ROW_LANDMARK:
        return landmark->key.kind < OCLTRACE_MAX_FUNCTIONS && landmark->count &&
               is_time(landmark->last_ns) &&
               is_span((struct span){landmark->start_ns, landmark->end_ns}) &&
               landmark->start_ns <= landmark->end_ns;
    case ROW_MISHAP:
        return mishap->key.function < OCLTRACE_MAX_FUNCTIONS &&
               mishap->key.type < OBJECT_TYPE_COUNT && mishap->count &&
               is_span((struct span){mishap->first_ns, mishap->last_ns});
    case ROW_LEAK:
        return leak->key.creator < OCLTRACE_MAX_FUNCTIONS && leak->key.type < OBJECT_TYPE_COUNT &&
               leak->count && is_time(leak->first_ns);
    case ROW_MEETING:
        return is_meeting(row);
    case ROW_CLASH:
        return is_time(((const struct clash *)row)->launched_ns);
    case ROW_BUILDS:
        return is_time(((const struct like_builds *)row)->start_ns);
    default:
        return true;
    }
}

static bool take_row(struct cursor *in, struct digest *digest)
{
    uint64_t type = cursor_varint(in);
    if (type < ROW_RUN || type >= ROW_TYPE_COUNT) {
        cursor_bytes(in);
        cursor_bytes(in);
        return type && !in->broken;
    }
    const struct layout *layout = &layouts[type];
    void *row = (char *)digest + layout->place;
    if (layout->is_list) {
        struct array *list = row;
        if (list->count == (type == ROW_COMMANDS ? MOST_COMMAND_ROWS : MOST_ROWS))
            return false;
        row = ARRAY_ADD(list, void *) = heap_zeros(1, layout->size);
    }
    take_numbers(in, row, layout->numbers_size);
    struct cursor rest = cursor_bytes(in);
    if (type == ROW_COMMANDS)
        take_tally(&rest, &((struct command_figures *)row)->tally);
    if (bytes_of((enum row_type)type, row))
        bytes_put(bytes_of((enum row_type)type, row), rest.at, cursor_left(&rest));
    return !in->broken && !rest.broken && is_sound((enum row_type)type, row);
}

struct digest *digest_decode(const void *bytes, size_t size)
{
    struct digest *digest = HEAP_NEW(struct digest);
    struct cursor in = bytes_cursor(bytes, size);
    do {
        if (!take_row(&in, digest)) {
            digest_free(digest);
            return NULL;
        }
    } while (cursor_left(&in));
    return digest;
}

void digest_free(struct digest *digest)
{
    for (enum row_type type = ROW_RUN; digest && type < ROW_TYPE_COUNT; type++) {
        if (!layouts[type].is_list)
            continue;
        struct array *list = (struct array *)((char *)digest + layouts[type].place);
        for (size_t i = 0; i < list->count; i++) {
            void *row = ARRAY_AT(list, void *, i);
            if (type == ROW_COMMANDS)
                tally_clear(&((struct command_figures *)row)->tally);
            if (bytes_of(type, row))
                array_clear(bytes_of(type, row));
        }
        array_free_each(list);
    }
    free(digest);
}

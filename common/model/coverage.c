#include "common/model/coverage.h"

#include "common/containers/heap.h"

#include <sys/param.h>

enum { MOST_HELD = 1 << 16, SLICE_COUNT = 4096, UNCOVERED = COVERAGE_MOST_LEVELS };

struct level {
    struct span *spans;
    size_t count, room;
    bool disordered;
};

struct slice {
    uint64_t ns[COVERAGE_MOST_LEVELS];
};

struct coverage {
    int64_t from_ns, until_ns, settled_ns;
    struct level levels[COVERAGE_MOST_LEVELS];
    struct slice *slices; /* NULL until something has to be settled before the end */
    unsigned slice_shift;
    bool has_settled_span;
    struct coverage_result result;
};

struct coverage *coverage_new(int64_t from_ns)
{
    struct coverage *coverage = HEAP_NEW(struct coverage);
    coverage->from_ns = coverage->settled_ns = from_ns;
    coverage->until_ns = INT64_MAX;
    coverage->result.extent = (struct span){INT64_MAX, INT64_MIN};
    return coverage;
}

void coverage_stop_at(struct coverage *coverage, int64_t until_ns)
{
    coverage->until_ns = until_ns;
}

static void offer_gap(struct coverage_result *result, struct span gap)
{
    for (size_t i = 0; i < COVERAGE_GAPS; i++) {
        if (span_length(gap) > span_length(result->gaps[i])) {
            struct span shorter = result->gaps[i];
            result->gaps[i] = gap;
            gap = shorter;
        }
    }
}

static void cut_gaps(struct coverage_result *result, struct span late)
{
    struct coverage_result before = *result;
    memset(result->gaps, 0, sizeof result->gaps);
    for (const struct span *gap = before.gaps; gap < before.gaps + COVERAGE_GAPS; gap++) {
        offer_gap(result, (struct span){gap->start_ns, MIN(gap->end_ns, late.start_ns)});
        offer_gap(result, (struct span){MAX(gap->start_ns, late.end_ns), gap->end_ns});
    }
}

static size_t slice_at(const struct coverage *coverage, int64_t ns)
{
    return (size_t)((ns - coverage->from_ns) >> coverage->slice_shift);
}

static int64_t slice_start(const struct coverage *coverage, size_t index)
{
    return coverage->from_ns + (int64_t)(index << coverage->slice_shift);
}

static void widen_slices(struct coverage *coverage, int64_t until_ns)
{
    if (!coverage->slices)
        coverage->slices = heap_zeros(SLICE_COUNT, sizeof *coverage->slices);
    for (; slice_at(coverage, until_ns) >= SLICE_COUNT; coverage->slice_shift++) {
        for (size_t i = 1; i < SLICE_COUNT; i++) {
            for (size_t level = 0; level < COVERAGE_MOST_LEVELS; level++)
                coverage->slices[i / 2].ns[level] += coverage->slices[i].ns[level];
            coverage->slices[i] = (struct slice){{0}};
        }
    }
}

static void count_span(struct coverage *coverage, unsigned level, struct span span)
{
    coverage->result.level_ns[level] += span_length(span);
    while (coverage->slices && span.start_ns < span.end_ns) {
        size_t index = slice_at(coverage, span.start_ns);
        int64_t end_ns = MIN(span.end_ns, slice_start(coverage, index + 1));
        coverage->slices[index].ns[level] += (uint64_t)(end_ns - span.start_ns);
        span.start_ns = end_ns;
    }
}

/* The late span takes from uncovered time and from the higher levels, each in proportion. Commands
 * of one level seldom overlap each other, so its own level's time does not stand in its way. */
static void amend_slice(struct coverage *coverage, size_t index, unsigned level, struct span late)
{
    struct span whole = {slice_start(coverage, index),
                         MIN(slice_start(coverage, index + 1), coverage->settled_ns)};
    uint64_t inside = span_length(
        (struct span){MAX(late.start_ns, whole.start_ns), MIN(late.end_ns, whole.end_ns)});
    uint64_t *ns = coverage->slices[index].ns, uncovered = span_length(whole);
    for (size_t other = 0; other < COVERAGE_MOST_LEVELS; other++)
        uncovered -= ns[other];
    double share = (double)inside / (double)MAX(span_length(whole) - ns[level], MAX(inside, 1));
    uint64_t gained = MIN((uint64_t)(share * (double)uncovered + 0.5), uncovered);
    for (size_t other = level + 1; other < COVERAGE_MOST_LEVELS; other++) {
        uint64_t taken = MIN((uint64_t)(share * (double)ns[other] + 0.5), ns[other]);
        ns[other] -= taken;
        coverage->result.level_ns[other] -= taken;
        gained += taken;
    }
    ns[level] += gained;
    coverage->result.level_ns[level] += gained;
}

__attribute__((noinline)) static void add_late(struct coverage *coverage, unsigned level,
                                               struct span late)
{
    cut_gaps(&coverage->result, late);
    size_t last = slice_at(coverage, late.end_ns - 1);
    for (size_t i = slice_at(coverage, late.start_ns); i <= last; i++)
        amend_slice(coverage, i, level, late);
}

/* Spans that come in order of their ends stay sorted and apart. */
static inline void push(struct level *level, struct span span)
{
    if (!level->count || span.start_ns > level->spans[level->count - 1].end_ns) {
        level->spans[level->count++] = span;
        return;
    }
    if (span.end_ns < level->spans[level->count - 1].end_ns)
        level->disordered = true;
    while (level->count && level->spans[level->count - 1].end_ns >= span.start_ns &&
           level->spans[level->count - 1].start_ns <= span.end_ns) {
        struct span last = level->spans[--level->count];
        span = (struct span){MIN(span.start_ns, last.start_ns), MAX(span.end_ns, last.end_ns)};
    }
    level->spans[level->count++] = span;
}

static const struct span *end_of_run(const struct span *at, const struct span *end)
{
    while (at < end && ++at < end && at->end_ns >= at[-1].end_ns)
        continue;
    return at;
}

/* Each thread and queue brings its spans in order, so merging those runs beats sorting anew. */
static void put_in_order(struct level *level)
{
    while (level->disordered) {
        struct span *runs = heap_zeros(level->count, sizeof *runs);
        memcpy(runs, level->spans, level->count * sizeof *runs);
        const struct span *end = runs + level->count;
        level->count = 0;
        level->disordered = false;
        for (const struct span *a = runs, *b; a < end; a = b) {
            const struct span *a_end = b = end_of_run(a, end), *b_end = end_of_run(b, end);
            while (a < a_end || b < b_end)
                push(level, b == b_end || (a < a_end && a->end_ns <= b->end_ns) ? *a++ : *b++);
        }
        free(runs);
    }
}

/* A level that has spans, and the first of them that is not spent. */
struct place {
    struct span span; /* at the end of time once all are spent */
    const struct span *next, *end;
    unsigned level;
};

/* Returns the end of the places that it has filled. */
static struct place *begin_sweep(struct coverage *coverage, struct place *end)
{
    for (unsigned i = 0; i < COVERAGE_MOST_LEVELS; i++) {
        struct level *level = &coverage->levels[i];
        put_in_order(level);
        if (level->count)
            *end++ =
                (struct place){level->spans[0], level->spans + 1, level->spans + level->count, i};
    }
    return end;
}

static void pass_spent(struct place *place, int64_t now_ns)
{
    while (place->span.end_ns <= now_ns)
        place->span =
            place->next < place->end ? *place->next++ : (struct span){INT64_MAX, INT64_MAX};
}

/* The level that holds at the step's start. The step is cut to end where that may change. */
static inline unsigned level_at(struct place *place, const struct place *end, struct span *step)
{
    for (; place < end; place++) {
        pass_spent(place, step->start_ns);
        if (place->span.start_ns <= step->start_ns) {
            step->end_ns = MIN(step->end_ns, place->span.end_ns);
            return place->level;
        }
        step->end_ns = MIN(step->end_ns, place->span.start_ns);
    }
    return UNCOVERED;
}

static void drop_spent(struct level *level, int64_t until_ns)
{
    size_t low = 0, high = level->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (level->spans[middle].end_ns <= until_ns)
            low = middle + 1;
        else
            high = middle;
    }
    level->count -= low;
    if (low)
        memmove(level->spans, level->spans + low, level->count * sizeof *level->spans);
}

/* `until_ns` is the end of a span, so no gap is split. */
static void sweep(struct coverage *coverage, int64_t until_ns)
{
    struct place places[COVERAGE_MOST_LEVELS], *end = begin_sweep(coverage, places);
    for (int64_t now_ns = coverage->settled_ns; now_ns < until_ns;) {
        struct span step = {now_ns, until_ns};
        unsigned level = level_at(places, end, &step);
        if (level != UNCOVERED) {
            count_span(coverage, level, step);
            coverage->has_settled_span = true;
        } else if (coverage->has_settled_span &&
                   span_length(step) > span_length(coverage->result.gaps[COVERAGE_GAPS - 1])) {
            offer_gap(&coverage->result, step);
        }
        now_ns = step.end_ns;
    }
}

static void settle(struct coverage *coverage, int64_t until_ns)
{
    sweep(coverage, until_ns);
    coverage->settled_ns = MAX(coverage->settled_ns, until_ns);
    for (size_t i = 0; i < COVERAGE_MOST_LEVELS; i++)
        drop_spent(&coverage->levels[i], until_ns);
}

__attribute__((noinline)) static void make_room(struct coverage *coverage, struct level *level)
{
    if (level->room < MOST_HELD) {
        level->room = MAX(2 * level->room, 16);
        level->spans = heap_resize(level->spans, level->room * sizeof *level->spans);
        return;
    }
    put_in_order(level);
    int64_t middle_ns = level->spans[level->count / 2].end_ns;
    widen_slices(coverage, middle_ns);
    settle(coverage, middle_ns);
}

void coverage_add(struct coverage *coverage, unsigned level, int64_t start_ns, int64_t end_ns)
{
    start_ns = MAX(start_ns, coverage->from_ns);
    end_ns = MIN(end_ns, coverage->until_ns);
    if (end_ns <= start_ns)
        return;
    struct span *extent = &coverage->result.extent;
    *extent = (struct span){MIN(extent->start_ns, start_ns), MAX(extent->end_ns, end_ns)};

    struct level *held = &coverage->levels[level];
    if (held->count == held->room)
        make_room(coverage, held);
    if (start_ns < coverage->settled_ns)
        add_late(coverage, level, (struct span){start_ns, MIN(end_ns, coverage->settled_ns)});
    if (end_ns > coverage->settled_ns)
        push(held, (struct span){MAX(start_ns, coverage->settled_ns), end_ns});
}

struct span coverage_sharp_part(const struct coverage *coverage, struct span span)
{
    struct span sharp = span, settled = {coverage->from_ns + 1, coverage->settled_ns};
    if (span_holds(settled, span.start_ns))
        sharp.start_ns = MIN(slice_start(coverage, slice_at(coverage, span.start_ns - 1) + 1),
                             coverage->settled_ns);
    if (span_holds(settled, span.end_ns))
        sharp.end_ns = slice_start(coverage, slice_at(coverage, span.end_ns));
    return span_length(sharp) < span_length(span) / 2 ? span : sharp;
}

static void add_slices(const struct coverage *coverage, struct span span, uint64_t *level_ns)
{
    struct span settled = {coverage->from_ns, coverage->settled_ns};
    span = span_overlap(span, settled);
    if (!span_length(span))
        return;
    size_t last = slice_at(coverage, span.end_ns - 1);
    for (size_t i = slice_at(coverage, span.start_ns); i <= last; i++) {
        struct span whole = span_overlap(
            (struct span){slice_start(coverage, i), slice_start(coverage, i + 1)}, settled);
        double share = (double)span_length(span_overlap(span, whole)) / (double)span_length(whole);
        for (size_t level = 0; level < COVERAGE_MOST_LEVELS; level++)
            level_ns[level] += (uint64_t)(share * (double)coverage->slices[i].ns[level]);
    }
}

void coverage_within(struct coverage *coverage, struct span span, uint64_t *level_ns)
{
    add_slices(coverage, span, level_ns);
    struct place places[COVERAGE_MOST_LEVELS], *end = begin_sweep(coverage, places);
    for (int64_t now_ns = MAX(span.start_ns, coverage->settled_ns); now_ns < span.end_ns;) {
        struct span step = {now_ns, span.end_ns};
        unsigned level = level_at(places, end, &step);
        if (level != UNCOVERED)
            level_ns[level] += span_length(step);
        now_ns = step.end_ns;
    }
}

void coverage_free(struct coverage *coverage)
{
    for (size_t i = 0; i < COVERAGE_MOST_LEVELS; i++)
        free(coverage->levels[i].spans);
    free(coverage->slices);
    free(coverage);
}

struct coverage_result coverage_peek(struct coverage *coverage)
{
    for (size_t i = 0; i < COVERAGE_MOST_LEVELS; i++)
        put_in_order(&coverage->levels[i]);
    struct coverage view = *coverage; /* a sweep only reads spans that are in order */
    view.slices = NULL;
    if (!span_length(view.result.extent))
        view.result.extent = (struct span){view.from_ns, view.from_ns};
    sweep(&view, view.result.extent.end_ns);
    return view.result;
}

struct coverage_result coverage_finish(struct coverage *coverage)
{
    struct coverage_result result = coverage_peek(coverage);
    coverage_free(coverage);
    return result;
}

#include "model/loop/pattern.h"

#include <stdlib.h>

enum {
    LENGTHS_SAMPLED = 15,
    CONTEXT_BITS = 12,
    LONG_ITERATION = 32, /* commands: so many hold inner loops, whose lengths vary */
    RARE = 32,           /* what comes once in so many iterations is never the loop itself */
    FEW = 8,             /* and so few repeats are only a part of an iteration */

    /* What a command too many or too few costs, where one of the loop's own earns 1. */
    EXTRA_COST = 3,
    INTERRUPTION_COST = 10,
    MISSING_COST = 2,
    THREADS_SLACK = 8,
};

/* The commands in one order, with running sums that answer for any stretch of them at once. */
struct view {
    const struct history *history;
    bool is_by_thread;
    uint32_t *places;   /* in the history */
    uint32_t *foreseen; /* how many so far followed the same three as they last did */
    uint32_t *hashes;   /* the sum of those of each command and the one before */
};

struct candidate {
    struct pattern pattern;
    size_t intervals;
    int64_t time_ns;
};

static const struct past_command *command_at(const struct view *view, size_t index)
{
    return &view->history->commands[view->places[index]];
}

static void sum_up(struct view *view)
{
    uint32_t expected[1 << CONTEXT_BITS] = {0}, last[3] = {0};
    view->foreseen[0] = view->hashes[0] = 0;
    for (size_t i = 0; i < view->history->count; i++) {
        uint32_t type = command_at(view, i)->type, before = history_mix(0, last[0]);
        uint32_t *guess =
            &expected[history_mix(history_mix(before, last[1]), last[2]) >> (32 - CONTEXT_BITS)];
        view->foreseen[i + 1] = view->foreseen[i] + (*guess == type);
        view->hashes[i + 1] = view->hashes[i] + history_mix(before, type);
        *guess = type;
        last[2] = last[1], last[1] = last[0], last[0] = type;
    }
}

/* A stable sort of the indices up to `count` by their keys. Those of key k end up from starts[k] to
 * starts[k + 1]. */
static uint32_t *group(const uint32_t *keys, size_t count, size_t key_count, uint32_t *sorted)
{
    uint32_t *starts = g_new0(uint32_t, key_count + 2);
    for (size_t i = 0; i < count; i++)
        starts[keys[i] + 2]++;
    for (size_t key = 2; key < key_count + 2; key++)
        starts[key] += starts[key - 1];
    for (size_t i = 0; i < count; i++)
        sorted[starts[keys[i] + 1]++] = (uint32_t)i;
    return starts;
}

static int order_lengths(const void *a, const void *b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* The median, of a sample that no period can line up with. */
static size_t usual_length(const uint32_t *at, size_t intervals)
{
    uint32_t lengths[LENGTHS_SAMPLED];
    size_t count = MIN(intervals, LENGTHS_SAMPLED);
    for (uint32_t i = 0; i < count; i++) {
        size_t index = count == intervals ? i : (uint64_t)(i * 0x9e3779b1) * intervals >> 32;
        lengths[i] = at[index + 1] - at[index];
    }
    qsort(lengths, count, sizeof *lengths, order_lengths);
    return lengths[(count - 1) / 2];
}

static size_t longest_like(size_t usual)
{
    return usual < LONG_ITERATION ? usual + usual / 2 : 2 * usual;
}

static int64_t score_of_long(size_t length, size_t usual)
{
    size_t extra = length - usual;
    return (int64_t)usual -
           (int64_t)extra * (extra <= MAX(usual, 2) ? EXTRA_COST : INTERRUPTION_COST);
}

static int64_t score(size_t length, size_t usual)
{
    if (length > longest_like(usual))
        return score_of_long(length, usual);
    return usual > longest_like(length) ? -MISSING_COST * (int64_t)usual : (int64_t)length;
}

/* Narrows the occurrences to the stretch with the highest score, and returns its intervals. */
static size_t keep_regular(const uint32_t **at, size_t intervals, size_t usual)
{
    const uint32_t *all = *at;
    size_t start = 0, best_count = 0;
    int64_t sum = 0, best = 0;
    for (size_t i = 0; i < intervals; i++) {
        sum += score(all[i + 1] - all[i], usual);
        if (sum <= 0) {
            sum = 0;
            start = i + 1;
        } else if (sum > best) {
            best = sum;
            *at = all + start;
            best_count = i + 1 - start;
        }
    }
    return best_count;
}

/* Like lengths can be chance. Either most iterations are the same as the last, or, where inner
 * loops vary, most commands could be foreseen. */
static bool repeats(const struct view *view, const uint32_t *at, size_t intervals)
{
    const uint32_t *foreseen = view->foreseen, *hashes = view->hashes + 1;
    if (4 * (foreseen[at[intervals]] - foreseen[at[1]]) >= 3 * (at[intervals] - at[1]))
        return true;
    size_t same = 0;
    for (size_t i = 1; i < intervals; i++)
        same += hashes[at[i + 1]] - hashes[at[i]] == hashes[at[i]] - hashes[at[i - 1]];
    return 2 * same >= intervals;
}

static void consider(const struct view *view, const uint32_t *at, size_t intervals,
                     enum command_mark way, GArray *candidates)
{
    size_t usual = usual_length(at, intervals);
    intervals = keep_regular(&at, intervals, usual);
    if (intervals < PATTERN_FEWEST_INTERVALS || !repeats(view, at, intervals))
        return;
    const struct past_command *anchor = command_at(view, at[1]), *all = view->history->commands;
    if (((struct command_type *)view->history->types->pdata[anchor->type])->kind == WORK_OTHER ||
        !anchor->marks[way])
        return;
    struct pattern pattern = {way, anchor->marks[way], usual,
                              (2 * usual + 2) * (view->is_by_thread ? THREADS_SLACK : 1),
                              .first = SIZE_MAX};
    size_t anchors = 0;
    for (size_t i = 0; i <= intervals; i++) {
        if (pattern_is_anchor(&pattern, command_at(view, at[i]))) {
            pattern.first = MIN(pattern.first, view->places[at[i]]);
            pattern.last = MAX(pattern.last, view->places[at[i]]);
            anchors++;
        }
    }
    /* Of the second half, since a driver may compile at the first launches. */
    int64_t time_ns =
        history_time_between(&all[(pattern.first + pattern.last) / 2], &all[pattern.last]);
    if (anchors > intervals)
        g_array_append_val(candidates, ((struct candidate){pattern, intervals, time_ns}));
}

static void add_candidates(const struct view *view, enum command_mark way, GArray *candidates)
{
    size_t count = view->history->count;
    uint32_t key_count = way == MARK_TYPE ? view->history->types->len : 2 * (uint32_t)count + 61;
    uint32_t *keys = g_new(uint32_t, 2 * count), *sorted = keys + count;
    for (size_t i = 0; i < count; i++)
        keys[i] = command_at(view, i)->marks[way] % key_count;
    g_autofree uint32_t *starts = group(keys, count, key_count, sorted);
    for (size_t key = 0; key < key_count; key++)
        if (starts[key + 1] - starts[key] > PATTERN_FEWEST_INTERVALS)
            consider(view, sorted + starts[key], starts[key + 1] - starts[key] - 1, way,
                     candidates);
    g_free(keys);
}

static size_t commands_shared(const struct pattern *a, const struct pattern *b)
{
    size_t first = MAX(a->first, b->first), end = MIN(a->last + a->usual, b->last + b->usual);
    return MAX(end, first) - first;
}

static const struct candidate *slowest(const GArray *candidates)
{
    const struct candidate *best = NULL;
    EACH_VAL(const struct candidate, each, candidates)
        if (!best || each->time_ns > best->time_ns)
            best = each;
    return best;
}

static bool explains_most(const struct history *history, const GArray *candidates)
{
    const struct candidate *best = slowest(candidates);
    return best && 4 * commands_shared(&best->pattern, &best->pattern) >= 3 * history->count;
}

/* Whether a loop of one command alone has that in several shapes. */
static bool varies(const struct history *history, struct pattern pattern)
{
    const struct past_command *first = &history->commands[pattern.first];
    for (size_t i = 0; pattern.usual == 1 && i <= pattern.last - pattern.first; i++)
        if (first[i].type == first->type && first[i].marks[MARK_SHAPE] != first->marks[MARK_SHAPE])
            return true;
    return false;
}

static void search(const struct history *history, const uint32_t *threads, size_t thread_count,
                   GArray *candidates)
{
    size_t count = history->count;
    g_autofree uint32_t *memory = g_new(uint32_t, 3 * count + 2);
    struct view view = {history, threads != NULL, memory, memory + count, memory + 2 * count + 1};
    if (threads)
        g_free(group(threads, count, thread_count, view.places));
    for (uint32_t i = 0; !threads && i < count; i++)
        view.places[i] = i;
    sum_up(&view);
    add_candidates(&view, MARK_TYPE, candidates);
    /* An iteration may be one kernel at several sizes, or have everything once for each plane. */
    if (!explains_most(history, candidates) || varies(history, slowest(candidates)->pattern))
        add_candidates(&view, MARK_SHAPE, candidates);
    if (!explains_most(history, candidates))
        add_candidates(&view, MARK_PAIR, candidates);
}

/* Threads that run side by side mix their commands, so each one's are also taken by themselves. */
static void search_by_thread(const struct history *history, GArray *candidates)
{
    g_autofree uint32_t *threads = g_new(uint32_t, history->count);
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (size_t i = 0; i < history->count; i++) {
        threads[i] = history->commands[i].thread;
        lowest = MIN(lowest, threads[i]);
        highest = MAX(highest, threads[i]);
    }
    if (lowest == highest)
        return;
    search(history, threads, (size_t)highest + 1, candidates);
}

static int finest_first(const void *a, const void *b)
{
    const struct candidate *first = a, *second = b;
    return ORDER(second->intervals, first->intervals)
               ?: ORDER(first->pattern.first, second->pattern.first);
}

/* Nested loops span the same commands. The level that most types of command share is the loop. */
static struct pattern choose_level(GArray *candidates)
{
    struct pattern whole = slowest(candidates)->pattern;
    struct candidate *all = (void *)candidates->data, *end = all;
    EACH_VAL(const struct candidate, each, candidates)
        if (10 * commands_shared(&each->pattern, &whole) >= 7 * commands_shared(&whole, &whole))
            *end++ = *each;
    qsort(all, (size_t)(end - all), sizeof *all, finest_first);

    const struct candidate *best = all;
    size_t best_votes = 0;
    for (const struct candidate *level = all, *next = all; level < end; level = next) {
        while (next < end && 4 * (next->intervals + 1) >= 3 * level->intervals)
            next++;
        size_t votes = (size_t)(next - level), ratio = best->intervals / level->intervals;
        if (ratio < RARE && votes + (ratio < FEW) > best_votes) {
            /* The median; but the first iteration lacks the pair that joins it to the last. */
            best = level->pattern.way == MARK_PAIR ? level : level + votes / 2;
            best_votes = votes;
        }
    }
    return best->pattern;
}

bool pattern_find(const struct history *history, struct pattern *found)
{
    if (history->count <= PATTERN_FEWEST_INTERVALS)
        return false;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    g_autoptr(GArray) by_thread = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    search_by_thread(history, by_thread);
    bool is_by_thread = explains_most(history, by_thread);
    if (!is_by_thread) {
        search(history, NULL, 0, candidates);
        is_by_thread = by_thread->len && (!candidates->len || slowest(by_thread)->time_ns >
                                                                  slowest(candidates)->time_ns);
    }
    if (is_by_thread || candidates->len)
        *found = choose_level(is_by_thread ? by_thread : candidates);
    return is_by_thread || candidates->len;
}

void pattern_follow(const struct history *history, struct pattern *pattern, uint64_t so_far)
{
    int64_t sum = (int64_t)MIN(so_far, HISTORY_MOST), best = sum;
    pattern->first = pattern->last = 0;
    for (size_t i = 1, last = 0; i < history->count && sum > 0; i++) {
        if (!pattern_is_anchor(pattern, &history->commands[i]))
            continue;
        sum += i - last > pattern->longest ? score_of_long(i - last, pattern->usual)
                                           : (int64_t)(i - last);
        last = i;
        if (sum > best) {
            best = sum;
            pattern->last = i;
        }
    }
}

#include "model/loop/streak.h"

enum {
    HARMLESS_SHARE = 50, /* of a loop, for one slow iteration */
    PATH_COMMANDS = 512,
    PATH_ITERATIONS = 3,
    WAIT_REACH = 8, /* commands after the loop, among which its last wait may come */
};

/* The starts of its anchors, in order. */
static GArray *starts_of(const struct history *history, const struct pattern *pattern, size_t first,
                         size_t last)
{
    GArray *starts = g_array_sized_new(FALSE, FALSE, sizeof(int64_t), (guint)(last - first + 1));
    int64_t *next = (void *)starts->data, ns = INT64_MIN;
    for (size_t i = first; i <= last; i++)
        if (pattern_is_anchor(pattern, &history->commands[i]))
            *next++ = ns = MAX(ns, history->commands[i].start_ns);
    return g_array_set_size(starts, (guint)(next - (int64_t *)(void *)starts->data));
}

/* Through the last of the first quarter that took twice as long as any in the second half, and
 * long enough to move the mean. */
static size_t count_warm_up(const struct history *history, const struct pattern *pattern)
{
    g_autoptr(GArray) starts = starts_of(history, pattern, pattern->first, pattern->last);
    const int64_t *ns = (void *)starts->data;
    size_t intervals = starts->len - 1, count = MAX(intervals / 4, 1);
    int64_t longest_ns = (ns[intervals] - ns[intervals / 2]) / HARMLESS_SHARE;
    for (size_t i = intervals / 2; i < intervals; i++)
        longest_ns = MAX(longest_ns, ns[i + 1] - ns[i]);
    while (count > 0 && (ns[count] - ns[count - 1]) / 2 <= longest_ns)
        count--;
    return count;
}

static void count_thread(struct streak *streak, uint32_t thread)
{
    GByteArray *seen = streak->has_thread;
    while (seen->len <= thread)
        g_byte_array_append(seen, (guint8[]){0}, 1);
    streak->threads++;
    seen->data[thread] = true;
}

struct streak *streak_new(const struct history *history, struct pattern pattern)
{
    struct streak *streak = NEW(streak, pattern, .warm_up = count_warm_up(history, &pattern),
                                .sums = g_ptr_array_new_with_free_func(g_free), .has_marks = true,
                                .stride = 1, .has_thread = g_byte_array_new());
    size_t first = pattern.first;
    for (uint64_t skipped = 0; skipped < streak->warm_up;)
        skipped += pattern_is_anchor(&pattern, &history->commands[++first]);
    streak->first = streak->last = history->first + first;
    streak->enqueued_ns = history->commands[first].call_ns;
    streak->marks[0] = history->commands[first].start_ns;
    streak->span = (struct span){streak->marks[0], streak->marks[0]};
    return streak;
}

void streak_free(struct streak *streak)
{
    if (!streak)
        return;
    critical_path_free(streak->path);
    g_ptr_array_unref(streak->sums);
    g_byte_array_unref(streak->has_thread);
    g_free(streak);
}

static void add_time(struct streak_sums *sums, uint32_t weight, uint64_t ns)
{
    sums->timed++;
    sums->weight += weight;
    sums->ns += (double)weight * (double)ns;
}

static void add_command(struct streak *streak, const struct past_command *command)
{
    if (command->type >= streak->sums->len)
        g_ptr_array_set_size(streak->sums, (gint)command->type + 1);
    struct streak_sums *sums = streak->sums->pdata[command->type];
    if (!sums)
        streak->sums->pdata[command->type] = sums = NEW(streak_sums, .queue = command->queue);
    sums->count++;
    if (sums->latest <= streak->measured) {
        sums->latest = streak->measured + 1;
        sums->iterations++;
        sums->which = history_mix(sums->which, (uint32_t)sums->latest);
    }
    sums->blocking += command->is_blocking;
    sums->bytes += command->bytes;
    sums->queue = sums->queue == command->queue ? sums->queue : 0;
    if (command->weight)
        add_time(sums, command->weight, (uint64_t)(command->end_ns - command->start_ns));
}

static void end_iteration(struct streak *streak, const struct past_command *anchor)
{
    streak->span.end_ns = MAX(streak->span.end_ns, anchor->start_ns);
    streak->has_marks &= !anchor->is_pending;
    if (anchor->thread >= streak->has_thread->len || !streak->has_thread->data[anchor->thread])
        count_thread(streak, anchor->thread);
    if (++streak->measured & (streak->stride - 1))
        return;
    size_t index = (size_t)(streak->measured / streak->stride);
    streak->marks[index] = streak->span.end_ns;
    if (index < STREAK_MARKS - 1)
        return;
    for (size_t i = 0; 2 * i < STREAK_MARKS; i++)
        streak->marks[i] = streak->marks[2 * i];
    streak->stride *= 2;
}

/* Of the iterations just before `last`, since the first ones of a loop are the least typical. */
static void take_sample(struct streak *streak, const struct history *history, size_t earliest,
                        size_t last)
{
    size_t first = last;
    for (size_t i = last, count = 0;
         i-- > earliest && (count < PATH_ITERATIONS || last - first < PATH_COMMANDS);) {
        if (pattern_is_anchor(&streak->pattern, &history->commands[i])) {
            first = i;
            count++;
        }
    }
    struct critical_path *path = critical_path_new(history, first, last);
    if (path) {
        critical_path_free(streak->path);
        streak->path = path;
    }
    streak->measured_at_path = streak->measured;

    g_autoptr(GArray) starts = starts_of(history, &streak->pattern, first, last);
    const int64_t *ns = (void *)starts->data;
    int64_t mean_ns = (int64_t)(span_length(streak->span) / streak->measured), least = INT64_MAX;
    for (guint i = 1; i < starts->len; i++) {
        if (ABS(ns[i] - ns[i - 1] - mean_ns) < least) {
            least = ABS(ns[i] - ns[i - 1] - mean_ns);
            streak->example = (struct span){ns[i - 1], ns[i]};
        }
    }
}

void streak_extend(struct streak *streak, const struct history *history, size_t until)
{
    size_t first = (size_t)(streak->last - history->first), at = first;
    for (bool is_anchor = true; at < until || !is_anchor;) {
        add_command(streak, &history->commands[at++]);
        is_anchor = pattern_is_anchor(&streak->pattern, &history->commands[at]);
        if (is_anchor)
            end_iteration(streak, &history->commands[at]);
    }
    streak->last = history->first + at;
    streak->built_ns += history->commands[at].built_ns - history->commands[first].built_ns;
    if (at > first && streak->measured > 2 * streak->measured_at_path)
        take_sample(streak, history, first, at);
}

/* With no device times, a host that only enqueued tells the loop's length by its wait at the end.
 */
void streak_close(struct streak *streak, const struct history *history)
{
    size_t at = (size_t)(streak->last - history->first);
    size_t end = MIN(at + streak->pattern.usual + WAIT_REACH, history->count);
    if (history->commands[at].weight || !streak->measured)
        return;
    while (at + 1 < end && history->commands[at].end_ns == HISTORY_UNKNOWN)
        at++;
    int64_t iteration_ns = (int64_t)(span_length(streak->span) / streak->measured);
    if (history->commands[at].end_ns > streak->span.end_ns + 2 * iteration_ns) {
        streak->span.end_ns = history->commands[at].end_ns;
        streak->is_drained = true;
        streak->has_marks = false;
    }
}

void streak_add_late(struct streak *streak, const struct command_type *type,
                     const struct work *work)
{
    if (work->ordinal < streak->first || work->ordinal >= streak->last)
        return;
    add_time(streak->sums->pdata[type->number], history_weight(work), work->duration_ns);
    streak->span.end_ns = MAX(streak->span.end_ns, work->start_ns);
}

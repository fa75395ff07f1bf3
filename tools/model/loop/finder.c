#include "model/loop/finder.h"

/* The newest quarter of a full history is left for later: its device times are yet to come. */
enum { SETTLED = HISTORY_MOST / 4 * 3, LEAST_DROPPED = HISTORY_MOST / 8 };

struct loop_finder loop_finder_new(void)
{
    return (struct loop_finder){history_new(), .active = {INT64_MAX, INT64_MIN}};
}

void loop_finder_clear(struct loop_finder *finder)
{
    streak_free(finder->current);
    streak_free(finder->longest);
    history_free(finder->history);
}

/* Takes the current loop as far as its pattern holds, and drops what it has taken. */
static void advance(struct loop_finder *finder, bool is_last)
{
    struct streak *streak = finder->current;
    struct history *history = finder->history;
    bool goes_on = !is_last && streak->pattern.last >= SETTLED;
    streak_extend(streak, history, goes_on ? SETTLED : streak->pattern.last);
    if (!goes_on)
        streak_close(streak, history);
    history_drop(history, (size_t)(streak->last - history->first));
    if (goes_on)
        return;
    finder->current = NULL;
    if (finder->longest && streak_time(finder->longest) >= streak_time(streak)) {
        streak_free(streak);
    } else {
        streak_free(finder->longest);
        finder->longest = streak;
    }
}

static void follow(struct loop_finder *finder, bool is_last)
{
    struct streak *streak = finder->current;
    pattern_follow(finder->history, &streak->pattern, streak->last - streak->first);
    advance(finder, is_last);
}

/* A loop that has only just begun is left until there is more of it. */
static void search(struct loop_finder *finder, bool is_last)
{
    struct history *history = finder->history;
    struct pattern pattern;
    if (!pattern_find(history, &pattern)) {
        history_drop(history, history->count / 2);
    } else if (!is_last && pattern.first > HISTORY_MOST / 2) {
        history_drop(history, pattern.first - MIN(pattern.usual, LEAST_DROPPED));
    } else {
        finder->current = streak_new(history, pattern);
        advance(finder, is_last);
    }
}

/* Each search frees a good part of the history, so all of them together take linear time. */
static void make_room(struct loop_finder *finder)
{
    struct history *history = finder->history;
    history_place(history);
    if (finder->current)
        follow(finder, false);
    if (history->count == HISTORY_MOST)
        search(finder, false);
    if (!finder->current && history->count > HISTORY_MOST - LEAST_DROPPED)
        history_drop(history, history->count - (HISTORY_MOST - LEAST_DROPPED));
}

void loop_finder_enqueued(struct loop_finder *finder, const struct ocltrace_call *call,
                          const struct work *work)
{
    if (finder->history->count == HISTORY_MOST)
        make_room(finder);
    history_add(finder->history, call, work);
    int64_t built_ns = finder->history->commands[finder->history->count - 1].built_ns;
    if (finder->active.start_ns == INT64_MAX)
        finder->first_built_ns = built_ns;
    finder->built_ns = built_ns - finder->first_built_ns;
    finder->active.start_ns = MIN(finder->active.start_ns, work->call_start_ns);
    finder->active.end_ns = MAX(finder->active.end_ns, work->call_end_ns);
}

void loop_finder_finished(struct loop_finder *finder, const struct work *work)
{
    bool is_held = history_finish(finder->history, work);
    if (work->outcome != WORK_TIMED)
        return;
    finder->active.end_ns = MAX(finder->active.end_ns, work->end_ns);
    if (!is_held && finder->current)
        streak_add_late(finder->current, history_type(finder->history, work), work);
    if (!is_held && finder->longest)
        streak_add_late(finder->longest, history_type(finder->history, work), work);
}

void loop_finder_stop(struct loop_finder *finder)
{
    history_place(finder->history);
    if (finder->current)
        follow(finder, true);
    search(finder, true);
    history_drop(finder->history, finder->history->count);
}

#include "model/loop/figures.h"

#include "model/loop/totals.h"

enum {
    MAIN_SHARE = 3,     /* the main loop is at least one part in so many of the work */
    RECURRING = 8,      /* builds belong to a loop that has one in so many iterations */
    NOTABLE_SHARE = 10, /* of the device time, for a part's doubt to be the loop's */
};

static const double NEARLY_ALL = 0.9;

static uint64_t whole_number(double number)
{
    return (uint64_t)CLAMP(number + 0.5, 0, 1e18);
}

static struct time_split split_within(struct loop_setting setting, struct span span)
{
    struct coverage_result covered = {0};
    span = span_overlap(span, setting.recorded);
    coverage_within(setting.phases, span, covered.level_ns);
    return time_split_of_levels(&covered, setting.figures->process.has_untimed_kernel,
                                span_length(span));
}

static void scale(struct time_split *split, uint64_t wall_ns)
{
    double factor = (double)wall_ns / (double)MAX(split->wall_ns, 1);
    split->wall_ns = 0;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        split->wall_ns += split->phase_ns[phase] =
            whole_number(factor * (double)split->phase_ns[phase]);
}

static void take_away(struct time_split *from, enum phase phase, uint64_t ns)
{
    ns = MIN(ns, from->phase_ns[phase]);
    from->phase_ns[phase] -= ns;
    from->wall_ns -= ns;
}

static void subtract(struct time_split *from, struct time_split part)
{
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        take_away(from, phase, part.phase_ns[phase]);
}

static void move_to_set_up(struct loop *loop, enum phase phase, uint64_t ns)
{
    ns = MIN(ns, loop->split.phase_ns[phase]);
    take_away(&loop->split, phase, ns);
    time_split_add(&loop->before, phase, ns);
}

static uint64_t command_time(const struct time_split *split)
{
    return time_split_busy_ns(split) + split->phase_ns[PHASE_ENQUEUES] +
           split->phase_ns[PHASE_WAITS];
}

static uint64_t lone_builds_ns(const struct loop *loop, struct loop_setting setting)
{
    uint64_t count = 0, ns = 0;
    EACH_PTR(const struct build, build, setting.walk->catalog->builds) {
        count += span_holds(loop->span, build->start_ns);
        ns += span_holds(loop->span, build->start_ns) ? build->duration_ns : 0;
    }
    EACH_ROW(const struct compile_stall, stall, &setting.figures->compiles.stalls)
        ns += span_length(span_overlap(stall->span, loop->span));
    return count * RECURRING < loop->measured ? ns : 0;
}

/* Then it is the main loop however long its first commands took, as they do while a driver loads.
 */
static bool is_all_the_work(const struct loop_finder *finder)
{
    const struct streak *streak = finder->longest;
    const struct history *history = finder->history;
    for (guint i = 1; i < history->types->len; i++)
        if (i >= streak->sums->len || !streak->sums->pdata[i] ||
            ((const struct command_type *)history->types->pdata[i])->varies)
            return false;
    uint64_t outside = history->first + history->count - (streak->last - streak->first);
    return outside <= (streak->warm_up + 1) * streak->pattern.usual;
}

/* Most of a run's spans lie in the loop, so it is quicker to take the rest from the whole. */
static bool split_time(struct loop *loop, const struct loop_finder *finder,
                       struct loop_setting setting)
{
    const struct process_figures *process = &setting.figures->process;
    struct time_split whole = time_split_of_levels(&process->phases, process->has_untimed_kernel,
                                                   span_length(setting.recorded));
    struct span sharp = coverage_sharp_part(setting.phases, loop->span);
    loop->before = split_within(setting, (struct span){INT64_MIN, sharp.start_ns});
    loop->split = whole;
    subtract(&loop->split, loop->before);
    subtract(&loop->split, split_within(setting, (struct span){sharp.end_ns, INT64_MAX}));
    scale(&loop->split, span_length(loop->span));
    scale(&loop->before,
          span_length((struct span){setting.recorded.start_ns, loop->span.start_ns}));
    loop->lone_builds_ns = MIN(lone_builds_ns(loop, setting), loop->split.phase_ns[PHASE_BUILDS]);
    move_to_set_up(loop, PHASE_BUILDS, loop->lone_builds_ns);
    int64_t active_ns =
        (int64_t)span_length(finder->active) - finder->built_ns - (int64_t)setting.overwritten_ns;
    return command_time(&loop->split) >= command_time(&whole) / MAIN_SHARE ||
           streak_time(finder->longest) >= active_ns / MAIN_SHARE || is_all_the_work(finder);
}

/* The commands that sampling passed over are given the time of those that it did not. */
static struct loop_part part_of(struct loop *loop, const struct command_type *type,
                                const struct streak_sums *sums)
{
    double iterations = (double)loop->measured, count = (double)sums->count / iterations;
    double each_ns = sums->timed ? sums->ns / sums->weight : command_type_ns(type);
    bool is_launch = type->kind == WORK_KERNEL || type->kind == WORK_REPLAY;
    uint64_t known = type->weight > 0 ? sums->count : 0;
    loop->commands.all += sums->count;
    loop->commands.known += known;
    if (is_launch) {
        loop->commands.launches += sums->count;
        loop->commands.known_launches += known;
        loop->commands.launches_ns += whole_number(each_ns * (double)sums->count);
    }
    if (type->kind != WORK_OTHER)
        time_split_credit(&loop->split, is_launch ? PHASE_KERNELS : PHASE_TRANSFERS,
                          whole_number(each_ns * (double)(sums->count - sums->timed)));
    return (struct loop_part){
        type->name,
        type->kind,
        type->direction,
        sums->queue,
        .is_timed = known > 0,
        .is_estimate =
            known && (sums->timed < sums->count ||
                      padding_matters(whole_number(type->doubt_ns), whole_number(type->ns))),
        .count = count,
        .blocking = (double)sums->blocking / iterations,
        .bytes = whole_number((double)sums->bytes / iterations),
        .ns = type->kind == WORK_OTHER ? 0 : whole_number(each_ns * count),
        /* Between two anchors lie other threads' commands, in any number. */
        .presence = loop->threads > 1 ? MIN(count, 1) : (double)sums->iterations / iterations,
        .which = sums->which,
    };
}

static int most_time_first(const void *a, const void *b)
{
    const struct loop_part *first = *(void *const *)a, *second = *(void *const *)b;
    return ORDER(second->ns, first->ns) ?: ORDER(second->count, first->count);
}

static void add_parts(struct loop *loop, struct pool *pool, const struct loop_finder *finder,
                      const struct loop_rest *rest)
{
    const struct streak *streak = finder->longest;
    for (uint32_t number = 0; number < streak->sums->len; number++) {
        if (!streak->sums->pdata[number])
            continue;
        struct command_type type = *(struct command_type *)finder->history->types->pdata[number];
        if (rest && type.weight <= 0)
            type = loop_totals_type(rest->of_totals, type);
        struct loop_part part = part_of(loop, &type, streak->sums->pdata[number]);
        if (streak->path)
            part.path_ns =
                whole_number((double)part.ns * critical_path_share(streak->path, number));
        g_ptr_array_add(loop->parts, POOL_COPY(pool, &part));
    }
    g_ptr_array_sort(loop->parts, most_time_first);
}

/* Different jobs can pass for one loop, if they share a command such as the read at their end. */
static bool is_mixed(const struct loop *loop)
{
    double most = 0, kinds = 0;
    EACH_PTR(const struct loop_part, part, loop->parts) {
        if (part->kind != WORK_KERNEL && part->kind != WORK_REPLAY)
            continue;
        most = MAX(most, part->presence);
        kinds += part->presence;
    }
    /* Kernels that together are rare are extras in a loop of transfers. */
    return most < NEARLY_ALL && kinds > 1 - NEARLY_ALL;
}

/* What the parts on the path leave of an iteration is gaps, shared out as they were in the sample.
 */
static void set_pace(struct loop *loop)
{
    const struct loop_part *first = loop->parts->pdata[0];
    uint64_t iterations = loop->measured;
    uint64_t parts_ns = 0, path_ns = 0, gaps_ns = loop->path_host_ns + loop->path_launch_ns;
    uint64_t busy_ns = time_split_busy_ns(&loop->split) / iterations;
    bool lacks_times = false;
    loop->iteration_ns = loop->split.wall_ns / iterations;
    EACH_PTR(const struct loop_part, part, loop->parts) {
        parts_ns += part->ns;
        path_ns += part->path_ns;
        lacks_times |= !part->is_timed && part->kind != WORK_OTHER;
        loop->has_queues |= !part->queue || part->queue != first->queue;
        loop->is_estimate |= part->is_estimate && part->ns > busy_ns / NOTABLE_SHARE;
    }
    /* The split gives transfers the whole of their calls, and the sum counts overlaps twice. */
    loop->best_ns = lacks_times ? 0 : MIN(busy_ns, parts_ns);
    loop->has_path &= !lacks_times;
    uint64_t left_ns = loop->iteration_ns - MIN(path_ns, loop->iteration_ns);
    loop->path_host_ns = MIN(left_ns, whole_number((double)left_ns * (double)loop->path_host_ns /
                                                   (double)MAX(gaps_ns, 1)));
    loop->path_launch_ns = left_ns - loop->path_host_ns;
}

/* Threads that run side by side begin their iterations in bursts, so a piece holds several. */
static void add_paces(struct loop *loop, const struct streak *streak)
{
    uint64_t step = streak->threads > 1 ? 2 * streak->threads / streak->stride + 1 : 1;
    for (uint64_t i = step; streak->has_marks && i <= streak->measured / streak->stride;
         i += step) {
        uint64_t ns =
            (uint64_t)(streak->marks[i] - streak->marks[i - step]) / (step * streak->stride);
        g_array_append_val(loop->paces, ns);
    }
}

/* A host that runs ahead has enqueued the whole loop long before its end, and may do so while the
 * device is still at the set-up. So the loop lasts at least as long as its commands account for. */
static void take_totals(struct loop *loop, const struct loop_totals *totals,
                        struct loop_setting setting)
{
    struct time_split split = setting.rest->whole, pending = totals->before;
    subtract(&pending, loop->before);
    subtract(&split, loop->before);
    subtract(&split, pending);
    subtract(&split, totals->after);
    int64_t least_ns =
        (int64_t)whole_number((double)(command_time(&split) + split.phase_ns[PHASE_TRACER]) *
                              (double)loop->measured / (double)(loop->measured + 1));
    int64_t start_ns = loop->span.start_ns, free_ns = start_ns + (int64_t)pending.wall_ns;
    loop->span.end_ns = CLAMP(free_ns + least_ns, totals->enqueues.end_ns, setting.recorded.end_ns);
    loop->span.start_ns = MAX(start_ns, MIN(free_ns, loop->span.end_ns - least_ns));
    scale(&pending, (uint64_t)(loop->span.start_ns - start_ns));
    for (enum phase phase = 0; loop->before.wall_ns && phase < PHASE_COUNT; phase++)
        time_split_add(&loop->before, phase, pending.phase_ns[phase]);

    /* What does not fit lay outside the loop, and is taken first from what set-up is made of. */
    static const enum phase outer[] = {PHASE_STARTUP, PHASE_BUILDS,   PHASE_HOST, PHASE_OTHER_CALLS,
                                       PHASE_TRACER,  PHASE_ENQUEUES, PHASE_WAITS};
    for (size_t i = 0; i < G_N_ELEMENTS(outer); i++)
        take_away(&split, outer[i], split.wall_ns - MIN(split.wall_ns, span_length(loop->span)));
    scale(&split, span_length(loop->span));
    take_away(&split, PHASE_TRACER, UINT64_MAX);
    loop->split = split;
    loop->after = (struct time_split){0};
}

static void multiply(struct command_counts *counts, double factor)
{
    uint64_t *all[] = {&counts->all, &counts->known, &counts->launches, &counts->known_launches,
                       &counts->launches_ns};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        *all[i] = whole_number(factor * (double)*all[i]);
}

/* The first launches are seldom typical. A transfer keeps its own time, since the totals mix it
 * with those of the set-up, which are often far larger. */
static void take_kernel_times(struct loop *loop, const struct walk *of_totals)
{
    EACH_PTR(struct loop_part, part, loop->parts) {
        if (part->kind != WORK_KERNEL)
            continue;
        struct command_type type = loop_totals_type(
            of_totals, (struct command_type){part->name, part->kind, .direction = part->direction});
        part->ns = whole_number(part->count * command_type_ns(&type));
    }
    g_ptr_array_sort(loop->parts, most_time_first);
}

/* On one queue the parts add up to the busy time, and on several none is longer than that. */
static void fit_parts(struct loop *loop)
{
    double ns = loop->has_queues ? (double)loop->best_ns : 0;
    EACH_PTR(const struct loop_part, part, loop->parts)
        ns = loop->has_queues ? MAX(ns, (double)part->ns) : ns + (double)part->ns;
    EACH_PTR(struct loop_part, part, loop->parts)
        if (ns > 0 && loop->best_ns)
            part->ns = whole_number((double)part->ns * (double)loop->best_ns / ns);
}

/* Stretches the loop to all that the totals count, and returns whether it is the main one. The
 * first records can tell that only if they hold the loop's end. */
static bool extrapolate(struct loop *loop, const struct streak *streak, struct loop_setting setting,
                        bool is_main)
{
    const struct loop_rest *rest = setting.rest;
    bool has_start = loop->enqueued_ns <= rest->first_gap_ns;
    struct loop_totals totals = loop_totals_of(rest->of_totals, loop, &rest->whole, has_start);
    double commands = (double)totals.commands,
           each = (double)loop->commands.all / (double)loop->measured;
    if (ABS((double)totals.iterations * each - commands) > commands / 4)
        return false;
    if (totals.iterations <= loop->iterations + 1 && (streak->has_marks || streak->is_drained))
        return is_main;

    if (!has_start) {
        loop->span.start_ns = totals.enqueues.start_ns;
        loop->warm_up = 0;
        loop->before = (struct time_split){0};
    }
    loop->iterations = MAX(totals.iterations, loop->iterations);
    loop->is_sample = true;
    loop->has_path = false;
    g_array_set_size(loop->paces, 0);
    uint64_t measured = loop->iterations - loop->warm_up - 1;
    multiply(&loop->commands, (double)measured / (double)loop->measured);
    loop->measured = measured;
    take_totals(loop, &totals, setting);
    take_kernel_times(loop, rest->of_totals);
    set_pace(loop);
    fit_parts(loop);
    return loop->split.wall_ns >= (totals.before.wall_ns + totals.after.wall_ns) / (MAIN_SHARE - 1);
}

struct loop *loop_new(struct pool *pool, const struct loop_finder *finder,
                      struct loop_setting setting)
{
    const struct streak *streak = finder->longest;
    if (!streak || !streak->measured)
        return NULL;
    struct loop loop = {setting.walk->process,
                        streak->span,
                        streak->example,
                        streak->enqueued_ns,
                        .iterations = streak->warm_up + streak->measured + 1,
                        streak->warm_up,
                        streak->threads,
                        .measured = streak->measured,
                        .has_path = streak->path != NULL,
                        .path_host_ns = streak->path ? streak->path->host_ns : 0,
                        .path_launch_ns = streak->path ? streak->path->launch_ns : 0};
    bool is_main = split_time(&loop, finder, setting);
    if (!is_main && !setting.rest)
        return NULL;
    if (streak->is_drained)
        scale(&loop.split, loop.split.wall_ns - loop.split.wall_ns / (loop.measured + 1));
    else
        loop.span.end_ns +=
            (int64_t)((loop.split.wall_ns - loop.split.phase_ns[PHASE_TRACER]) / loop.measured);
    loop.span.end_ns = MIN(loop.span.end_ns, setting.recorded.end_ns);
    loop.after = split_within(setting, (struct span){loop.span.end_ns, INT64_MAX});
    loop.parts = pool_list(pool);
    loop.paces = POOL_ARRAY(pool, uint64_t);
    add_parts(&loop, pool, finder, setting.rest);
    move_to_set_up(&loop, PHASE_TRACER, UINT64_MAX); /* but not what the parts ran under */
    if (setting.overwritten_ns)                      /* which would pass for the host's time */
        loop.before = loop.after = (struct time_split){0};
    loop.is_mixed = is_mixed(&loop);
    add_paces(&loop, streak);
    set_pace(&loop);
    if (loop.is_estimate && !loop.has_queues && loop.best_ns >= loop.iteration_ns)
        fit_parts(&loop);
    if (setting.rest)
        is_main = extrapolate(&loop, streak, setting, is_main);
    return is_main && loop.iteration_ns ? POOL_COPY(pool, &loop) : NULL;
}

#include "cmd/summary/next_step.h"

#include "model/bound.h"
#include "output/json.h"
#include "output/safe.h"
#include "output/units.h"
#include "output/words.h"

/* A step must be worth one part in so many of the time outside builds and start-up. */
enum { LEAST_SHARE = 40, LEAST_NS = 1000000 };

enum { OFTEN = 16 }; /* a wait in so many launches */

static const double MOSTLY = 0.9;

/* No compiler is this quick, so such a build was cached or trivial. Only many of them add up. */
enum { QUICK_BUILD_NS = 25000000, MANY_BUILDS = 8 };

/* What the advice is about: the main loop, or else the whole run. */
struct scope {
    const struct loop *loop;
    const struct time_split *split;
    struct bound bound;
};

void next_step_offer(struct next_step *best, const char *id, uint64_t worth_ns, const char *format,
                     ...)
{
    if (worth_ns <= best->worth_ns)
        return;
    RAW_FORMAT(message, format);
    *best = (struct next_step){id, words_intern("%s", message), worth_ns};
}

uint64_t next_step_least_ns(const struct profile *profile)
{
    return MAX(LEAST_NS, time_split_running_ns(&profile->split) / LEAST_SHARE);
}

static const char *share_of(const struct scope *scope, uint64_t ns)
{
    return words_intern("%s of %s", units_share(ns, scope->split->wall_ns).text,
                        scope->loop ? "each iteration" : "the time");
}

/* Time that another queue hides gains nothing. */
static void offer_kernel(struct next_step *best, const struct profile *profile,
                         const struct scope *scope)
{
    const struct command_row *top = profile->kernels->len ? profile->kernels->pdata[0] : NULL;
    const char *name = top ? top->name : NULL;
    uint64_t ns = top && !scope->loop ? tally_estimate_ns(&top->tally) : 0;
    for (guint i = 0; scope->loop && i < scope->loop->parts->len; i++) {
        const struct loop_part *part = scope->loop->parts->pdata[i];
        uint64_t part_ns =
            scope->loop->measured * (scope->loop->has_path ? part->path_ns : part->ns);
        if (part->kind == WORK_KERNEL && part_ns > ns) {
            name = part->name;
            ns = part_ns;
        }
    }
    ns = MIN(ns, scope->bound.ns[BOUND_DEVICE]);
    if (scope->bound.from_waits)
        next_step_offer(best, "device-times", next_step_guess(scope->bound.ns[BOUND_DEVICE]),
                        "Record it with 'ocltrace run --timing all', to see which commands the "
                        "host waits for.");
    else if (ns)
        next_step_offer(best, "faster-kernel", next_step_guess(ns),
                        "Make %s faster (%s); 'ocltrace replay' can tune it.", name,
                        share_of(scope, ns));
}

static void offer_transfers(struct next_step *best, const struct scope *scope)
{
    uint64_t ns = scope->bound.ns[BOUND_TRANSFERS];
    next_step_offer(best, "fewer-transfers", next_step_guess(ns),
                    "Keep data on the device, and move only changes: transfers take %s.",
                    share_of(scope, ns));
}

/* A host that enqueues far ahead waits long too, for the driver to work through the launches. */
static bool waits_often(const struct profile *profile)
{
    uint64_t waits = 0;
    EACH_PTR(const struct transfer_row, row, profile->transfers)
        waits += row->blocking;
    EACH_PTR(const struct call_row, row, profile->calls)
        if (g_str_equal(row->name, "clFinish") || g_str_equal(row->name, "clWaitForEvents"))
            waits += row->count;
    return waits > profile->launches / OFTEN;
}

static bool is_mostly_transfers(const struct profile *profile, const struct scope *scope)
{
    double transfers = 0, all = 0;
    if (scope->loop) {
        EACH_PTR(const struct loop_part, part, scope->loop->parts) {
            all += part->count;
            transfers += part->kind == WORK_TRANSFER ? part->count : 0;
        }
    } else {
        all = (double)scope->bound.commands;
        EACH_PTR(const struct transfer_row, row, profile->transfers)
            transfers += (double)row->tally.count;
    }
    return transfers > MOSTLY * all;
}

static void offer_launch_rate(struct next_step *best, const struct profile *profile,
                              const struct scope *scope)
{
    const uint64_t *phase_ns = scope->split->phase_ns;
    uint64_t ns = scope->bound.ns[BOUND_LAUNCH_RATE];
    uint64_t waits_ns = waits_often(profile) ? phase_ns[PHASE_WAITS] : 0;
    if (is_mostly_transfers(profile, scope))
        next_step_offer(best, "fewer-transfers", next_step_guess(ns),
                        "Gather small transfers into a few large ones: they take %s.",
                        share_of(scope, ns));
    else if (waits_ns > phase_ns[PHASE_ENQUEUES])
        next_step_offer(best, "fewer-waits", next_step_guess(ns),
                        "Enqueue more between waits: for %s the host waits and nothing runs.",
                        share_of(scope, phase_ns[PHASE_WAITS]));
    else
        next_step_offer(best, "fewer-launches", next_step_guess(ns),
                        "Merge or batch commands%s: short ones take %s.",
                        waits_ns > phase_ns[PHASE_ENQUEUES] / 2 ? ", and wait less often" : "",
                        share_of(scope, ns));
}

static uint64_t host_ns_outside_loop(const struct profile *profile)
{
    uint64_t ns = profile->split.phase_ns[PHASE_HOST];
    return profile->loop ? ns - MIN(profile->loop->split.phase_ns[PHASE_HOST], ns) : 0;
}

/* Outside the loop it is mostly fixed, like an interpreter's start, and a longer run has no more.
 */
static uint64_t worth_outside_loop(const struct profile *profile)
{
    return next_step_guess(next_step_guess(host_ns_outside_loop(profile)));
}

uint64_t next_step_host_worth(const struct profile *profile)
{
    return MAX(next_step_guess(profile->split.phase_ns[PHASE_HOST] - host_ns_outside_loop(profile)),
               worth_outside_loop(profile));
}

static void offer_host(struct next_step *best, const struct scope *scope)
{
    const uint64_t *phase_ns = scope->split->phase_ns;
    next_step_offer(best, "host-code", next_step_guess(phase_ns[PHASE_HOST]),
                    "Shorten the program's own code (%s), or let commands run meanwhile.",
                    share_of(scope, phase_ns[PHASE_HOST]));
    if (!scope->loop)
        return;
    next_step_offer(best, "objects-once", next_step_guess(phase_ns[PHASE_OTHER_CALLS]),
                    "Make buffers and other objects once, before the loop: they take %s.",
                    share_of(scope, phase_ns[PHASE_OTHER_CALLS]));
    next_step_offer(best, "build-once", phase_ns[PHASE_BUILDS],
                    "Build programs and make kernels once, before the loop: that takes %s.",
                    share_of(scope, phase_ns[PHASE_BUILDS]));
}

struct compiling {
    uint64_t slow_ns;
    uint64_t quick_ns, quick_count;
    uint64_t rebuilds;
    uint64_t binaries_ns; /* what was left for their first launches */
};

static struct compiling compiling_of(const struct profile *profile)
{
    struct compiling sums = {0};
    EACH_PTR(const struct build_group, group, profile->build_groups.list) {
        const struct program *program = group->first.build->program;
        if (group->first.build->status != BUILD_SUCCESS)
            continue;
        uint64_t ns = group->total_ns - group->rebuilds_ns, count = group->count - group->rebuilds;
        sums.rebuilds += group->rebuilds;
        if (program && g_str_equal(program->origin, "binary")) {
            sums.binaries_ns += group->first_launch_ns;
        } else if (ns / QUICK_BUILD_NS >= count) {
            sums.slow_ns += ns;
        } else {
            sums.quick_ns += ns;
            sums.quick_count += count;
        }
    }
    return sums;
}

/* Slow builds that bind a run are seldom cached ones. Lesser ones may be. */
static void offer_cache(struct next_step *best, const struct profile *profile, bool is_bound)
{
    struct compiling sums = compiling_of(profile);
    uint64_t set_up_ns = profile->split.phase_ns[PHASE_BUILDS];
    if (profile->loop)
        set_up_ns -= MIN(profile->loop->split.phase_ns[PHASE_BUILDS], set_up_ns);
    next_step_offer(best, "build-once", MIN(profile->rebuilds_ns, set_up_ns),
                    "Build each program once: %s of the same source %s %s.",
                    words_count(sums.rebuilds, "further build"),
                    sums.rebuilds == 1 ? "takes" : "take", units_time(profile->rebuilds_ns).text);
    uint64_t ns = MIN(sums.slow_ns + sums.binaries_ns, set_up_ns);
    next_step_offer(best, "cache-builds", is_bound ? ns / 2 : next_step_guess(ns),
                    "If this was a first run, run it again%s: compiling takes %s.",
                    sums.slow_ns > sums.binaries_ns ? "; if not, store binaries" : "",
                    units_time(ns).text);
    ns = sums.quick_count >= MANY_BUILDS ? MIN(sums.quick_ns, set_up_ns) : 0;
    next_step_offer(best, "fewer-builds", next_step_guess(ns),
                    "Build fewer programs: %s builds are each quick, but together take %s.",
                    units_count(sums.quick_count).text, units_time(ns).text);
}

void next_step_finish(const struct profile *profile, struct next_step *best)
{
    const struct loop *loop = profile->loop;
    const struct scope whole = {NULL, &profile->split, bound_of(profile)};
    const struct scope scope =
        loop ? (struct scope){loop, &loop->split, bound_of_loop(loop)} : whole;
    if (profile->devices->len) {
        offer_kernel(best, profile, &scope);
        offer_transfers(best, &scope);
        offer_launch_rate(best, profile, &scope);
        offer_host(best, &scope);
    }
    if (profile->devices->len && whole.bound.kind == BOUND_HOST)
        next_step_offer(best, "host-code", worth_outside_loop(profile),
                        "Shorten the program's own code outside the main loop: it takes %s.",
                        share_of(&whole, host_ns_outside_loop(profile)));
    offer_cache(best, profile, whole.bound.kind == BOUND_BUILDS);
    if (best->worth_ns < next_step_least_ns(profile) || profile_sickest(profile) ||
        profile->failed_builds)
        *best = (struct next_step){0};
}

json_t *next_step_json(const struct next_step *step)
{
    return step->id ? JSON_NEW(FIELD(step, id), FIELD(step, message), FIELD(step, worth_ns)) : NULL;
}

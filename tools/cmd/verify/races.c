#include "cmd/verify/races.h"

#include "cmd/verify/bounds.h"
#include "cmd/verify/excuses.h"
#include "cmd/verify/journal.h"
#include "cmd/verify/mirror.h"
#include "cmd/verify/overreads.h"
#include "output/words.h"
#include "trace/containers.h"
#include "values/traits.h"

enum { REPEATS = 7, MOST_REPEATED_BYTES = 8 << 20, MOST_BYTES = 64 << 20 };

struct search {
    struct races *races;
    const struct step *step;
    snapshot *before, *first;
};

struct difference_place {
    const struct region *region; /* NULL if there is no difference */
    size_t at;
};

struct races races_open(const struct pass *pass, gint64 spare_us)
{
    return (struct races){pass,
                          mirror_new(pass),
                          g_hash_table_new(NULL, NULL),
                          g_ptr_array_new(),
                          g_ptr_array_new(),
                          .spare_us = spare_us};
}

static size_t count_bytes(const struct pass *pass, bool only_written)
{
    size_t bytes = 0;
    EACH_VAL(const struct region, region, pass->regions)
        bytes += region->is_written || !only_written ? region->size : 0;
    return bytes;
}

/* Whatever the launch changes must be among its arguments, to be put back. */
static bool is_searched(const struct pass *pass, const struct launch *launch)
{
    for (size_t i = 0; i < launch->argument_count; i++)
        if (launch->arguments[i]->resource && launch->arguments[i]->resource->type == OBJECT_PIPE)
            return false;
    return !launch->may_follow_pointers &&
           !(pass->signature->traits & (TRAIT_ATOMICS | TRAIT_STATE)) &&
           (pass->job->options->is_thorough || count_bytes(pass, false) <= MOST_BYTES);
}

/* As an input is that the launch also takes as its output. */
static bool is_put_back(const struct pass *pass, const struct region *region)
{
    EACH_VAL(const struct region, other, pass->regions)
        if (other->is_written && other->memory == region->memory &&
            other->offset == region->offset && other->size == region->size)
            return true;
    return false;
}

/* As a kernel does that overruns into it, or whose text hides a store. */
static bool has_changed_input(const struct search *search)
{
    for (size_t i = 0; i < search->first->count; i++) {
        const struct copy *before = &search->before->at[i];
        if (!is_put_back(search->races->pass, before->region) && before->first &&
            memcmp(before->first, search->first->at[i].first, before->region->size) != 0)
            return true;
    }
    return false;
}

static void report(const struct search *search, struct difference_place place, const char *when)
{
    const struct pass *pass = search->races->pass;
    if (pass->signature->traits & TRAIT_NO_SOURCE) {
        search->races->varying = search->races->varying ?: search->step->launch->name;
        return;
    }
    struct claim claim = pass_claim("nondeterministic", FINDING_FAULT, pass->culprit, place.region,
                                    (int64_t)place.at);
    journal_add(pass->job,
                journal_finding(&claim,
                                "gives different output from the same input%s, first at %s. %s",
                                when, pass_place(&claim), journal_race_advice));
    search->races->has_found = true;
}

/* Where the outputs now differ from `expected`. Another build may round in another way. */
static struct difference_place compare(const struct pass *pass, const snapshot *expected,
                                       bool is_rebuilt)
{
    g_autoptr(snapshot) again = snapshot_take(pass, expected->players);
    for (size_t i = 0; i < again->count; i++) {
        const struct region *region = again->at[i].region;
        struct copy pair = {region, expected->at[i].first, again->at[i].first};
        if (!pair.second || memcmp(pair.first, pair.second, region->size) == 0)
            continue;
        size_t at = 0;
        while (pair.first[at] == pair.second[at])
            at++;
        if (is_rebuilt) {
            struct comparison comparison = excuses_compare(pass, &pair);
            if (!comparison.wrong || *excuses_find(pass, again, &pair, &comparison))
                continue;
            at = comparison.first->element * region->type->size;
        }
        return (struct difference_place){region, at};
    }
    return (struct difference_place){0};
}

/* A launch may have written to its guard bands, and may read them too. */
static void rewind_memory(const struct search *search)
{
    snapshot_restore(search->before);
    bounds_rearm(search->races->pass);
}

/* Other kernels are to have their share of the time. */
static bool varies(const struct search *search)
{
    struct races *self = search->races;
    struct difference_place place = {0};
    bool is_small = count_bytes(self->pass, true) <= MOST_REPEATED_BYTES;
    gint64 began_us = g_get_monotonic_time(), spent_us = 0;
    for (int i = 0; is_small && i < REPEATS && !place.region && spent_us < self->spare_us / 2;
         i++) {
        rewind_memory(search);
        player_run(self->pass->player, search->step);
        place = compare(self->pass, search->first, false);
        spent_us = g_get_monotonic_time() - began_us;
    }
    self->spare_us -= spent_us;
    if (place.region)
        report(search, place, "");
    return place.region;
}

static bool run_as(const struct search *search, enum mirror_way way)
{
    rewind_memory(search);
    return mirror_run(search->races->mirror, search->step, way);
}

/* Returns false if it cannot. A kernel may magnify the rounding of fast math without bound, so a
 * difference must also show without that. */
static bool reverse(const struct search *search)
{
    const struct pass *pass = search->races->pass;
    if (!run_as(search, MIRROR_REVERSED))
        return false;
    struct difference_place place = compare(pass, search->first, true);
    if (place.region && (pass->signature->traits & TRAIT_FAST_MATH)) {
        if (!run_as(search, MIRROR_STRICT))
            return false;
        g_autoptr(snapshot) strict = snapshot_take(pass, search->first->players);
        if (!run_as(search, MIRROR_STRICT_REVERSED))
            return false;
        place = compare(pass, strict, true);
    }
    if (place.region)
        report(search, place, " when its work-items run in the reverse order");
    return true;
}

/* Runs the launch. Returns false if that was all that it could do. */
static bool examine(struct races *self, const struct step *step)
{
    const struct pass *pass = self->pass;
    if (!is_searched(pass, step->launch)) {
        player_run(pass->player, step);
        return false;
    }
    struct player *const players[] = {pass->player, pass->player};
    g_autoptr(snapshot) before = snapshot_take(pass, players);
    snapshot_complete(before);
    bounds_rearm(pass);
    player_run(pass->player, step);
    g_autoptr(snapshot) first = snapshot_take(pass, players);
    snapshot_complete(first);
    struct search search = {self, step, before, first};
    if (has_changed_input(&search))
        return false;
    if (!varies(&search)) {
        overreads_find(pass, step, before, first);
        if (!reverse(&search))
            words_addf(self->unreversed, "%s", step->launch->name);
    }
    snapshot_restore(first);
    return true;
}

void races_take(struct races *self, const struct step *step)
{
    const struct pass *pass = self->pass;
    mirror_follow(self->mirror, step);
    bool is_new = step->launch && g_hash_table_add(self->seen, (void *)pass->signature);
    if (!is_new && !(step->launch && pass->job->options->is_thorough))
        player_run(pass->player, step);
    else if (!examine(self, step))
        words_addf(self->unsearched, "%s", step->launch->name);
}

void races_conclude(const struct races *self)
{
    if (self->unsearched->len)
        journal_unchecked(self->pass->job,
                          "Reads outside a buffer, and races that end the same way in every run, "
                          "in %s. A launch is not repeated for those if it has atomics, very large "
                          "arguments, or memory besides its arguments.",
                          words_join(self->unsearched));
    if (self->unreversed->len)
        journal_unchecked(
            self->pass->job,
            "Races that end the same way in every run, in %s, which could not be run in reverse.",
            words_join(self->unreversed));
}

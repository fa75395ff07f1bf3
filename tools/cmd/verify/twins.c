#include "cmd/verify/twins.h"

#include "cmd/verify/bounds.h"
#include "cmd/verify/poison.h"
#include "cmd/verify/trial.h"
#include "output/json.h"
#include "replay/isolated.h"

enum { TRIALS = 3, REPEATS = 6, PATIENCE = 8 };

/* What trials have shown of a kernel, so that its later launches need none. */
struct habit {
    enum variation noise;
    unsigned dependent; /* launches that poison changed each time */
};

struct twins {
    const struct job *job;
    struct twins_plan plan;
    struct pass pass;
    struct player *players[2];
    GHashTable *habits; /* by signature */
    json_t *result;
    bool varies, is_cut, has_read_since;
    uint64_t reached, first_suspect, last_suspect;
};

static const char *explain(const struct twins *self, const struct trial *trial,
                           const struct difference *difference, enum finding_severity *severity)
{
    const struct region *region = difference->region;
    unsigned traits = self->pass.signature->traits;
    *severity = FINDING_WARNING;
    bool may_be_address = !region->is_typed || (region->type->form != ELEMENT_FLOAT &&
                                                region->type->size == sizeof(void *));
    if (may_be_address && snapshot_differs(trial->after) && trial_is_steady(trial, TRIALS))
        return "It is the same as long as memory lies in the same place, so it may be an address.";
    if (!(traits & (TRAIT_ATOMICS | TRAIT_NO_SOURCE))) {
        *severity = FINDING_FAULT;
        return journal_race_advice;
    }
    if (difference->variation <= VARIATION_ORDER) {
        *severity = FINDING_NOTE;
        return difference->variation == VARIATION_ORDER
                   ? "Only the order of the values differs, as when atomics fill a list."
                   : "Only the rounding differs, as when atomics add floats.";
    }
    if (difference->has_order || !region->is_typed)
        return "The order in which atomics run may explain it, and so may a data race.";
    *severity = FINDING_FAULT;
    return "The values differ by more than order or rounding, so look for a data race.";
}

static void report_noise(struct twins *self, struct habit *habit, const struct trial *trial,
                         const struct difference *difference)
{
    if (difference->variation <= habit->noise)
        return;
    habit->noise = difference->variation;
    self->varies = true;
    enum finding_severity severity;
    const char *cause = explain(self, trial, difference, &severity);
    struct claim claim = pass_claim("nondeterministic", severity, self->pass.culprit,
                                    difference->region, (int64_t)difference->at);
    journal_add(self->job,
                journal_finding(&claim,
                                "gives different output from the same input, first at %s. %s",
                                pass_place(&claim), cause));
    if (severity == FINDING_FAULT && !json_object_get(self->result, "racy"))
        JSON_ADD(self->result, MEMBER("racy", claim.culprit.kernel),
                 MEMBER("racy_ordinal", claim.culprit.ordinal));
}

/* What a difference must exceed to be more than noise. One kind of order is easily taken for
 * another. */
static enum variation bar_of(const struct habit *habit)
{
    return habit->noise == VARIATION_ORDER ? VARIATION_PARTLY_ORDER : habit->noise;
}

/* Atomics often run in the same order several times over, so trials alone would mislead. */
static bool looks_like_atomics(const struct twins *self, const struct difference *difference)
{
    return (self->pass.signature->traits & (TRAIT_ATOMICS | TRAIT_NO_SOURCE)) &&
           difference->has_exact_order && difference->variation <= VARIATION_PARTLY_ORDER;
}

/* Whether the difference comes from the inputs. If not, the kernel is reported. */
static bool is_dependent(struct twins *self, struct habit *habit, const struct trial *trial,
                         const struct difference *difference)
{
    if (difference->variation <= habit->noise)
        return false;
    snapshot_complete(trial->before);
    if (!snapshot_differs(trial->before) || looks_like_atomics(self, difference)) {
        report_noise(self, habit, trial, difference);
        return false;
    }
    if (habit->dependent >= TRIALS && !habit->noise)
        return true;
    struct difference noise = trial_with_same_input(trial, TRIALS);
    report_noise(self, habit, trial, &noise);
    if (!habit->noise && trial_is_steady(trial, TRIALS)) {
        habit->dependent++;
        return true;
    }
    if (!habit->noise) { /* so there is some, which has yet to be measured */
        noise = trial_with_same_input(trial, REPEATS);
        report_noise(self, habit, trial, &noise);
    }
    if (difference->variation > bar_of(habit) &&
        trial_with_own_input(trial, TRIALS) > bar_of(habit))
        return true;
    if (!habit->noise)
        report_noise(self, habit, trial, difference);
    return false;
}

static void note_suspect(struct twins *self, const struct habit *habit, const struct trial *trial,
                         const struct difference *difference)
{
    const struct culprit *culprit = &self->pass.culprit;
    self->first_suspect = self->first_suspect ? self->first_suspect : culprit->ordinal;
    self->last_suspect = culprit->ordinal;
    const struct region *region;
    size_t at;
    if (culprit->ordinal !=
            (self->plan.last_poisoned ? self->plan.last_poisoned : self->first_suspect) ||
        !trial_find_unwritten(trial, bar_of(habit), &region, &at))
        return;
    struct claim claim =
        pass_claim("uninitialised-read", FINDING_FAULT, *culprit, region, (int64_t)at);
    struct claim output =
        pass_claim("", FINDING_FAULT, *culprit, difference->region, (int64_t)difference->at);
    json_object_set_new(
        self->result, "origin",
        journal_finding(&claim,
                        "reads %s, which nothing has written. Its output depends on "
                        "such memory, first at %s, and so does a result that the "
                        "program reads back.",
                        pass_place(&claim), pass_place(&output)));
}

/* Takes the poison out of the launch's memory, and once it has been seen to matter, all its
 * effects. */
static void remove_poison(const struct twins *self)
{
    g_autoptr(snapshot) inputs = snapshot_take(&self->pass, self->players);
    snapshot_complete(inputs);
    EACH_COPY(copy, inputs)
    {
        if (copy->first == copy->second)
            continue;
        for (size_t i = 0; i < copy->region->size; i++)
            if (self->reached || poison_is_unwritten(copy->first[i], copy->second[i]))
                copy->second[i] = copy->first[i];
        snapshot_put(inputs, copy, copy->second);
    }
}

static void note_whereabouts(const struct twins *self, snapshot *before)
{
    struct whereabouts *where = self->job->where;
    snapshot_complete(before);
    where->has_argument = false;
    /* An index or a bound is the likelier cause, and an output the less likely. */
    int best = -1;
    EACH_COPY(copy, before)
    {
        int likelihood = 2 * !elements_are_real(copy->region->type) + !copy->region->is_written;
        if (copy->first != copy->second && likelihood > best) {
            best = likelihood;
            where->has_argument = true;
            where->argument = copy->region->argument;
        }
    }
}

static struct habit *habit_of(struct twins *self)
{
    struct habit *habit = g_hash_table_lookup(self->habits, self->pass.signature);
    if (!habit)
        g_hash_table_insert(self->habits, (void *)self->pass.signature,
                            habit = g_new0(struct habit, 1));
    return habit;
}

static void take_launch(struct twins *self, const struct step *step)
{
    const struct twins_plan *plan = &self->plan;
    if (self->reached || (plan->last_poisoned && self->pass.culprit.ordinal > plan->last_poisoned))
        remove_poison(self);
    g_autoptr(snapshot) before = snapshot_take(&self->pass, self->players);
    if (plan->is_wary)
        note_whereabouts(self, before);
    pass_run_alone(&self->pass, self->players[0], step);
    pass_run_alone(&self->pass, self->players[1], step);
    g_autoptr(snapshot) after = snapshot_take(&self->pass, self->players);

    struct habit *habit = habit_of(self);
    struct trial trial = {&self->pass, step, before, after};
    struct difference difference = trial_difference(&trial);
    if (difference.variation && is_dependent(self, habit, &trial, &difference)) {
        note_suspect(self, habit, &trial, &difference);
    } else if (difference.variation) {
        trial_settle(&trial);
    } else if (plan->repeated && !habit->noise &&
               (!*plan->repeated || g_str_equal(plan->repeated, step->launch->name))) {
        difference = trial_with_same_input(&trial, REPEATS);
        report_noise(self, habit, &trial, &difference);
    }
}

static void take_check(struct twins *self, const struct step *check)
{
    const uint8_t *first = player_found(self->players[0], check);
    const uint8_t *second = player_found(self->players[1], check);
    if (self->reached || !self->first_suspect || !first || !second)
        return;
    self->has_read_since = true;
    for (size_t i = 0; i < check->place.size && !self->reached; i++)
        if (first[i] != second[i] && !poison_is_unwritten(first[i], second[i]))
            self->reached = check->read_number;
}

static bool goes_on(struct twins *self, const struct step *step, gint64 spent_us)
{
    const struct twins_plan *plan = &self->plan;
    if (plan->last_read && (self->reached || step->read_number > plan->last_read))
        return false;
    if (plan->last_launch && self->pass.culprit.ordinal >= plan->last_launch)
        return false;
    spent_us -= (gint64)((self->players[0]->build_ns + self->players[1]->build_ns) / 1000);
    /* The next read may show that the first suspect is guilty. */
    bool has_lead = plan->has_mystery && self->first_suspect && !self->has_read_since;
    bool may_stop = !has_lead && (!plan->has_mystery || self->varies || self->reached ||
                                  (plan->repeated && !*plan->repeated));
    self->is_cut = plan->budget_us && spent_us > plan->budget_us * (may_stop ? 1 : PATIENCE);
    return !self->is_cut;
}

static void run(void *context, json_t *result)
{
    struct twins *self = context;
    gint64 began_us = g_get_monotonic_time();
    pass_spread_threads();
    self->pass = pass_open(self->job);
    self->players[0] = self->pass.player;
    self->players[1] = pass_player(self->job, self->job->options->device, false);
    self->habits = g_hash_table_new(NULL, NULL);
    self->result = result;
    uint64_t launches = 0;
    for (const struct step *step; (step = pass_next(&self->pass)) &&
                                  goes_on(self, step, g_get_monotonic_time() - began_us);) {
        for (int i = 0; i < 2 && !step->launch; i++) {
            player_run(self->players[i], step);
            bounds_arm(self->players[i], step);
            poison_fill(self->job, self->players[i], step, i == 1);
        }
        if (step->launch)
            take_launch(self, step);
        else if (step->kind == STEP_CHECK)
            take_check(self, step);
        launches += step->launch != NULL;
    }
    JSON_ADD(result, MEMBER("launches", launches), FIELD(self, is_cut), FIELD(self, varies),
             FIELD(self, reached), FIELD(self, first_suspect), FIELD(self, last_suspect));
}

json_t *twins_run(const struct job *job, struct twins_plan plan)
{
    return isolated_run(run, &(struct twins){job, .plan = plan}, plan.timeout_s);
}

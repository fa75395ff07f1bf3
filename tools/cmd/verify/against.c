#include "cmd/verify/against.h"

#include "cmd/verify/bounds.h"
#include "cmd/verify/excuses.h"
#include "cmd/verify/poison.h"
#include "cmd/verify/snapshot.h"
#include "output/json.h"
#include "output/words.h"
#include "replay/isolated.h"

struct against {
    const struct job *job;
    const GPtrArray *avoided;
    struct pass pass;
    struct player *players[2];
    GPtrArray *broken; /* by slot: kernels with an argument that the second device refused */
    uint64_t compared, skipped;
    GPtrArray *skipped_kernels;
    const char *problem; /* the first reason for skipping one */
};

static void judge(const struct against *self, snapshot *after, const struct copy *copy)
{
    const struct region *region = copy->region;
    struct comparison comparison = excuses_compare(&self->pass, copy);
    if (!comparison.wrong)
        return;
    const char *excuse = excuses_find(&self->pass, after, copy, &comparison);
    const struct mismatch *first = comparison.first;
    struct claim claim =
        pass_claim("divergence", *excuse ? FINDING_WARNING : FINDING_FAULT, self->pass.culprit,
                   region, (int64_t)(first->element * region->type->size));
    json_t *figures = comparison_to_json(&comparison);
    json_t *finding = journal_finding(
        &claim,
        "gives different output on the two devices from the same input: %s is %s on the first and "
        "%s "
        "on the second. %s of %s %s%s.%s%s",
        pass_place(&claim), first->expected.text, first->got.text,
        units_count(comparison.wrong).text,
        words_count(region->size / region->type->size, region->type->name),
        comparison.wrong == 1 ? "differs" : "differ", comparison_gaps(figures),
        region->is_typed ? "" : " Its type is unknown, so it was compared as bytes.", excuse);
    json_decref(figures);
    journal_add(self->job, finding);
}

static bool runs_on_second(struct against *self, const struct step *step)
{
    const struct launch *launch = step->launch;
    if (g_ptr_array_find_with_equal_func((GPtrArray *)self->avoided, launch->name, g_str_equal,
                                         NULL))
        return false;
    if (!*pass_slot(self->broken, launch->kernel) &&
        pass_run_alone(&self->pass, self->players[1], step))
        return true;
    self->skipped++;
    words_addf(self->skipped_kernels, "%s", launch->name);
    if (!self->problem && self->players[1]->problem)
        self->problem = words_intern("%s", self->players[1]->problem);
    return false;
}

static void take_launch(struct against *self, const struct step *step)
{
    pass_run_alone(&self->pass, self->players[0], step);
    bool has_run = runs_on_second(self, step);
    g_autoptr(snapshot) after = snapshot_take(&self->pass, self->players);
    self->compared += has_run;
    EACH_COPY(copy, after)
    if (has_run && copy->region->is_written && copy->first != copy->second)
        judge(self, after, copy);
    snapshot_align(after);
}

/* A kernel that lacks an argument would run with the one before. */
static void note_refusal(struct against *self, const struct step *step)
{
    const struct resource *first = step->kind == STEP_CALL ? step->operands[0].resource : NULL;
    if (first && first->type == OBJECT_KERNEL && !step->ended)
        *pass_slot(self->broken, first) = self;
}

static void take_step(struct against *self, const struct step *step)
{
    if (step->made)
        *pass_slot(self->broken, step->made) = NULL;
    for (int i = 0; i < 2; i++) {
        if (!player_run(self->players[i], step)) {
            note_refusal(self, step);
            continue;
        }
        bounds_arm(self->players[i], step);
        poison_fill(self->job, self->players[i], step, false);
    }
    const struct resource *made = step->made;
    if (made && made->type == OBJECT_CONTEXT &&
        player_target(self->players[0], made)->device ==
            player_target(self->players[1], made)->device)
        journal_unchecked(self->job, "Whether another device agrees: --against names the device "
                                     "that the replay runs on, so two runs there were compared.");
}

static void run(void *context, json_t *result)
{
    struct against *self = context;
    self->pass = pass_open(self->job);
    self->players[0] = self->pass.player;
    self->players[1] = pass_player(self->job, self->job->options->against, true);
    self->broken = g_ptr_array_new();
    self->skipped_kernels = g_ptr_array_new();
    for (const struct step *step; (step = pass_next(&self->pass));)
        (step->launch ? take_launch : take_step)(self, step);
    if (self->skipped)
        journal_unchecked(self->job, "On the second device, %s of %s: %s",
                          words_launches(self->skipped), words_join(self->skipped_kernels),
                          self->problem ? self->problem : "it refused them.");
    JSON_ADD(result, MEMBER("devices", self->players[1]->devices), FIELD(self, compared),
             FIELD(self, problem));
}

json_t *against_run(const struct job *job, const GPtrArray *avoided, unsigned timeout_s)
{
    return isolated_run(run, &(struct against){job, .avoided = avoided}, timeout_s);
}

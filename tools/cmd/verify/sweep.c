#include "cmd/verify/sweep.h"

#include "cmd/verify/bounds.h"
#include "cmd/verify/ledger.h"
#include "cmd/verify/not_finite.h"
#include "cmd/verify/poison.h"
#include "output/json.h"
#include "output/words.h"
#include "replay/isolated.h"

#include <errno.h>
#include <inttypes.h>

struct live {
    const struct resource *storage;
    struct ledger_entry use;
};

struct sweep {
    const struct job *job;
    struct sweep_plan plan;
    struct pass pass;
    struct batch *batch;
    struct not_finite *not_finite;
    GPtrArray *live; /* by slot */
    const char *overrun;
    GHashTable *seen;   /* signatures */
    GPtrArray *untyped; /* names of kernels */
    uint64_t unguarded, pointer_launches, last_new;
};

static void begin_storage(struct sweep *self, const struct resource *storage)
{
    struct live *live = NEW(live, .storage = storage);
    live->use.is_overrun = self->plan.blames && ledger_get(self->job, storage).is_overrun;
    *pass_slot(self->live, storage) = live;
    self->unguarded += storage->type != OBJECT_IMAGE && !player_padded(self->pass.player, storage);
}

static void end_storage(struct sweep *self, const struct resource *storage)
{
    g_autofree struct live *live = g_steal_pointer(pass_slot(self->live, storage));
    if (!live)
        return;
    not_finite_forget(self->not_finite, storage);
    if (!bounds_are_whole(self->pass.player, storage)) {
        live->use.is_overrun = true;
        if (!self->overrun)
            self->overrun =
                words_intern("%s#%" PRIu64, object_type_words[storage->type], storage->number);
    }
    ledger_put(self->job, storage, live->use);
}

static void note_uses(struct sweep *self, const struct launch *launch)
{
    bool is_new = g_hash_table_add(self->seen, (void *)self->pass.signature);
    self->last_new = is_new ? self->pass.culprit.ordinal : self->last_new;
    self->pointer_launches += launch->may_follow_pointers;
    EACH_VAL(const struct region, region, self->pass.regions) {
        struct live *live = *pass_slot(self->live, region->memory->storage);
        bool is_float = region->type->form == ELEMENT_FLOAT;
        if (live && region->is_typed) {
            uint8_t *size = is_float ? &live->use.float_size : &live->use.integer_size;
            *size = (uint8_t)MAX(*size, region->type->size);
        }
        /* Some libraries declare all their buffers as bytes. */
        bool may_be_floats =
            !region->is_typed || (region->type->size == 1 && region->memory->type != OBJECT_IMAGE);
        if (is_new && region->is_written && may_be_floats &&
            (self->pass.signature->traits & (TRAIT_NO_SOURCE | TRAIT_FLOATS | TRAIT_DOUBLES)))
            words_addf(self->untyped, "%s", launch->name);
    }
}

static bool is_watched(struct sweep *self, const struct resource *storage)
{
    const struct live *live = *pass_slot(self->live, storage);
    return self->plan.is_wary || (live && live->use.is_overrun);
}

static void take_launch(struct sweep *self, const struct step *step)
{
    const struct pass *pass = &self->pass;
    note_uses(self, step->launch);
    /* What another launch has hit from afar is not this one's doing. */
    g_autoptr(GPtrArray) watched = self->plan.blames ? g_ptr_array_new() : NULL;
    EACH_VAL(const struct region, region, pass->regions)
        if (watched && is_watched(self, region->memory->storage) &&
            bounds_are_whole(pass->player, region->memory->storage))
            g_ptr_array_add(watched, region->memory->storage);

    for (guint i = 0; watched && self->plan.looks_afar && i < self->live->len; i++) {
        const struct live *live = self->live->pdata[i];
        if (live && live->use.is_overrun)
            g_ptr_array_add(watched, (void *)live->storage);
    }

    GPtrArray *margins = bounds_before(pass, self->batch);
    if (self->plan.is_wary) {
        batch_finish(self->batch);
        const struct region *output = pass_only_output(pass);
        self->job->where->has_argument = output;
        self->job->where->argument = output ? output->argument : 0;
        pass_run_alone(pass, pass->player, step);
    } else {
        player_run(pass->player, step);
    }
    bounds_after(margins, self->batch);
    for (guint i = 0; watched && i < watched->len; i++)
        bounds_blame(pass, watched->pdata[i]);
}

/* Reads that are still to come need their memory, and the host writes past the queue. */
static bool may_disturb_reads(const struct step *step)
{
    const struct resource *touched = step->kind == STEP_STORE ? step->place.memory : step->ended;
    return touched && resource_is_memory(touched);
}

static void take_step(struct sweep *self, const struct step *step)
{
    struct player *player = self->pass.player;
    not_finite_before(self->not_finite, step);
    if (pass_ending(step))
        end_storage(self, step->ended);
    else if (may_disturb_reads(step))
        batch_finish(self->batch);
    if (step->launch)
        take_launch(self, step);
    else
        player_run(player, step);
    if (pass_made(step))
        begin_storage(self, step->made);
    bounds_arm(player, step);
    poison_fill(self->job, player, step, false);
    not_finite_after(self->not_finite, step);
    if (step->kind == STEP_CHECK)
        fwrite(&(uint64_t){poison_digest(player, step)}, sizeof(uint64_t), 1, self->job->digests);
}

static void tell_limits(const struct sweep *self, const struct steps_account *account)
{
    const struct job *job = self->job;
    if (account->mapped_use)
        journal_unchecked(job,
                          "What passes through a map that is left open, so that memory may pass "
                          "for unwritten. First, %s.",
                          account->mapped_use);
    if (account->merges_devices)
        journal_unchecked(job, "The program's use of several devices in one context: all of that "
                               "work ran on one.");
    if (self->untyped->len)
        journal_unchecked(job,
                          "NaNs in outputs that are declared as bytes or whose type is unknown, in "
                          "%s. If they hold floats, add --as float.",
                          words_join(self->untyped));
    if (self->unguarded)
        journal_unchecked(
            job,
            "Writes around %s without guard bands: there was no room, or an image is made on it.",
            words_count(self->unguarded, "buffer"));
    if (self->pointer_launches)
        journal_unchecked(job, "Memory that %s may reach only through stored pointers.",
                          words_launches(self->pointer_launches));
}

static void check(void *context, json_t *result)
{
    struct sweep *self = context;
    self->pass = pass_open(self->job);
    self->batch = batch_new(self->pass.player);
    self->not_finite = not_finite_new(&self->pass, self->batch, self->plan.exact_until);
    self->live = g_ptr_array_new();
    self->seen = g_hash_table_new(NULL, NULL);
    self->untyped = g_ptr_array_new();
    rewind(self->job->digests);
    for (const struct step *step; (step = pass_next(&self->pass));)
        take_step(self, step);
    batch_finish(self->batch);
    for (guint i = 0; i < self->live->len; i++)
        if (self->live->pdata[i])
            end_storage(self, ((struct live *)self->live->pdata[i])->storage);
    if (fflush(self->job->digests) != 0 || ferror(self->job->digests))
        isolated_fail("cannot write a temporary file: %s", g_strerror(errno));

    const struct steps_account *account = steps_account(self->pass.steps);
    struct not_finite_account floats = not_finite_conclude(self->not_finite);
    tell_limits(self, account);
    JSON_ADD(result, MEMBER("launches", self->pass.culprit.ordinal), FIELD(account, reads),
             MEMBER("devices", self->pass.player->devices),
             MEMBER("refusal", steps_refusal(self->pass.steps)), FIELD(account, early_end),
             FIELD(self, overrun), FIELD(self, last_new), FIELD(&floats, passed_over),
             FIELD(&floats, unjudged), FIELD(&floats, look_until));
}

json_t *sweep_check(const struct job *job, struct sweep_plan plan)
{
    return isolated_run(check, &(struct sweep){job, .plan = plan}, job->timeout_s);
}

#include "cmd/verify/second_run.h"

#include "cmd/verify/bounds.h"
#include "cmd/verify/poison.h"
#include "cmd/verify/snapshot.h"
#include "output/json.h"
#include "replay/isolated.h"

enum { REPEATS = 7, MOST_REPEATED_BYTES = 8 << 20, PIECE_BYTES = 64 << 10 };

struct second_run {
    const struct job *job;
    gint64 spare_us;
    struct pass pass;
    const char *varying;
};

/* The order of atomics varies harmlessly, so those kernels are judged by the reads alone. */
static bool is_worth_repeating(const struct second_run *self)
{
    size_t written = 0;
    EACH_VAL(const struct region, region, self->pass.regions)
        written += region->is_written ? region->size : 0;
    return self->pass.culprit.launch == 1 && self->spare_us > 0 && !self->varying &&
           written <= MOST_REPEATED_BYTES && !(self->pass.signature->traits & TRAIT_ATOMICS);
}

static void repeat_launch(struct second_run *self, const struct step *step)
{
    const struct pass *pass = &self->pass;
    struct player *const players[] = {pass->player, pass->player};
    g_autoptr(snapshot) before = snapshot_take(pass, players);
    player_run(pass->player, step);
    g_autoptr(snapshot) first = snapshot_take(pass, players);
    /* Other kernels are to have their share. */
    gint64 began_us = g_get_monotonic_time(), spent_us = 0;
    for (int i = 0; i < REPEATS && !self->varying && spent_us < self->spare_us / 2; i++) {
        snapshot_restore(before);
        player_run(pass->player, step);
        g_autoptr(snapshot) again = snapshot_take(pass, players);
        self->varying = snapshot_equals(first, again) ? NULL : step->launch->name;
        spent_us = g_get_monotonic_time() - began_us;
    }
    self->spare_us -= spent_us;
}

/* The recording is a third run, if it was on this device. Its unwritten bytes were anything. */
static bool is_as_recorded(struct player *player, const struct step *check)
{
    const struct resource *memory = check->reads.memory;
    if (!memory || !target_is_as_recorded(player_target(player, memory), memory->context->device))
        return true;
    const uint8_t *found = player_found(player, check);
    static uint8_t recorded[PIECE_BYTES];
    for (size_t at = 0; found && at < check->place.size; at += PIECE_BYTES) {
        size_t size = MIN(check->place.size - at, PIECE_BYTES);
        player_content(player, check, at, recorded, size);
        if (memcmp(recorded, found + at, size) == 0)
            continue;
        for (size_t i = 0; i < size; i++)
            if (found[at + i] != recorded[i] && found[at + i] && !poison_is_marker(found[at + i]))
                return false;
    }
    return true;
}

static void run(void *context, json_t *result)
{
    struct second_run *self = context;
    const struct job *job = self->job;
    pass_spread_threads();
    self->pass = pass_open(job);
    struct player *player = self->pass.player;
    uint64_t differs = 0, unlike_recording = 0, digest;
    rewind(job->digests);
    for (const struct step *step; !differs && (step = pass_next(&self->pass));) {
        if (step->launch && is_worth_repeating(self))
            repeat_launch(self, step);
        else
            player_run(player, step);
        bounds_arm(player, step);
        poison_fill(job, player, step, true);
        if (step->kind == STEP_CHECK && fread(&digest, sizeof digest, 1, job->digests) == 1 &&
            digest != poison_digest(player, step))
            differs = step->read_number;
        if (step->kind == STEP_CHECK && !unlike_recording && !is_as_recorded(player, step))
            unlike_recording = step->read_number;
    }
    player_finish(player);
    JSON_ADD(result, MEMBER("differs", differs), MEMBER("unlike_recording", unlike_recording),
             FIELD(self, varying));
}

json_t *second_run_take(const struct job *job, gint64 spare_us, unsigned timeout_s)
{
    return isolated_run(run, &(struct second_run){job, .spare_us = spare_us}, timeout_s);
}

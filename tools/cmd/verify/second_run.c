#include "cmd/verify/second_run.h"

#include "cmd/verify/bounds.h"
#include "cmd/verify/poison.h"
#include "cmd/verify/races.h"
#include "output/json.h"
#include "replay/isolated.h"

struct second_run {
    const struct job *job;
    gint64 spare_us;
    uint64_t last_new;
};

static bool may_be_poison(uint8_t byte)
{
    return !byte || poison_is_marker(byte);
}

/* The recording is a third run, if it was on this device. Its unwritten bytes were anything. */
static bool is_as_recorded(struct player *player, const struct step *check)
{
    const struct resource *memory = check->reads.memory;
    if (!memory || !target_is_as_recorded(player_target(player, memory), memory->context->device))
        return true;
    return player_matches_but_for(player, check, may_be_poison);
}

static void run(void *context, json_t *result)
{
    const struct second_run *self = context;
    const struct job *job = self->job;
    pass_spread_threads();
    struct pass pass = pass_open(job);
    struct races races = races_open(&pass, self->spare_us);
    struct player *player = pass.player;
    uint64_t differs = 0, unlike_recording = 0, digest;
    rewind(job->digests);
    for (const struct step *step;
         (!differs || pass.culprit.ordinal < self->last_new) && (step = pass_next(&pass));) {
        races_take(&races, step);
        bounds_arm(player, step);
        poison_fill(job, player, step, true);
        if (differs)
            continue;
        if (step->kind == STEP_CHECK && fread(&digest, sizeof digest, 1, job->digests) == 1 &&
            digest != poison_digest(player, step))
            differs = step->read_number;
        if (step->kind == STEP_CHECK && !unlike_recording && !is_as_recorded(player, step))
            unlike_recording = step->read_number;
    }
    player_finish(player);
    races_conclude(&races);
    JSON_ADD(result, MEMBER("differs", differs), MEMBER("unlike_recording", unlike_recording),
             FIELD(&races, varying), FIELD(&races, has_found));
}

json_t *second_run_take(const struct job *job, gint64 spare_us, uint64_t last_new,
                        unsigned timeout_s)
{
    return isolated_run(run, &(struct second_run){job, spare_us, last_new}, timeout_s);
}

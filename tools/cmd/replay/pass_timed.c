#include "cmd/replay/judge.h"
#include "cmd/replay/pass.h"
#include "output/json.h"
#include "replay/isolated.h"
#include "replay/run/steps.h"

static void count_read(const struct pass *pass, struct lineage *lineage, struct player *player,
                       const struct step *check)
{
    struct pass_tally *tally = pass->tally;
    bool is_exact = player_matches(player, check);
    bool matches =
        is_exact ||
        (lineage && !judge_read(pass->request, lineage, player, NULL, check).comparison.wrong);
    tally->reads++;
    tally->reads_exact += is_exact;
    tally->reads_matching += matches;
    if (matches)
        return;
    tally->first_wrong = tally->first_wrong ? tally->first_wrong : check->read_number;
    tally->last_wrong = check->read_number;
    if (check->read_number < PASS_MOST_READS)
        tally->is_wrong[check->read_number / 8] |= (uint8_t)(1U << check->read_number % 8);
}

/* Types need a build option, which would miss the driver's cache, so only a tolerance gets them. */
void pass_timed(void *context, json_t *result)
{
    const struct pass *pass = context;
    const struct replay_request *request = pass->request;
    bool is_lenient = request->tolerance.relative > 0 || request->tolerance.absolute > 0;
    if (pass->output)
        isolated_record(pass->output, NULL);
    g_autoptr(pool_owner) pool = pool_new();
    struct player_options options = {request->device, .wants_argument_info = is_lenient};
    struct player *player = POOL_KEEP(pool, player_new(&options), player_free);
    struct lineage *lineage = is_lenient ? lineage_new(pool) : NULL;
    gint64 began_us = g_get_monotonic_time();
    struct steps *steps =
        POOL_KEEP(pool, steps_of_run(pass->trace, pass->process, &request->changes), steps_free);
    const struct steps_account *account = steps_account(steps);
    for (const struct step *step; (step = steps_next(steps));) {
        pass->tally->edits = account->edits;
        if (step->made && step->made->type == OBJECT_CONTEXT) {
            player_target(player, step->made);
            json_dumpb(player->devices, pass->tally->devices, PASS_DEVICES_BYTES, JSON_COMPACT);
        }
        player_run(player, step);
        pass->tally->launches += step->launch != NULL;
        if (lineage)
            lineage_update(lineage, player, step);
        if (step->kind == STEP_CHECK)
            count_read(pass, lineage, player, step);
    }
    player_finish(player);
    JSON_ADD(result, MEMBER("elapsed_ns", (uint64_t)(g_get_monotonic_time() - began_us) * 1000),
             FIELD(player, build_ns), MEMBER("reads_unchecked", account->unchecked_reads),
             MEMBER("reads_blank", account->blank_reads), FIELD(account, merges_devices));
    if (account->mapped_use)
        JSON_ADD(result, FIELD(account, mapped_use), FIELD(account, may_lack_writes));
    if (account->early_end)
        JSON_ADD(result, FIELD(account, early_end));
    if (steps_refusal(steps))
        JSON_ADD(result, MEMBER("error", steps_refusal(steps)), MEMBER("refused", (bool)true));
}

void pass_careful(void *context, json_t *result)
{
    const struct pass *pass = context;
    g_autoptr(pool_owner) pool = pool_new();
    struct player_options options = {.device = pass->request->device};
    struct player *player = POOL_KEEP(pool, player_new(&options), player_free);
    struct steps *steps = POOL_KEEP(
        pool, steps_of_run(pass->trace, pass->process, &pass->request->changes), steps_free);
    for (const struct step *step; (step = steps_next(steps));) {
        player_run(player, step);
        if (step->launch) {
            /* Some drivers answer a kernel's fault with an error, and not with a crash. */
            JSON_ADD(result, MEMBER("crashed", (bool)true), MEMBER("kernel", step->launch->name),
                     MEMBER("launch", step->launch->number));
            player_finish(player);
            json_object_clear(result);
            isolated_at_launch("", 0);
        }
    }
}

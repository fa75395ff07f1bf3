#include "cmd/replay/judge.h"
#include "cmd/replay/pass.h"
#include "output/json.h"
#include "output/words.h"
#include "replay/run/steps.h"
#include "trace/string_hash.h"

#include <inttypes.h>
#include <sys/param.h>

enum { MOST_GROUPS = 4096 };

struct survey {
    const struct pass *pass;
    struct lineage *lineage;
    struct player *player, *poisoned;
    GHashTable *groups; /* by their cause, last writer and upstream kernels */
    json_t *mismatches;
    bool is_dry;
};

static const char *cause_of(const struct judgement *judgement, const struct step *check)
{
    if (judgement->comparison.wrong)
        return judgement->is_unstable ? "unstable" : check->is_in_place ? "in_place" : "different";
    return judgement->unwritten ? "unwritten" : "unstable";
}

static json_t *describe(const struct survey *self, const struct judgement *judgement,
                        const struct step *check)
{
    const struct origin *origin = &judgement->origin;
    const struct resource *memory = check->reads.memory;
    json_t *group = JSON_ADD(
        comparison_to_json(&judgement->comparison), MEMBER("cause", cause_of(judgement, check)),
        MEMBER("reads", 0U), MEMBER("first_read", check->read_number),
        MEMBER("memory",
               words_intern("%s#%" PRIu64, object_type_words[memory->type], memory->number)),
        MEMBER("elements", check->place.size / judgement->comparison.type->size),
        MEMBER("upstream", lineage_upstream_json(self->lineage, origin)));
    return origin->kernel ? JSON_ADD(group, FIELD(origin, kernel), FIELD(origin, launch),
                                     FIELD(origin, argument), FIELD(origin, name))
                          : group;
}

static void take_read(struct survey *self, const struct step *check)
{
    struct judgement judgement = {lineage_of(self->lineage, check->reads.memory),
                                  .comparison = {.type = elements_bytes()}};
    if (!self->is_dry)
        judgement =
            judge_read(self->pass->request, self->lineage, self->player, self->poisoned, check);
    g_autofree char *upstream =
        g_base64_encode(judgement.origin.upstream, sizeof judgement.origin.upstream);
    g_autofree char *key =
        g_strconcat(cause_of(&judgement, check), upstream, judgement.origin.kernel, NULL);
    json_t *group = g_hash_table_lookup(self->groups, key);
    if (!group && g_hash_table_size(self->groups) < MOST_GROUPS) {
        json_array_append_new(self->mismatches, group = describe(self, &judgement, check));
        g_hash_table_insert(self->groups, g_steal_pointer(&key), group);
    }
    json_t *reads = json_object_get(group, "reads");
    json_integer_set(reads, json_integer_value(reads) + 1);
}

static bool is_for_signatures(const struct resource *resource)
{
    return resource && (resource->type == OBJECT_CONTEXT || resource->type == OBJECT_PROGRAM ||
                        resource->type == OBJECT_KERNEL);
}

void pass_survey(void *context, json_t *result)
{
    const struct pass *pass = context;
    g_autoptr(pool_owner) pool = pool_new();
    g_autoptr(GHashTable) groups = g_hash_table_new_full(string_hash, g_str_equal, g_free, NULL);
    struct player_options options = {pass->request->device, .wants_argument_info = true};
    struct survey self = {
        pass,   lineage_new(pool),         POOL_KEEP(pool, player_new(&options), player_free), NULL,
        groups, .mismatches = json_array()};
    options.fill = JUDGE_POISON;
    if (pass->poisons)
        self.poisoned = POOL_KEEP(pool, player_new(&options), player_free);
    json_object_set_new(result, "mismatches", self.mismatches);
    struct steps *steps = POOL_KEEP(
        pool, steps_of_run(pass->trace, pass->process, &pass->request->changes), steps_free);
    uint64_t read = 0;
    for (const struct step *step; read < pass->tally->last_wrong && (step = steps_next(steps));) {
        if (!self.is_dry || is_for_signatures(step->made) || is_for_signatures(step->ended))
            player_run(self.player, step);
        if (self.poisoned)
            player_run(self.poisoned, step);
        lineage_update(self.lineage, self.player, step);
        read = MAX(read, step->read_number);
        if (step->kind == STEP_CHECK && read < PASS_MOST_READS &&
            isset(pass->tally->is_wrong, read))
            take_read(&self, step);
        self.is_dry = pass->is_brief && read >= pass->tally->first_wrong;
    }
}

#include "cmd/replay/lineage.h"
#include "cmd/replay/members.h"
#include "cmd/replay/pass.h"
#include "output/json.h"
#include "replay/memory.h"
#include "replay/run/steps.h"

/* Of each kernel's launches, the first are all compared, and then a sample. One with large
 * arguments stands for several, so that the copying stays in proportion. */
enum { ALL_COMPARED = 256, SAMPLE_PERIOD = 17, LAUNCH_BYTES = 2 << 20, BRIEF_LAUNCHES = 256 };

struct twins {
    struct player *first, *second;
    GHashTable *found; /* the names of kernels */
    json_t *list;
};

/* With `copies`, gives the second what the first has. Otherwise tells whether it has that. */
static bool is_same(struct twins *self, const struct resource *memory, bool copies)
{
    size_t piece =
        memory->type == OBJECT_IMAGE ? memory->size : MIN(memory->size, CONTENT_PIECE_BYTES);
    g_autofree char *first = g_malloc(piece), *second = copies ? NULL : g_malloc(piece);
    for (size_t at = 0, size; at < memory->size; at += size) {
        size = MIN(memory->size - at, piece);
        player_read(self->first, memory, (int64_t)at, size, first);
        if (copies) {
            player_write(self->second, memory, (int64_t)at, size, first);
            continue;
        }
        player_read(self->second, memory, (int64_t)at, size, second);
        if (memcmp(first, second, size) != 0)
            return false;
    }
    return true;
}

/* Addresses differ between the two, and the contents of a pipe cannot be made the same. */
static bool is_compared(const struct twins *self, const struct launch *launch)
{
    uint64_t weight = 1;
    for (size_t i = 0; i < launch->argument_count; i++) {
        const struct resource *resource = launch->arguments[i]->resource;
        if (resource && resource->type == OBJECT_PIPE)
            return false;
        weight += resource ? MIN(resource->size / LAUNCH_BYTES, G_MAXUINT32) : 0;
    }
    return !launch->may_follow_pointers && !g_hash_table_contains(self->found, launch->name) &&
           (launch->number - 1 < ALL_COMPARED / weight ||
            (launch->number - 1) % (SAMPLE_PERIOD * weight) == 0);
}

static void compare_launch(struct twins *self, const struct step *step)
{
    const struct launch *launch = step->launch;
    player_finish(self->first);
    player_finish(self->second);
    for (size_t i = 0; i < launch->argument_count; i++)
        if (launch->arguments[i]->kind == LAUNCH_MEMORY)
            is_same(self, launch->arguments[i]->resource, true);
    player_run(self->first, step);
    player_finish(self->first);
    player_run(self->second, step);
    player_finish(self->second);
    for (size_t i = 0; i < launch->argument_count; i++) {
        if (!lineage_may_write(self->first, launch, i) ||
            is_same(self, launch->arguments[i]->resource, false))
            continue;
        g_hash_table_add(self->found, (void *)launch->name);
        json_array_append_new(self->list,
                              JSON_NEW(MEMBER("kernel", launch->name),
                                       MEMBER("launch", launch->number), MEMBER("argument", i)));
        return;
    }
}

json_t *pass_find_culprit(const json_t *nondeterministic, const json_t *mismatch)
{
    EACH_JSON(kernel, nondeterministic)
        EACH_JSON(name, json_object_get(mismatch, "upstream"))
            if (json_equal(name, json_object_get(kernel, "kernel")))
                return kernel;
    return NULL;
}

bool pass_explains_all(const json_t *nondeterministic, const json_t *mismatches)
{
    EACH_JSON(mismatch, mismatches)
        if (!has_cause(mismatch, "unwritten") && !pass_find_culprit(nondeterministic, mismatch))
            return false;
    return true;
}

static bool goes_on(const struct pass *pass, struct steps *steps, uint64_t read)
{
    return read < pass->tally->last_wrong && (!pass->is_brief || read < pass->tally->first_wrong ||
                                              steps_account(steps)->launches < BRIEF_LAUNCHES);
}

/* Two replays, and not two runs of a launch, since a kernel may keep state at program scope. */
void pass_twins(void *context, json_t *result)
{
    const struct pass *pass = context;
    g_autoptr(pool_owner) pool = pool_new();
    struct player_options options = {pass->request->device, .wants_argument_info = true};
    struct twins self = {POOL_KEEP(pool, player_new(&options), player_free),
                         POOL_KEEP(pool, player_new(&options), player_free),
                         pool_table(pool, NULL, NULL), json_array()};
    json_object_set_new(result, "nondeterministic", self.list);
    struct steps *steps = POOL_KEEP(
        pool, steps_of_run(pass->trace, pass->process, &pass->request->changes), steps_free);
    uint64_t read = 0;
    for (const struct step *step; goes_on(pass, steps, read) && (step = steps_next(steps));) {
        read = MAX(read, step->read_number);
        if (step->launch && is_compared(&self, step->launch)) {
            compare_launch(&self, step);
            if (g_hash_table_contains(self.found, step->launch->name) &&
                pass_explains_all(self.list, pass->mismatches))
                break;
        } else {
            player_run(self.first, step);
            player_run(self.second, step);
        }
    }
}

#include "cmd/verify/pass.h"

#include "output/words.h"
#include "replay/isolated.h"
#include "replay/run/steps.h"

#include <inttypes.h>

struct player *pass_player(const struct job *job, const char *device, bool keeps_going)
{
    GHashTable *pictured = steps_of_run_pictured(job->trace, job->process);
    return player_new(&(struct player_options){device, PASS_GUARD_BYTES, .unguarded = pictured,
                                               .leaves_unfilled = true, .wants_argument_info = true,
                                               .is_serial = true, .keeps_going = keeps_going});
}

struct pass pass_open(const struct job *job)
{
    /* What kernels print would come once for each pass. */
    if (!freopen("/dev/null", "w", stdout))
        isolated_fail("cannot open /dev/null");
    *job->where = (struct whereabouts){0};
    return (struct pass){job, steps_of_run(job->trace, job->process, NULL),
                         pass_player(job, job->options->device, false),
                         .regions = g_array_new(FALSE, FALSE, sizeof(struct region))};
}

/* Left to the scheduler, PoCL's threads often take a short launch in turns on one core. */
void pass_spread_threads(void)
{
    g_setenv("POCL_AFFINITY", "1", FALSE);
}

void **pass_slot(GPtrArray *table, const struct resource *resource)
{
    if (table->len <= resource->slot)
        g_ptr_array_set_size(table, (gint)resource->slot + 1);
    return &table->pdata[resource->slot];
}

static void find_type(const struct pass *pass, struct region *region)
{
    const struct signature_argument *declared = signature_at(pass->signature, region->argument);
    const char *assumed = pass->job->options->tolerance.type;
    region->name = declared->name;
    region->is_written = !declared->is_read_only;
    region->type = declared->element;
    if (region->memory->type == OBJECT_IMAGE)
        region->type = elements_of_channel(region->memory->picture.format.image_channel_data_type);
    else if (assumed && region->type->size == 1)
        region->type = elements_of_declaration(assumed);
    if (region->start % region->type->size)
        region->type = elements_bytes();
    region->is_typed = region->type != elements_bytes();
}

/* Each pointer gets what lies up to the next, and the lowest also what lies before it. */
static void divide_allocations(GArray *regions)
{
    EACH_VAL(struct region, one, regions) {
        size_t end = one->memory->size;
        EACH_VAL(const struct region, other, regions) {
            if (other->memory != one->memory || other->start == one->start)
                continue;
            one->is_written |= other->is_written;
            if (other->start < one->start)
                one->offset = one->start;
            else
                end = MIN(end, other->start);
        }
        one->size = end - one->offset;
    }
}

static void describe(struct pass *pass, const struct launch *launch)
{
    pass->signature = player_signature(pass->player, launch);
    pass->job->where->has_launched = true;
    pass->culprit = (struct culprit){launch->name, launch->number, pass->culprit.ordinal + 1};
    g_array_set_size(pass->regions, 0);
    for (size_t i = 0; i < launch->argument_count; i++) {
        const struct launch_argument *argument = launch->arguments[i];
        if (!argument || argument->kind != LAUNCH_MEMORY || argument->resource->type == OBJECT_PIPE)
            continue;
        struct region region = {argument->resource, .argument = i,
                                .start = MIN(argument->offset, argument->resource->size)};
        find_type(pass, &region);
        g_array_append_val(pass->regions, region);
    }
    divide_allocations(pass->regions);
}

const struct step *pass_next(struct pass *pass)
{
    const struct step *step = steps_next(pass->steps);
    if (step && step->launch)
        describe(pass, step->launch);
    return step;
}

static const struct resource *as_storage(const struct resource *resource)
{
    return resource && resource->storage == resource && resource->type != OBJECT_PIPE &&
                   resource->type != OBJECT_OTHER
               ? resource
               : NULL;
}

const struct resource *pass_made(const struct step *step)
{
    return as_storage(step->made);
}

const struct resource *pass_ending(const struct step *step)
{
    return as_storage(step->ended);
}

const struct region *pass_only_output(const struct pass *pass)
{
    const struct region *output = NULL;
    EACH_VAL(const struct region, region, pass->regions) {
        if (region->is_written && output)
            return NULL;
        output = region->is_written ? region : output;
    }
    return output;
}

bool pass_run_alone(const struct pass *pass, struct player *player, const struct step *step)
{
    struct whereabouts *where = pass->job->where;
    player_finish(player);
    where->is_in_launch = true;
    where->is_on_second = player != pass->player;
    bool has_run = player_run(player, step);
    player_finish(player);
    where->is_in_launch = false;
    return has_run;
}

struct claim pass_claim(const char *id, enum finding_severity severity, struct culprit culprit,
                        const struct region *region, int64_t at)
{
    int64_t size = (int64_t)region->type->size;
    int64_t byte = at + (int64_t)region->offset - (int64_t)region->start;
    return (struct claim){id,
                          severity,
                          culprit,
                          region->name,
                          region->argument,
                          .has_element = true,
                          .element = (byte < 0 ? byte - size + 1 : byte) / size,
                          .type = region->type->name};
}

const char *pass_place(const struct claim *claim)
{
    return words_intern("%s %" PRId64 " of %s", claim->type, claim->element,
                        journal_argument(claim->argument, claim->name));
}

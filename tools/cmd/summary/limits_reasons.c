/* Each reason is one sentence: what to try, and the fact behind it. */
#include "cmd/summary/limits_reasons.h"

#include "common/api/opencl.h"
#include "output/units.h"
#include "output/words.h"

enum {
    SHORT_NS = 10000, /* a launch of less is mostly the cost of launching */
    LEAST_SPILL = 64, /* bytes */
    NEAR_PEAK_PERCENT = 70,
    OVER_PEAK_PERCENT = 120, /* reading or writing alone is a little faster than copying */
    FEW_WARPS_ITEMS = 256,
    MOST_OFFERS = 16,
};

static const double SIDE_BY_SIDE = 1.25; /* kernels at once */

struct reason {
    const char *id, *text; /* a reason with no id leaves nothing to try */
};

static const char *name_of(const struct limits_row *row)
{
    return row->kernel->has_namesake ? words_intern("%s @%s", row->name, row->code) : row->name;
}

static const char *occupancy_text(const struct limits_row *row)
{
    return words_intern("%s%s", row->occupancy.is_bound ? "at most " : "",
                        units_share(row->occupancy.warps, row->occupancy.most_warps).text);
}

/* The option names every kernel of that name, and another may not suit the size. */
static const char *option_for(const struct limits_row *row, uint64_t group)
{
    if (!group || row->kernel->has_namesake)
        return "";
    return words_intern(" (try `--work-group %s`, and check the results)",
                        words_shell(words_intern("%s=%u", row->name, (unsigned)group)));
}

static struct reason idle_units(const struct limits_row *row)
{
    uint64_t units = row->device->compute_units, groups = occupancy_groups(row->geometry);
    uint64_t better = occupancy_better_group(row->device, row->use, &row->shape.size);
    const char *fact = words_intern(
        "with %s, %s of %s compute units %s idle",
        groups ? words_count(groups, "work-group") : words_count(row->geometry.items, "work-item"),
        units_count(row->occupancy.idle_units).text, units_count(units).text,
        row->occupancy.idle_units == 1 ? "is" : "are");
    /* A GPU runs a few warps side by side as fast as one, so spreading those gains nothing. */
    bool spreads = row->device->type & CL_DEVICE_TYPE_CPU || row->geometry.group > FEW_WARPS_ITEMS;
    if (spreads && better && better < row->geometry.group &&
        row->geometry.items / better * 2 >= units)
        return (struct reason){"small-launch",
                               words_intern("Give %s smaller work-groups%s: %s.", name_of(row),
                                            option_for(row, better), fact)};
    return (struct reason){"small-launch",
                           words_intern("Give %s more work-items: %s.", name_of(row), fact)};
}

/* The compute units that a small launch leaves are not idle if other kernels take them. */
static struct reason shared_device(const struct limits_row *row)
{
    uint64_t units = row->device->compute_units, used = units - row->occupancy.idle_units;
    const char *fact =
        words_intern("it uses %s of %s compute units, and %.1f kernels run at once on average",
                     units_count(used).text, units_count(units).text, row->at_once);
    if ((double)used * row->at_once * 4 >= (double)units * 3)
        return (struct reason){
            .text = words_intern("%s shares the device with others: %s.", name_of(row), fact)};
    return (struct reason){"small-launch",
                           words_intern("Give %s more work-items: %s.", name_of(row), fact)};
}

/* With two warps for each scheduler, a kernel that only computes can reach full speed. */
static struct reason few_items(const struct limits_row *row)
{
    bool is_sure = row->geometry.items / FEW_WARPS_ITEMS < row->device->compute_units;
    return (struct reason){
        "small-launch",
        words_intern("%s %s more work-items: it has %s, and the device holds %s at once.",
                     is_sure ? "Give" : "If it waits for memory, give", name_of(row),
                     units_count(row->geometry.items).text,
                     units_count(row->occupancy.most_items).text)};
}

static struct reason spills(const struct limits_row *row)
{
    return (struct reason){"spills",
                           words_intern("Keep fewer values alive at once in %s: it runs out of "
                                        "registers, and spills %s to memory.",
                                        name_of(row), units_bytes(row->spill_bytes).text)};
}

static struct reason near_peak(const struct limits_row *row)
{
    return (struct reason){
        .text = words_intern("If %s uses all of its buffers, it runs at %s of the memory's peak, "
                             "and only moving fewer bytes can make it much faster.",
                             name_of(row), units_share(limits_bandwidth(row), row->peak).text)};
}

static struct reason small_groups(const struct limits_row *row)
{
    uint64_t better = occupancy_better_group(row->device, row->use, &row->shape.size);
    bool is_chosen = !row->shape.size.local[0] && !(row->use && row->use->required_work_group);
    if (is_chosen)
        return (struct reason){
            "occupancy",
            words_intern("Give %s a local size, and round its global size up to suit: for a first "
                         "dimension of %s, the driver chooses work-groups of %s.",
                         name_of(row), units_count(row->shape.size.global[0]).text,
                         units_count(row->geometry.group).text)};
    /* Occupancy counts a warp as whole, however few of its lanes work. */
    uint64_t lanes = row->use ? row->use->preferred_multiple : 0;
    const char *fact =
        row->geometry.group < lanes
            ? words_intern("it fills only %s of a warp's %s lanes",
                           units_count(row->geometry.group).text, units_count(lanes).text)
            : words_intern("its occupancy is %s", occupancy_text(row));
    return (struct reason){
        "occupancy", words_intern("Give %s larger work-groups%s: with %s each, %s.", name_of(row),
                                  option_for(row, better > row->geometry.group ? better : 0),
                                  words_count(row->geometry.group, "item"), fact)};
}

static struct reason crowded(const struct limits_row *row)
{
    const char *fit = words_intern("a compute unit holds only %s",
                                   words_count(row->occupancy.groups_per_unit, "work-group"));
    if (row->occupancy.most_warps)
        fit = words_intern("its occupancy is %s", occupancy_text(row));
    bool by_registers = row->occupancy.limiter == LIMITER_REGISTERS;
    return (struct reason){
        "occupancy",
        words_intern(
            "If %s waits for memory, have it use %s: with %s, %s.", name_of(row),
            by_registers ? "fewer registers" : "less local memory",
            by_registers
                ? words_intern("%s a work-item", units_count(row->registers.count).text)
                : words_intern("%s a work-group", units_bytes(row->use->local_memory).text),
            fit)};
}

static bool is_near_peak(const struct limits_row *row)
{
    double percent = row->peak ? 100 * (double)limits_bandwidth(row) / (double)row->peak : 0;
    return percent >= NEAR_PEAK_PERCENT && percent <= OVER_PEAK_PERCENT;
}

/* A kernel needs only enough warps to hide its waits, so a middling occupancy is no reason. */
static struct reason reason_of(const struct limits_row *row)
{
    const struct occupancy *occupancy = &row->occupancy;
    bool is_low = occupancy->warps * 4 <= occupancy->most_warps;
    if (!limits_is_typical(row))
        return (struct reason){NULL, ""};
    if (occupancy->idle_units * 4 > row->device->compute_units)
        return row->at_once >= SIDE_BY_SIDE ? shared_device(row) : idle_units(row);
    if (is_near_peak(row))
        return near_peak(row);
    if (row->spill_bytes >= LEAST_SPILL)
        return spills(row);
    if (occupancy->limiter == LIMITER_LAUNCH && occupancy->most_warps && is_low)
        return few_items(row);
    if (occupancy->limiter == LIMITER_WORK_GROUP && row->geometry.group <= 32)
        return small_groups(row);
    if ((occupancy->limiter == LIMITER_REGISTERS || occupancy->limiter == LIMITER_LOCAL_MEMORY) &&
        is_low)
        return crowded(row);
    return (struct reason){NULL, ""};
}

const char *limits_reason(const struct limits_row *row)
{
    return reason_of(row).text;
}

/* A reason is worth a little more than the bare advice to look at the kernel. */
void limits_offer(const struct limits *limits, struct next_step *best)
{
    EACH_FIRST(const struct limits_row, row, limits->rows, MOST_OFFERS) {
        struct reason reason = reason_of(row);
        if (reason.id && row->shape.mean_ns >= SHORT_NS)
            next_step_offer(best, reason.id, next_step_guess(row->shape.total_ns) / 3 * 4, "%s",
                            reason.text);
    }
}

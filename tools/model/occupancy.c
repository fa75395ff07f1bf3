#include "model/occupancy.h"

#include "common/api/opencl.h"
#include "common/api/vendors.h"

#include <sys/param.h>

#define MOST_ITEMS (UINT64_C(1) << 48)
enum { MOST_UNITS = 1 << 16, MOST_GROUP = 1 << 16, MOST_LOCAL_MEMORY = 1 << 30, KIB = 1024 };
enum { INTEL_FEWEST_LANES = 8, AMD_LANES = 64, AMD_ENOUGH_WAVES = 4 };
enum { GOOD_GROUP = 256, WARP = 32, NVIDIA_USUAL_GROUP = 256, NVIDIA_MOST_GROUP = 1024 };

/* A multiprocessor's registers lie in four files, and a warp takes them from one, 256 at a time. */
enum { REGISTER_FILES = 4, FILE_REGISTERS = 16384, REGISTER_STEP = 256 };

/* What one multiprocessor holds. The driver tells only the compute capability. */
static const struct architecture {
    unsigned major, minor, warps, groups, local_kib;
} architectures[] = {
    {5, 0, 64, 32, 64},  {5, 2, 64, 32, 96},  {6, 1, 64, 32, 96},   {7, 0, 64, 32, 96},
    {7, 5, 32, 16, 64},  {8, 0, 64, 32, 164}, {8, 6, 48, 16, 100},  {8, 7, 48, 16, 164},
    {8, 9, 48, 24, 100}, {9, 0, 64, 32, 228}, {10, 0, 64, 32, 228}, {12, 0, 48, 24, 100},
};

static const struct architecture *architecture_of(const struct device *device)
{
    for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++)
        if (architectures[i].major == device->capability_major &&
            architectures[i].minor == device->capability_minor)
            return &architectures[i];
    return NULL;
}

static uint64_t largest_divisor(uint64_t number, uint64_t most)
{
    uint64_t divisor = MIN(number, most);
    while (number % divisor)
        divisor--;
    return divisor;
}

/* Given no size, NVIDIA's driver takes the largest divisor of the first dimension up to 256. If
 * that is under 32 it may take a larger one, as far as the registers allow, and then this gives 0.
 */
static uint64_t nvidia_choice(uint64_t width)
{
    static struct choice {
        uint64_t width, group;
    } recent[61];
    struct choice *known = &recent[width % G_N_ELEMENTS(recent)];
    if (known->width != width) {
        uint64_t group = largest_divisor(width, NVIDIA_USUAL_GROUP);
        bool is_sure = group >= WARP || group == largest_divisor(width, NVIDIA_MOST_GROUP);
        *known = (struct choice){width, is_sure ? group : 0};
    }
    return known->group;
}

static uint64_t chosen_group(const struct device *device, const struct kernel_use *use,
                             const struct work_size *size)
{
    if (!use || use->required_work_group)
        return use ? use->required_work_group : 0;
    bool is_nvidia = device->capability_major && use->max_work_group == NVIDIA_USUAL_GROUP;
    return is_nvidia ? nvidia_choice(size->global[0]) : 0;
}

struct geometry occupancy_geometry(const struct device *device, const struct kernel_use *use,
                                   const struct work_size *size)
{
    uint64_t items = size->dimensions > 0, group = 1;
    for (unsigned i = 0; i < size->dimensions; i++)
        if (__builtin_mul_overflow(items, size->global[i], &items) ||
            __builtin_mul_overflow(group, size->local[i], &group))
            return (struct geometry){0};
    if (!items || items > MOST_ITEMS)
        return (struct geometry){0};
    group = group ? group : chosen_group(device, use, size);
    return group > MOST_GROUP ? (struct geometry){0} : (struct geometry){items, group};
}

/* A work-group runs on one compute unit. On Intel's GPUs, though, it spreads over many. */
static uint64_t most_busy_units(const struct device *device, struct geometry geometry)
{
    if (!geometry.group)
        return geometry.items;
    bool spreads = device->vendor_id == VENDORS_INTEL_ID && device->type & CL_DEVICE_TYPE_GPU;
    return occupancy_groups(geometry) * (spreads ? howmany(geometry.group, INTEL_FEWEST_LANES) : 1);
}

static uint64_t round_up(uint64_t number, uint64_t step)
{
    return howmany(number, step) * step;
}

static void lower(struct occupancy *result, uint64_t groups, enum limiter limiter)
{
    if (groups < result->groups_per_unit) {
        result->groups_per_unit = groups;
        result->limiter = limiter;
    }
}

static void fit_groups(struct occupancy *result, const struct architecture *unit, uint64_t warps,
                       struct needs needs)
{
    result->groups_per_unit = MIN(unit->warps / warps, unit->groups);
    if (result->groups_per_unit * warps < unit->warps)
        result->limiter = LIMITER_WORK_GROUP;
    if (needs.registers) {
        uint64_t warps_per_file = FILE_REGISTERS / round_up(needs.registers * WARP, REGISTER_STEP);
        lower(result, warps_per_file * REGISTER_FILES / warps, LIMITER_REGISTERS);
    }
    /* From 8.0 the driver keeps some for itself in each work-group. */
    uint64_t bytes = unit->major >= 8 ? round_up(needs.local_memory + KIB, 128)
                                      : round_up(needs.local_memory, 256);
    if (needs.knows_local_memory && bytes)
        lower(result, (uint64_t)unit->local_kib * KIB / bytes, LIMITER_LOCAL_MEMORY);
}

static void add_warps(struct occupancy *result, const struct architecture *unit, uint64_t units,
                      struct geometry geometry, struct needs needs)
{
    uint64_t warps = howmany(geometry.group, WARP), fitting = units * unit->warps;
    uint64_t launched = warps ? warps * occupancy_groups(geometry) : howmany(geometry.items, WARP);
    if (warps) {
        fit_groups(result, unit, warps, needs);
        fitting = units * result->groups_per_unit * warps;
    }
    /* It has run, so the needs are not this launch's. */
    if (!fitting) {
        *result = (struct occupancy){.idle_units = result->idle_units};
        return;
    }
    result->most_warps = units * unit->warps;
    result->most_items = result->most_warps * WARP;
    result->warps = MIN(launched, fitting);
    result->is_bound = !(warps && needs.registers && needs.knows_local_memory) &&
                       occupancy_groups(geometry) - 1 >= units;
    if (launched < fitting)
        result->limiter = LIMITER_LAUNCH;
    /* Registers often allow no more than half, and would then be the limit. */
    if (result->is_bound && result->warps * 2 > result->most_warps)
        result->limiter = LIMITER_NONE;
}

/* AMD's driver tells nothing of registers, so local memory is named only where it leaves little. */
static void add_amd_limit(struct occupancy *result, const struct device *device,
                          struct geometry geometry, struct needs needs)
{
    uint64_t groups = device->unit_local_memory / needs.local_memory;
    if (groups && groups < MOST_GROUP &&
        groups * howmany(geometry.group, AMD_LANES) / AMD_ENOUGH_WAVES < device->unit_simds) {
        result->groups_per_unit = groups;
        result->limiter = LIMITER_LOCAL_MEMORY;
    }
}

struct occupancy occupancy_of(const struct device *device, struct geometry geometry,
                              struct needs needs)
{
    struct occupancy result = {0};
    uint64_t units = device->compute_units;
    if (!geometry.items || !units || units > MOST_UNITS || needs.registers > FILE_REGISTERS ||
        needs.local_memory > MOST_LOCAL_MEMORY)
        return result;
    result.idle_units = units - MIN(most_busy_units(device, geometry), units);
    const struct architecture *unit = architecture_of(device);
    if (unit)
        add_warps(&result, unit, units, geometry, needs);
    else if (geometry.group && needs.knows_local_memory && needs.local_memory)
        add_amd_limit(&result, device, geometry, needs);
    if (result.idle_units)
        result.limiter = LIMITER_LAUNCH;
    return result;
}

uint64_t occupancy_better_group(const struct device *device, const struct kernel_use *use,
                                const struct work_size *size)
{
    struct geometry now = occupancy_geometry(device, use, size);
    if (!use || !now.items || use->required_work_group || occupancy_uses_local_memory(use))
        return 0;
    uint64_t step = use->preferred_multiple, best = 0;
    for (uint64_t group = step; group && group <= MIN(use->max_work_group, GOOD_GROUP);
         group += step)
        if (size->global[0] % group == 0 &&
            (!best || now.items / group / 2 >= device->compute_units))
            best = group;
    return best == now.group ? 0 : best;
}

const char *occupancy_limiter_word(enum limiter limiter)
{
    static const char *const words[] = {NULL, "launch-size", "registers", "local-memory",
                                        "work-group-size"};
    return words[limiter];
}

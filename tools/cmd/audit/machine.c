#include "cmd/audit/machine.h"

#include "cmd/audit/hardware.h"
#include "common/api/opencl.h"
#include "trace/string_hash.h"

#include <inttypes.h>

/* Far above any real machine. They keep a crafted trace from costing quadratic time. */
enum { MOST_PLATFORMS = 128, MOST_DEVICES = 512 };

static void free_platform(void *platform)
{
    g_ptr_array_unref(((struct machine_platform *)platform)->devices);
    g_free(platform);
}

struct machine *machine_new(const char *host)
{
    struct machine *machine = g_new(struct machine, 1);
    *machine = (struct machine){
        .host = host,
        .programs = g_ptr_array_new(),
        .inventories = g_ptr_array_new(),
        .platforms = g_ptr_array_new_with_free_func(free_platform),
        .devices = g_ptr_array_new_with_free_func(g_free),
        .by_facts = g_hash_table_new(NULL, NULL),
    };
    return machine;
}

void machine_free(struct machine *machine)
{
    g_ptr_array_unref(machine->programs);
    g_ptr_array_unref(machine->inventories);
    g_ptr_array_unref(machine->platforms);
    g_ptr_array_unref(machine->devices);
    g_hash_table_unref(machine->by_facts);
    g_free(machine);
}

static enum machine_source source_of(const struct machine *machine, const struct usage *usage)
{
    if (!usage->is_inventory)
        return SOURCE_PROGRAM;
    return machine->inventory_is_fresh ? SOURCE_NOW : SOURCE_INVENTORY;
}

static gboolean platform_has_index(const void *platform, const void *index)
{
    return ((const struct machine_platform *)platform)->index == *(const uint64_t *)index;
}

static gboolean device_has_index(const void *device, const void *index)
{
    return ((const struct machine_device *)device)->index == *(const uint64_t *)index;
}

/* Processes that were shown different lists may each have a different thing at one index. */
static uint64_t free_index(GPtrArray *taken, GEqualFunc has_index, uint64_t index)
{
    while (g_ptr_array_find_with_equal_func(taken, &index, has_index, NULL))
        index++;
    return index;
}

/* An index is no identity: loaders order platforms differently. Two entries of one process's list
 * are never taken for the same, however alike they are. */
static struct machine_platform *find_platform(struct machine *machine, const struct usage *usage,
                                              const struct platform *facts)
{
    for (guint i = 0; i < machine->platforms->len; i++) {
        struct machine_platform *known = machine->platforms->pdata[i];
        if ((known->last_seen_by != usage || known->facts->loader != facts->loader) &&
            known->facts->name == facts->name && known->facts->version == facts->version)
            return known;
    }
    if (machine->platforms->len == MOST_PLATFORMS)
        return NULL;
    struct machine_platform platform = {
        .facts = facts,
        .index = free_index(machine->platforms, platform_has_index, facts->index),
        .source = source_of(machine, usage),
        .icd_file = "",
        .devices = g_ptr_array_new(),
    };
    g_ptr_array_add(machine->platforms, g_memdup2(&platform, sizeof platform));
    return machine->platforms->pdata[machine->platforms->len - 1];
}

static void add_platform(struct machine *machine, const struct usage *usage,
                         const struct platform *facts)
{
    struct machine_platform *platform = find_platform(machine, usage, facts);
    if (!platform)
        return;
    platform->last_seen_by = usage;
    g_hash_table_insert(machine->by_facts, (void *)facts, platform);
    for (guint i = 0; !*platform->icd_file && i < usage->drivers->len; i++) {
        const struct usage_driver *driver = &g_array_index(usage->drivers, struct usage_driver, i);
        if (driver->loaded && driver->path == facts->library)
            platform->icd_file = driver->source;
    }
    for (guint i = 0; !usage_is_forced(usage) && i < usage->refusals->len; i++) {
        const struct usage_request *request =
            &g_array_index(usage->refusals, struct usage_request, i);
        if (request->platform == facts && (cl_uint)request->type == CL_DEVICE_TYPE_ALL)
            platform->refusal = request;
    }
}

static void add_platforms(struct machine *machine, const GPtrArray *usages)
{
    for (guint i = 0; i < usages->len; i++) {
        const struct usage *usage = usages->pdata[i];
        for (guint j = 0; j < usage->catalog->platforms->len; j++)
            add_platform(machine, usage, usage->catalog->platforms->pdata[j]);
    }
}

/* Variables such as CUDA_VISIBLE_DEVICES give each process its own device 0. */
static bool is_same_device(const struct device *a, const struct device *b)
{
    return a->name == b->name && a->uuid == b->uuid && a->pci == b->pci &&
           (*a->pci || a->index == b->index || hardware_has_uuid(a));
}

static struct machine_device *find_device(struct machine *machine, const struct usage *usage,
                                          const struct device *facts)
{
    struct machine_platform *platform = g_hash_table_lookup(machine->by_facts, facts->platform);
    for (guint i = 0; platform && i < platform->devices->len; i++) {
        struct machine_device *known = platform->devices->pdata[i];
        if ((known->last_seen_by != usage || known->facts->handle == facts->handle) &&
            is_same_device(known->facts, facts))
            return known;
    }
    if (!platform || machine->devices->len == MOST_DEVICES)
        return NULL;
    struct machine_device *device = g_new0(struct machine_device, 1);
    device->facts = facts;
    device->platform = platform;
    device->index = free_index(platform->devices, device_has_index, facts->index);
    device->source = SOURCE_NOW;
    g_autofree char *id = g_strdup_printf("%" PRIu64 ".%" PRIu64, platform->index, device->index);
    device->id = string_intern(id);
    g_ptr_array_add(platform->devices, device);
    g_ptr_array_add(machine->devices, device);
    return device;
}

static void add_device(struct machine *machine, const struct usage *usage,
                       const struct usage_device *use)
{
    struct machine_device *device = find_device(machine, usage, use->device);
    if (!device)
        return;
    g_hash_table_insert(machine->by_facts, (void *)use->device, device);
    device->last_seen_by = usage;
    device->source = MIN(device->source, source_of(machine, usage));
    if (usage->is_inventory)
        return;
    device->given |= use->given != 0;
    device->hidden |= use->hidden;
    device->in_context |= use->in_context;
    device->ran |= use->ran;
    device->through_sub_device |= use->through_sub_device;
    device->launches += use->launches;
}

static void add_devices(struct machine *machine, const GPtrArray *usages)
{
    for (guint i = 0; i < usages->len; i++) {
        const struct usage *usage = usages->pdata[i];
        for (guint j = 0; j < usage->devices->len; j++)
            add_device(machine, usage, usage->devices->pdata[j]);
    }
}

static int compare_indices(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_platforms(const void *a, const void *b)
{
    return compare_indices((*(struct machine_platform *const *)a)->index,
                           (*(struct machine_platform *const *)b)->index);
}

static int compare_devices(const void *first, const void *second)
{
    const struct machine_device *a = *(void *const *)first, *b = *(void *const *)second;
    return a->platform == b->platform ? compare_indices(a->index, b->index)
                                      : compare_platforms(&a->platform, &b->platform);
}

/* Platforms are numbered as the programs' loader listed them. Devices are numbered as the stored
 * inventory did, because a launcher may have shown each program only some. */
void machine_assemble(struct machine *machine)
{
    add_platforms(machine, machine->programs);
    add_platforms(machine, machine->inventories);
    add_devices(machine, machine->inventory_is_fresh ? machine->programs : machine->inventories);
    add_devices(machine, machine->inventory_is_fresh ? machine->inventories : machine->programs);

    g_ptr_array_sort(machine->platforms, compare_platforms);
    g_ptr_array_sort(machine->devices, compare_devices);
    for (guint i = 0; i < machine->platforms->len; i++)
        g_ptr_array_sort(((struct machine_platform *)machine->platforms->pdata[i])->devices,
                         compare_devices);
    hardware_group(machine);
}

struct machine_device *machine_device_of(const struct machine *machine, const struct device *device)
{
    return device ? g_hash_table_lookup(machine->by_facts, device->root) : NULL;
}

bool machine_platform_is_empty(const struct machine_platform *platform)
{
    return platform->refusal && !platform->devices->len;
}

bool machine_device_is_cpu(const struct machine_device *device)
{
    return g_str_equal(selector_type_word(device->facts->type), "cpu");
}

struct selector_device machine_device_for_selector(const struct machine_device *device)
{
    return (struct selector_device){device->facts->type, device->platform->index, device->index,
                                    device->facts->name, device->platform->facts->name};
}

const char *machine_device_phrase(const struct machine_device *device)
{
    g_autofree char *phrase =
        g_strdup_printf("the %s \"%s\" (%s)", machine_type_noun(device->facts->type),
                        device->facts->name, device->id);
    return string_intern(phrase);
}

const char *machine_type_noun(uint64_t type)
{
    const char *word = selector_type_word(type);
    return g_str_equal(word, "cpu")      ? "CPU"
           : g_str_equal(word, "gpu")    ? "GPU"
           : g_str_equal(word, "custom") ? "custom device"
                                         : word;
}

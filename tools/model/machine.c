#include "model/machine.h"

#include "trace/string_hash.h"

#include <inttypes.h>

/* Far above any real machine. They keep a crafted trace from costing quadratic time. */
enum { MOST_PLATFORMS = 128, MOST_DEVICES = 512 };

/* A `platform` or `device` note. */
struct note_key {
    uint64_t process, id, is_device;
};

#define NOTE_KEY(catalog, id, is_device) \
    (&(struct note_key){(uintptr_t)(catalog)->process, id, is_device})

KEY_FUNCTIONS(note_key, sizeof(struct note_key))

struct machine *machines_host(struct machines *machines, const char *host)
{
    struct machine *machine = g_hash_table_lookup(machines->by_host, host);
    if (!machine) {
        machine = POOL_NEW(machines->pool, machine, string_intern(host), pool_list(machines->pool),
                           .devices = pool_list(machines->pool));
        g_ptr_array_add(machines->list, machine);
        g_hash_table_insert(machines->by_host, (void *)machine->host, machine);
    }
    return machine;
}

static enum machine_source source_of(const struct machine *machine, const struct catalog *catalog)
{
    if (!catalog_is_own_process(catalog->process))
        return SOURCE_PROGRAM;
    return machine->inventory_is_fresh ? SOURCE_NOW : SOURCE_INVENTORY;
}

/* A platform or a device that is new points into the catalog that told of it. */
static void keep(struct machines *machines, struct catalog *catalog)
{
    if (!g_hash_table_contains(machines->catalogs, catalog))
        g_hash_table_add(machines->catalogs,
                         POOL_KEEP(machines->pool, catalog_ref(catalog), catalog_unref));
}

/* Processes that were shown different lists may each have a different thing at one index, so this
 * moves `index` on to a free one. Returns its place in `list`, which is in order of index. */
static gint find_room(const GPtrArray *list, size_t index_offset, uint64_t *index)
{
    guint place = 0;
    for (; place < list->len; place++) {
        uint64_t taken = G_STRUCT_MEMBER(uint64_t, list->pdata[place], index_offset);
        if (taken > *index)
            break;
        *index += taken == *index;
    }
    return (gint)place;
}

/* An index is no identity: loaders order platforms differently. Two entries of one loader's list
 * are never taken for the same, however alike they are. */
static struct machine_platform *find_platform(struct machines *machines, struct machine *machine,
                                              struct catalog *catalog, const struct platform *facts,
                                              uint64_t loader)
{
    EACH_PTR(struct machine_platform, known, machine->platforms)
        if ((known->last.process != catalog->process || known->last.key != loader) &&
            known->facts->name == facts->name && known->facts->version == facts->version)
            return known;
    if (machine->platforms->len == MOST_PLATFORMS)
        return NULL;
    struct machine_platform *added =
        POOL_NEW(machines->pool, machine_platform, facts, facts->index, source_of(machine, catalog),
                 pool_list(machines->pool), .icd_file = "");
    gint place =
        find_room(machine->platforms, offsetof(struct machine_platform, index), &added->index);
    g_ptr_array_insert(machine->platforms, place, added);
    keep(machines, catalog);
    return added;
}

static void add_platforms(struct machines *machines, struct catalog *catalog)
{
    struct machine *machine = machines_host(machines, catalog->process->host);
    EACH_PTR(const struct platform, facts, catalog->platforms) {
        const struct note_key *key = NOTE_KEY(catalog, facts->id, false);
        uint64_t loader = facts->loader ? facts->loader->id : 0;
        struct machine_platform *platform = g_hash_table_lookup(machines->by_note, key);
        if (!platform)
            platform = find_platform(machines, machine, catalog, facts, loader);
        if (platform)
            platform->last = (struct machine_match){catalog->process, loader};
        g_hash_table_insert(machines->by_note, g_memdup2(key, sizeof *key), platform);
    }
}

bool machine_device_has_uuid(const struct device *device)
{
    return device->uuid[strspn(device->uuid, "0")] != '\0';
}

/* Variables such as CUDA_VISIBLE_DEVICES give each process its own device 0. */
static bool is_same_device(const struct device *a, const struct device *b)
{
    return a->name == b->name && a->uuid == b->uuid && a->pci == b->pci &&
           (*a->pci || a->index == b->index || machine_device_has_uuid(a));
}

static bool addresses_fit(const struct device *a, const struct device *b)
{
    return *a->pci && *b->pci &&
           (g_str_has_suffix(a->pci, b->pci) || g_str_has_suffix(b->pci, a->pci));
}

/* An address that lacks its domain may fit a card in each of several. */
static bool has_rival(const struct machine_device *device, const struct device *other)
{
    EACH_PTR(const struct machine_device, sibling, device->platform->devices)
        if (sibling != device && addresses_fit(sibling->facts, other))
            return true;
    return false;
}

static bool has_one_address(const struct machine_device *first, const struct machine_device *second)
{
    const struct device *a = first->facts, *b = second->facts;
    bool has_domain = strchr(a->pci, ':') != strrchr(a->pci, ':');
    return (a->pci == b->pci && has_domain) ||
           (addresses_fit(a, b) && !has_rival(first, b) && !has_rival(second, a));
}

bool machine_addresses_differ(const struct device *a, const struct device *b)
{
    return *a->pci && *b->pci && !addresses_fit(a, b);
}

/* Some drivers give all cards of a model one UUID, and the partitions of a card share its address,
 * so each kind of evidence is trusted only where the other does not speak against it. */
enum machine_evidence machine_same_hardware(const struct machine_device *first,
                                            const struct machine_device *second)
{
    const struct device *a = first->facts, *b = second->facts;
    int cpus = machine_device_is_cpu(first) + machine_device_is_cpu(second);
    if (cpus || first->platform == second->platform)
        return cpus == 2 ? EVIDENCE_CPU : EVIDENCE_NONE;
    if (*a->pci && *b->pci)
        return has_one_address(first, second) ? EVIDENCE_PCI : EVIDENCE_NONE;
    return machine_device_has_uuid(a) && a->uuid == b->uuid ? EVIDENCE_UUID : EVIDENCE_NONE;
}

/* Lists the machine's devices in order of id, and groups them by hardware. */
static void list_devices(struct machine *machine)
{
    guint count = 0;
    EACH_PTR(struct machine_platform, platform, machine->platforms) {
        const GPtrArray *devices = platform->devices;
        EACH_PTR(struct machine_device, device, devices) {
            device->hardware = device;
            for (guint k = 0; k < count && device->hardware == device; k++)
                if (machine_same_hardware(machine->devices->pdata[k], device))
                    device->hardware =
                        ((struct machine_device *)machine->devices->pdata[k])->hardware;
            machine->devices->pdata[count++] = device;
        }
    }
}

static struct machine_device *find_device(struct machines *machines, struct machine *machine,
                                          const struct device *facts)
{
    struct machine_platform *platform = machines_platform(machines, facts->platform);
    for (guint i = 0; platform && i < platform->devices->len; i++) {
        struct machine_device *known = platform->devices->pdata[i];
        if ((known->last.process != facts->catalog->process || known->last.key == facts->handle) &&
            is_same_device(known->facts, facts))
            return known;
    }
    if (!platform || machine->devices->len == MOST_DEVICES)
        return NULL;
    struct machine_device *added = POOL_NEW(machines->pool, machine_device, facts, machine,
                                            platform, facts->index, .source = SOURCE_NOW);
    gint place =
        find_room(platform->devices, offsetof(struct machine_device, index), &added->index);
    g_autofree char *id = g_strdup_printf("%" PRIu64 ".%" PRIu64, platform->index, added->index);
    g_autofree char *with_host = g_strconcat(machine->host, ":", id, NULL);
    added->id = string_intern(id);
    added->label = machines->list->len > 1 ? string_intern(with_host) : added->id;
    g_ptr_array_insert(platform->devices, place, added);
    g_ptr_array_add(machine->devices, added);
    keep(machines, facts->catalog);
    return added;
}

static void add_devices(struct machines *machines, struct catalog *catalog)
{
    struct machine *machine = machines_host(machines, catalog->process->host);
    guint known = machine->devices->len;
    EACH_PTR(const struct device, facts, catalog->devices) {
        const struct note_key *key = NOTE_KEY(catalog, facts->id, true);
        if (facts->parent)
            continue;
        struct machine_device *device = g_hash_table_lookup(machines->by_note, key);
        if (!device)
            device = find_device(machines, machine, facts);
        if (device) {
            device->last = (struct machine_match){catalog->process, facts->handle};
            device->source = MIN(device->source, source_of(machine, catalog));
        }
        g_hash_table_insert(machines->by_note, g_memdup2(key, sizeof *key), device);
    }
    if (machine->devices->len > known)
        list_devices(machine);
}

struct machine_platform *machines_platform(struct machines *machines,
                                           const struct platform *platform)
{
    if (!platform)
        return NULL;
    const struct note_key *key = NOTE_KEY(platform->catalog, platform->id, false);
    if (!g_hash_table_contains(machines->by_note, key))
        add_platforms(machines, platform->catalog);
    return g_hash_table_lookup(machines->by_note, key);
}

struct machine_device *machines_device(struct machines *machines, const struct device *device)
{
    if (!device)
        return NULL;
    const struct note_key *key = NOTE_KEY(device->catalog, device->root->id, true);
    void *known;
    if (g_hash_table_lookup_extended(machines->by_note, key, NULL, &known))
        return known;
    add_devices(machines, device->catalog);
    return g_hash_table_lookup(machines->by_note, key);
}

static void add_each(struct machines *machines, const GPtrArray *catalogs, bool inventories,
                     void (*add)(struct machines *machines, struct catalog *catalog))
{
    EACH_PTR(struct catalog, each, catalogs)
        if (catalog_is_own_process(each->process) == inventories)
            add(machines, each);
}

/* Platforms are numbered as the programs' loader listed them. Devices are numbered as the stored
 * inventory did, because a launcher may have shown each program only some. */
struct machines *machines_new(const struct ocltrace *trace)
{
    struct pool *pool = pool_new();
    GHashTable *by_note = g_hash_table_new_full(hash_note_key, same_note_key, g_free, NULL);
    struct machines *machines =
        POOL_NEW(pool, machines, pool_list(pool), pool_table(pool, string_hash, g_str_equal),
                 POOL_KEEP(pool, by_note, g_hash_table_unref), pool_table(pool, NULL, NULL), pool);
    g_autoptr(GPtrArray) catalogs = g_ptr_array_new_with_free_func((GDestroyNotify)catalog_unref);
    for (size_t i = 0; trace && i < ocltrace_process_count(trace); i++) {
        machines_host(machines, ocltrace_process(trace, i)->host);
        g_ptr_array_add(catalogs, catalog_of_devices(ocltrace_process(trace, i)));
    }
    add_each(machines, catalogs, false, add_platforms);
    add_each(machines, catalogs, true, add_platforms);
    add_each(machines, catalogs, true, add_devices);
    add_each(machines, catalogs, false, add_devices);
    return machines;
}

void machines_free(struct machines *machines)
{
    pool_free(machines->pool);
}

bool machine_device_is_cpu(const struct machine_device *device)
{
    return g_str_equal(selector_type_word(device->facts->type), "cpu");
}

struct selector_device machine_device_for_selector(const struct machine_device *device)
{
    return (struct selector_device){device->facts->type, device->platform->index, device->index,
                                    device->facts->title, device->platform->facts->name};
}

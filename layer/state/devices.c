#include "state/devices.h"

#include "common/drivers/listing.h"
#include "common/settings/selector.h"
#include "os/locks.h"
#include "os/message.h"
#include "record/config.h"
#include "record/facts.h"
#include "record/hook.h"
#include "record/link.h"
#include "record/process.h"
#include "state/description.h"

#include <stdio.h>
#include <stdlib.h>

static uint32_t device_count; /* under LOCK_OBJECTS */
static struct device *_Atomic newest;

static const struct description_field fields[] = {
    {"type", CL_DEVICE_TYPE, sizeof(cl_device_type)},
    {"name", CL_DEVICE_NAME, 0},
    {"vendor", CL_DEVICE_VENDOR, 0},
    {"vendor_id", CL_DEVICE_VENDOR_ID, sizeof(cl_uint)},
    {"version", CL_DEVICE_VERSION, 0},
    {"driver_version", CL_DRIVER_VERSION, 0},
    {"profile", CL_DEVICE_PROFILE, 0},
    {"extensions", CL_DEVICE_EXTENSIONS, 0},
    {"available", CL_DEVICE_AVAILABLE, sizeof(cl_bool)},
    {"compute_units", CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint)},
    {"clock_mhz", CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof(cl_uint)},
    {"global_memory", CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong)},
    {"local_memory", CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong)},
    {"max_allocation", CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong)},
    {"max_work_group", CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t)},
    {"max_image_width", CL_DEVICE_IMAGE2D_MAX_WIDTH, sizeof(size_t)},
    {"max_image_height", CL_DEVICE_IMAGE2D_MAX_HEIGHT, sizeof(size_t)},
    {"base_alignment_bits", CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof(cl_uint)},
    {"timer_resolution", CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof(size_t)},
};

static const struct description_field nvidia_fields[] = {
    {"capability_major", CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof(cl_uint)},
    {"capability_minor", CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, sizeof(cl_uint)},
};

static const struct description_field amd_fields[] = {
    {"unit_local_memory", CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD, sizeof(cl_uint)},
    {"unit_simds", CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD, sizeof(cl_uint)},
};

static cl_version version_of(struct query query)
{
    char *text = query_copy(query, CL_DEVICE_VERSION, NULL), *rest = NULL;
    const char *digits = text ? strpbrk(text, "0123456789") : NULL;
    unsigned long major = digits ? strtoul(digits, &rest, 10) : 1;
    unsigned long minor = rest && *rest == '.' ? strtoul(rest + 1, NULL, 10) : 0;
    free(text);
    return (cl_version)CL_MAKE_VERSION(major, minor, 0);
}

/* ROCm's driver has no other way to give an address, and leaves out the PCI domain. */
static void add_amd_address(struct note *note, struct query query)
{
    enum { TOPOLOGY_PCIE = 1 };
    struct {
        cl_uint type;
        cl_uchar unused[17], bus, device, function;
    } place;
    char address[16];
    if (query_into(query, CL_DEVICE_TOPOLOGY_AMD, sizeof place, &place, NULL) != CL_SUCCESS ||
        place.type != TOPOLOGY_PCIE)
        return;
    snprintf(address, sizeof address, "%02x:%02x.%x", place.bus, place.device, place.function);
    note_text(note, "pci", address);
}

/* AMD's drivers give an instruction set, such as gfx1030, as the name. */
static void add_amd_board(struct note *note, struct query query, struct device *device)
{
    char *board = query_copy(query, CL_DEVICE_BOARD_NAME_AMD, NULL), *title;
    if (board && *board && device->name) {
        note_text(note, "board_name", board);
        if (asprintf(&title, SELECTOR_BOARD_TITLE, board, device->name) >= 0) {
            free(device->name);
            device->name = title;
        }
    }
    free(board);
}

/* Asks only what the device says that it supports: drivers report failed queries to the program. */
static void add_extension_facts(struct note *note, struct query query, struct device *device)
{
    char *extensions = query_copy(query, CL_DEVICE_EXTENSIONS, NULL);
    const char *list = extensions ? extensions : "";
    bool is_amd =
        device->type & CL_DEVICE_TYPE_GPU && strstr(list, "cl_amd_device_attribute_query");
    cl_uchar uuid[CL_UUID_SIZE_KHR];
    cl_device_pci_bus_info_khr bus;
    if ((strstr(list, "cl_khr_device_uuid") || device->version >= CL_MAKE_VERSION(3, 1, 0)) &&
        query_into(query, CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL) == CL_SUCCESS)
        note_bytes(note, "uuid", uuid, sizeof uuid);
    if (strstr(list, "cl_khr_pci_bus_info") &&
        query_into(query, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof bus, &bus, NULL) == CL_SUCCESS) {
        char address[48];
        snprintf(address, sizeof address, "%04x:%02x:%02x.%x", bus.pci_domain, bus.pci_bus,
                 bus.pci_device, bus.pci_function);
        note_text(note, "pci", address);
    } else if (is_amd) {
        add_amd_address(note, query);
    }
    if (is_amd) {
        add_amd_board(note, query, device);
        description_add(note, query, amd_fields, COUNT_OF(amd_fields));
    }
    if (strstr(list, "cl_nv_device_attribute_query"))
        description_add(note, query, nvidia_fields, COUNT_OF(nvidia_fields));
    device->tells_spills =
        device->type & CL_DEVICE_TYPE_GPU && strstr(list, "cl_intel_required_subgroup_size");
    free(extensions);
}

static void clear(void *entry)
{
    struct device *device = entry;
    facts_disown(device->notes);
    free(device->name);
}

/* `index` and `parent` may be NULL. A sub-device replaces whatever had its address. */
static struct device *describe(struct loader *loader, cl_device_id handle, const cl_uint *index,
                               const struct device *parent)
{
    struct device *device = objects_new(OBJECT_DEVICE, sizeof *device, clear);
    if (!device)
        return NULL;
    struct query query = ABOUT(loader, clGetDeviceInfo, handle);
    device->type = query_number(query, CL_DEVICE_TYPE, sizeof device->type);
    device->version = version_of(query);
    device->name = query_copy(query, CL_DEVICE_NAME, NULL);
    device->platform_handle = query_handle(query, CL_DEVICE_PLATFORM);
    if (device->platform_handle)
        device->platform = platforms_get(loader, device->platform_handle);

    device->quirks =
        quirks_of(device->platform ? device->platform->name : NULL, device->type, query);

    struct note note = note_new("device");
    note_number(&note, "handle", (uintptr_t)handle);
    note_number(&note, "platform", device->platform ? device->platform->id : 0);
    if (index)
        note_number(&note, "index", *index);
    if (parent)
        note_number(&note, "parent", parent->id);
    description_add(&note, query, fields, COUNT_OF(fields));
    add_extension_facts(&note, query, device);

    lock_take(LOCK_OBJECTS);
    struct device *rival = parent ? NULL : devices_find(handle);
    if (!rival) {
        note_number(&note, "id", device->id = ++device_count);
        facts_add_owned(&note, &device->notes);
        objects_add(&device->object, handle);
    }
    if (!rival && !parent) {
        device->next = newest;
        newest = objects_use(device);
    }
    lock_drop(LOCK_OBJECTS);
    if (!rival)
        return device;
    note_free(&note);
    objects_drop(device);
    return rival;
}

static void describe_siblings(struct loader *loader, cl_platform_id handle)
{
    struct platform *platform = handle ? platforms_get(loader, handle) : NULL;
    if (!platform || platform->devices_listed)
        return;
    struct listing all = listing_of_devices(DRIVER(loader, clGetDeviceIDs), handle);
    for (cl_uint i = 0; i < all.count; i++)
        if (!devices_id(all.handles[i]))
            describe(loader, all.handles[i], &i, NULL);
    free(all.handles);
    platform->devices_listed = all.status == CL_SUCCESS;
}

struct device *devices_get(struct loader *loader, cl_device_id handle)
{
    struct device *device = devices_find(handle);
    if (device || !handle)
        return device;
    struct query query = ABOUT(loader, clGetDeviceInfo, handle);
    describe_siblings(loader, query_handle(query, CL_DEVICE_PLATFORM));
    device = devices_find(handle);
    if (device)
        return device;
    /* A context may give back a sub-device that the program had released. */
    bool has_parents = version_of(query) >= CL_MAKE_VERSION(1, 2, 0);
    cl_device_id parent = has_parents ? query_handle(query, CL_DEVICE_PARENT_DEVICE) : NULL;
    return describe(loader, handle, NULL, devices_get(loader, parent));
}

struct device *devices_find(cl_device_id handle)
{
    return objects_find(OBJECT_DEVICE, handle);
}

uint32_t devices_id(cl_device_id handle)
{
    const struct device *device = devices_find(handle);
    return device ? device->id : 0;
}

static const char *without_padding(const char *name, int *length)
{
    name = name ? name + strspn(name, " ") : "?";
    for (*length = (int)strnlen(name, 200); *length && name[*length - 1] == ' ';)
        --*length;
    return name;
}

void devices_announce(struct device *device)
{
    if (atomic_exchange(&device->announced, true) || config.settings.quiet ||
        !process_is_recording())
        return;
    const char *type = selector_type_word(device->type);
    int name_length, platform_length;
    const char *name = without_padding(device->name, &name_length);
    const char *platform =
        without_padding(device->platform ? device->platform->name : NULL, &platform_length);
    message_say("using %.*s (%s, %.*s); trace: %s", name_length, name, type, platform_length,
                platform, link_trace_path());
}

static bool has_extension(struct loader *loader, const struct device *device, const char *name,
                          cl_version least)
{
    size_t size;
    bool found = false;
    cl_name_version *list = query_copy(ABOUT(loader, clGetDeviceInfo, device->object.handle),
                                       CL_DEVICE_EXTENSIONS_WITH_VERSION, &size);
    for (size_t i = 0; i < size / sizeof *list; i++)
        found |= strncmp(list[i].name, name, sizeof list[i].name) == 0 && list[i].version >= least;
    free(list);
    return found;
}

bool devices_have_extension(struct loader *loader, cl_platform_id platform, const char *name,
                            cl_version least)
{
    for (const struct device *device = newest; device; device = device->next)
        if (device->platform_handle == platform && device->version >= CL_MAKE_VERSION(3, 0, 0) &&
            has_extension(loader, device, name, least))
            return true;
    return false;
}

bool devices_any_runs_ptx(void)
{
    const struct device *device = newest;
    while (device && !device->quirks.runs_ptx)
        device = device->next;
    return device;
}

static void describe_context(struct loader *loader, cl_context context)
{
    size_t size;
    cl_device_id *handles =
        query_copy(ABOUT(loader, clGetContextInfo, context), CL_CONTEXT_DEVICES, &size);
    for (size_t i = 0; i < size / sizeof(void *); i++)
        devices_get(loader, handles[i]);
    free(handles);
}

static void describe_listed(const struct call *call)
{
    struct loader *loader = call_loader(call);
    bool partitioned = api_functions[call->id].action == ACTION_CREATE;
    void **handles;
    size_t count = call_listed(call, &handles);
    const struct device *parent =
        partitioned && count ? devices_get(loader, POINTER(call, clCreateSubDevices, device))
                             : NULL;
    for (size_t i = 0; i < count; i++) {
        if (parent)
            describe(loader, handles[i], NULL, parent);
        else
            devices_get(loader, handles[i]);
    }
}

static bool wants(enum call_id id)
{
    const struct api_function *function = &api_functions[id];
    return function->action == ACTION_LIST ||
           (function->action == ACTION_CREATE &&
            (function->class == CLASS_DEVICE || function->class == CLASS_CONTEXT)) ||
           id == CALL_clGetPlatformInfo;
}

static void around(struct call *call)
{
    struct loader *loader = call_loader(call);
    platforms_note_loader(loader);
    hook_proceed(call);
    if (call->status != CL_SUCCESS && call->status != CL_DEVICE_NOT_FOUND)
        return;
    platforms_note_all(loader);
    /* Having been asked for one type, the driver has started, and can tell of the others. */
    if (call->id == CALL_clGetDeviceIDs)
        describe_siblings(loader, POINTER(call, clGetDeviceIDs, platform));
    if (call->result)
        describe_context(loader, call_as_pointer(call->result));
    else if (call->id != CALL_clGetPlatformIDs)
        describe_listed(call);
}

HOOK(devices, .stage = STAGE_PROGRAM, .is_slow = true, .wants = wants, .around = around);

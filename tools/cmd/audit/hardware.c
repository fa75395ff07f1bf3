#include "cmd/audit/hardware.h"

#include "common/api/opencl.h"
#include "output/text.h"
#include "output/words.h"

bool hardware_has_uuid(const struct device *device)
{
    return device->uuid[strspn(device->uuid, "0")] != '\0';
}

/* Some drivers give all cards of a model one UUID, and the partitions of a card share its address,
 * so each kind of evidence is trusted only where the other does not speak against it. */
static const char *evidence_of_sameness(const struct machine_device *first,
                                        const struct machine_device *second)
{
    const struct device *a = first->facts, *b = second->facts;
    if (machine_device_is_cpu(first) && machine_device_is_cpu(second))
        return "each is of type cpu, which is the host's own processor";
    if (first->platform == second->platform || machine_device_is_cpu(first) ||
        machine_device_is_cpu(second))
        return NULL;
    if (*a->pci && *b->pci)
        return a->pci == b->pci ? words_intern("they have one PCI address, %s", a->pci) : NULL;
    return hardware_has_uuid(a) && a->uuid == b->uuid
               ? words_intern("they have one UUID, %s", a->uuid)
               : NULL;
}

void hardware_group(struct machine *machine)
{
    for (guint i = 0; i < machine->devices->len; i++) {
        struct machine_device *device = machine->devices->pdata[i];
        device->hardware = device;
        for (guint j = 0; j < i && device->hardware == device; j++) {
            const struct machine_device *earlier = machine->devices->pdata[j];
            if (evidence_of_sameness(earlier, device))
                device->hardware = earlier->hardware;
        }
    }
}

bool hardware_ran(const struct machine *machine, const struct machine_device *device)
{
    for (guint i = 0; i < machine->devices->len; i++) {
        const struct machine_device *other = machine->devices->pdata[i];
        if (other->hardware == device->hardware && other->ran)
            return true;
    }
    return false;
}

const char *hardware_address(const struct machine_device *device)
{
    const struct device *facts = device->facts;
    if (machine_device_is_cpu(device))
        return "";
    if (*facts->pci)
        return words_intern("PCI %s", facts->pci);
    return hardware_has_uuid(facts) ? words_intern("UUID %s", facts->uuid) : "";
}

static void find_for(const struct machine *machine, const struct machine_device *first,
                     GPtrArray *findings)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    const char *evidence = NULL;
    for (guint i = 0; i < machine->devices->len; i++) {
        const struct machine_device *device = machine->devices->pdata[i];
        if (device->hardware != first)
            continue;
        words_add(members, words_intern("%s (%s)", device->id, device->platform->facts->name));
        if (!evidence && device != first)
            evidence = evidence_of_sameness(first, device);
    }
    if (evidence)
        findings_add(findings, FINDING_NOTE, "same-hardware", "Devices %s are one %s: %s.",
                     words_join(members), machine_type_noun(first->facts->type), evidence);
}

void hardware_find(const struct machine *machine, GPtrArray *findings)
{
    for (guint i = 0; i < machine->devices->len; i++) {
        const struct machine_device *device = machine->devices->pdata[i];
        if (device->hardware == device)
            find_for(machine, device, findings);
    }
}

/* Two drivers may offer one card, and give nothing to compare. */
static bool may_be_same(const struct machine_device *first, const struct machine_device *second)
{
    const struct device *a = first->facts, *b = second->facts;
    return first->hardware != second->hardware && first->platform != second->platform &&
           machine_type_noun(a->type) == machine_type_noun(b->type) &&
           (a->vendor_id == b->vendor_id || a->name == b->name) && !(*a->pci && *b->pci);
}

static const char *doubt(const struct machine *machine)
{
    for (guint i = 0; i < machine->devices->len; i++) {
        for (guint j = 0; j < i; j++) {
            const struct machine_device *a = machine->devices->pdata[j];
            const struct machine_device *b = machine->devices->pdata[i];
            if (may_be_same(a, b))
                return words_intern(" The drivers of %s and %s do not say whether those are one.",
                                    a->id, b->id);
        }
    }
    return "";
}

char *hardware_count_sentence(const struct machine *machine)
{
    static const uint64_t types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                     CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_CUSTOM};
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    guint total = 0, devices = machine->devices->len;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        const char *noun = machine_type_noun(types[i]);
        guint count = 0;
        for (guint j = 0; j < devices; j++) {
            const struct machine_device *device = machine->devices->pdata[j];
            count += device->hardware == device && machine_type_noun(device->facts->type) == noun;
        }
        if (count)
            words_add(kinds, words_count(count, noun));
        total += count;
    }
    const char *unsure = doubt(machine);
    return g_strdup_printf("%s %s %s%s: %s.%s", words_count(devices, "device"),
                           text_plural(devices, "comes to", "come to"), *unsure ? "at most " : "",
                           words_count(total, "physical processor"), words_join(kinds), unsure);
}

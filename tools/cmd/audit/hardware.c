#include "cmd/audit/hardware.h"

#include "common/api/opencl.h"
#include "output/text.h"
#include "output/words.h"

const char *hardware_noun(uint64_t type)
{
    const char *word = selector_type_word(type);
    return g_str_equal(word, "cpu")      ? "CPU"
           : g_str_equal(word, "gpu")    ? "GPU"
           : g_str_equal(word, "custom") ? "custom device"
                                         : word;
}

const char *hardware_phrase(const struct machine_device *device)
{
    return words_intern("the %s \"%s\" (%s)", hardware_noun(device->facts->type),
                        device->facts->title, device->id);
}

/* Two drivers may offer one card, and give nothing to compare. */
static bool may_be_same(const struct machine_device *first, const struct machine_device *second)
{
    const struct device *a = first->facts, *b = second->facts;
    return first->hardware != second->hardware && first->platform != second->platform &&
           hardware_noun(a->type) == hardware_noun(b->type) &&
           (a->vendor_id == b->vendor_id || a->name == b->name) && !machine_addresses_differ(a, b);
}

bool hardware_is_idle(const struct machine_device *device)
{
    EACH_PTR(const struct machine_device, other, device->machine->devices)
        if (other->ran &&
            (other->hardware == device || (device->facts->vendor_id && may_be_same(device, other))))
            return false;
    return (device->facts->type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR)) &&
           device->facts->available && device->hardware == device;
}

const char *hardware_address(const struct machine_device *device)
{
    const struct device *facts = device->facts;
    if (machine_device_is_cpu(device))
        return "";
    if (*facts->pci)
        return words_intern("PCI %s", facts->pci);
    return machine_device_has_uuid(facts) ? words_intern("UUID %s", facts->uuid) : "";
}

static void find_for(const struct machine *machine, const struct machine_device *first,
                     GPtrArray *findings)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    enum machine_evidence evidence = EVIDENCE_NONE;
    EACH_PTR(const struct machine_device, device, machine->devices) {
        if (device->hardware != first)
            continue;
        words_addf(members, "%s (%s)", device->id, device->platform->facts->name);
        if (!evidence && device != first)
            evidence = machine_same_hardware(first, device);
    }
    if (evidence)
        findings_add(findings, FINDING_NOTE, "same-hardware", "Devices %s are one %s: %s.",
                     words_join(members), hardware_noun(first->facts->type),
                     evidence == EVIDENCE_CPU
                         ? "each is of type cpu, which is the host's own processor"
                     : evidence == EVIDENCE_PCI
                         ? words_intern("they have one PCI address, %s", first->facts->pci)
                         : words_intern("they have one UUID, %s", first->facts->uuid));
}

void hardware_find(const struct machine *machine, GPtrArray *findings)
{
    EACH_PTR(const struct machine_device, device, machine->devices)
        if (device->hardware == device)
            find_for(machine, device, findings);
}

static const char *uncertainty(const struct machine *machine)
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

const char *hardware_count_sentence(const struct machine *machine)
{
    static const uint64_t types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                     CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_CUSTOM};
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    guint total = 0, devices = machine->devices->len;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        const char *noun = hardware_noun(types[i]);
        guint count = 0;
        EACH_PTR(const struct machine_device, device, machine->devices) {
            count += device->hardware == device && hardware_noun(device->facts->type) == noun;
        }
        if (count)
            words_add(kinds, words_count(count, noun));
        total += count;
    }
    const char *unsure = uncertainty(machine);
    return words_intern("%s %s %s%s: %s.%s", words_count(devices, "device"),
                        text_plural(devices, "comes to", "come to"), *unsure ? "at most " : "",
                        words_count(total, "physical processor"), words_join(kinds), unsure);
}

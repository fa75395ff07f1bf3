/* Which device to offer a program, and how to name it in a command. */
#include "cmd/audit/hardware.h"
#include "cmd/audit/judge.h"
#include "common/api/opencl.h"
#include "output/words.h"

enum { LONGEST_SELECTOR = 128 };

static bool selects_only_its_like(const char *selector, const struct machine_device *device)
{
    const struct machine *machine = device->machine;
    if (strlen(selector) > LONGEST_SELECTOR)
        return false;
    struct selector_device wanted = machine_device_for_selector(device);
    EACH_PTR(const struct machine_device, other, machine->devices) {
        struct selector_device described = machine_device_for_selector(other);
        if (selector_matches(selector, &described) &&
            (other->facts->title != device->facts->title || other->platform != device->platform))
            return false;
    }
    return selector_matches(selector, &wanted);
}

/* An id comes last, because it changes with the loader and with each driver installed. */
const char *judge_selector(const struct machine_device *device)
{
    const char *selectors[] = {selector_type_word(device->facts->type), device->facts->title,
                               device->platform->facts->name, device->id};
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(selectors) && !selects_only_its_like(selectors[i], device))
        i++;
    return selectors[i];
}

const struct machine_device *judge_find_device(const struct machine *machine, uint64_t types)
{
    EACH_PTR(const struct machine_device, device, machine->devices)
        if ((device->facts->type & types) && device->facts->available &&
            device->platform->source == SOURCE_PROGRAM)
            return device;
    return NULL;
}

void judge_offer_as_gpu(audit *self, const struct usage *usage, const struct machine_device *device)
{
    if (!usage->reported_type && !judge_find_device(device->machine, CL_DEVICE_TYPE_GPU))
        audit_advise(
            self,
            words_intern("If it takes only a GPU, offer it %s as one", hardware_phrase(device)),
            CHANGES({SETTING_device, judge_selector(device)}, {SETTING_device_as, "gpu"}), usage);
}

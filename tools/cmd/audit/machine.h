/* One host's platforms and devices, put together from all that its processes saw of them. */
#ifndef CMD_AUDIT_MACHINE_H
#define CMD_AUDIT_MACHINE_H

#include "cmd/audit/usage.h"
#include "common/settings/selector.h"

#include <jansson.h>

/* Who first told of a platform or a device, best source first. */
enum machine_source { SOURCE_PROGRAM, SOURCE_INVENTORY, SOURCE_NOW };

struct machine_platform {
    const struct platform *facts;
    uint64_t index;
    enum machine_source source;
    const char *icd_file; /* "" if not known */
    GPtrArray *devices;
    const struct usage_request *refusal; /* of a request for all its devices, or NULL */
    const struct usage *last_seen_by;
};

struct machine_device {
    const struct device *facts;
    struct machine_platform *platform;
    uint64_t index;
    const char *id; /* PLATFORM.DEVICE */
    enum machine_source source;
    struct machine_device *hardware; /* the first device that is the same processor */
    bool given, hidden, in_context, ran, through_sub_device; /* in any of the programs */
    uint64_t launches;
    const struct usage *last_seen_by;
};

struct machine {
    const char *host;
    GPtrArray *programs, *inventories; /* of struct usage *, which it does not own */
    bool inventory_is_fresh;           /* taken now, and not when the trace was made */
    GPtrArray *platforms, *devices;    /* in order of id */
    GHashTable *by_facts;
};

struct machine *machine_new(const char *host);
void machine_free(struct machine *machine);

/* Fills in the platforms and devices, once the programs and inventories are added. */
void machine_assemble(struct machine *machine);

/* What a process's device, or its root, is on this machine; or NULL. */
struct machine_device *machine_device_of(const struct machine *machine,
                                         const struct device *device);

/* Whether the platform was asked for all its devices, and has none. */
bool machine_platform_is_empty(const struct machine_platform *platform);

bool machine_device_is_cpu(const struct machine_device *device);
struct selector_device machine_device_for_selector(const struct machine_device *device);

/* As in: the GPU "NVIDIA H100" (1.0). The text is interned. */
const char *machine_device_phrase(const struct machine_device *device);

/* "CPU", "GPU", "accelerator" or "custom device". */
const char *machine_type_noun(uint64_t type);

#endif

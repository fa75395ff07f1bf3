/* Which device is which. Each process numbers and describes devices in its own way; this puts
 * together each host's platforms and devices from all that its processes saw of them. One GPU seen
 * by two processes is one device, and like GPUs in two slots or two hosts are two. */
#pragma once

#include "common/settings/selector.h"
#include "model/catalog.h"

/* Who first told of a platform or a device, best source first. */
enum machine_source { SOURCE_PROGRAM, SOURCE_INVENTORY, SOURCE_NOW };

/* The last entry of a process's list that was taken for this platform or device. */
struct machine_match {
    const struct ocltrace_process *process;
    uint64_t key; /* a platform's loader, or a device's handle */
};

struct machine_platform {
    const struct platform *facts;
    uint64_t index;
    enum machine_source source;
    GPtrArray *devices;
    struct machine_match last;

    /* These need the calls, and are set only by a survey (cmd/audit/survey.h). */
    const char *icd_file; /* "" if not known */
    int32_t refusal;      /* the error that a request for all its devices got, or 0 */
};

/* A root device. Its sub-devices count as it. */
struct machine_device {
    const struct device *facts; /* as the first process to list it saw it */
    const struct machine *machine;
    struct machine_platform *platform;
    uint64_t index;
    const char *id;    /* PLATFORM.DEVICE, unique on its host */
    const char *label; /* the id, or HOST:id in a trace of several hosts */
    enum machine_source source;
    const struct machine_device *hardware; /* the first device that is the same processor */
    struct machine_match last;

    /* Likewise set only by a survey, over all the programs. */
    bool given, hidden, in_context, ran;
    uint64_t launches;
};

struct machine {
    const char *host;
    GPtrArray *platforms, *devices; /* in order of id */
    bool inventory_is_fresh;        /* taken now, and not when the trace was made */
};

struct machines {
    GPtrArray *list; /* of struct machine, in the order of the trace's processes */
    GHashTable *by_host, *by_note, *catalogs;
    struct pool *pool;
};

/* Reads the notes of every process, and no call. `trace` may be NULL, and must outlive the result.
 * All text is interned. */
struct machines *machines_new(const struct ocltrace *trace);
void machines_free(struct machines *machines);

/* The machine of that name. It is added if it is new. */
struct machine *machines_host(struct machines *machines, const char *host);

/* What a platform, or a device or its root, is. It may come from any catalog of its process; one
 * that is new, as in a live trace, is added, and no id changes. NULL for NULL, and beyond 128
 * platforms or 512 devices on a host. */
struct machine_platform *machines_platform(struct machines *machines,
                                           const struct platform *platform);
struct machine_device *machines_device(struct machines *machines, const struct device *device);

/* Why two devices are one physical processor. Equal names prove nothing. */
enum machine_evidence { EVIDENCE_NONE, EVIDENCE_CPU, EVIDENCE_PCI, EVIDENCE_UUID };
enum machine_evidence machine_same_hardware(const struct machine_device *first,
                                            const struct machine_device *second);

bool machine_addresses_differ(const struct device *a, const struct device *b);
bool machine_device_has_uuid(const struct device *device);
bool machine_device_is_cpu(const struct machine_device *device);
struct selector_device machine_device_for_selector(const struct machine_device *device);

/* Whether the platform was asked for all its devices, and has none. */
static inline bool machine_platform_is_empty(const struct machine_platform *platform)
{
    return platform->refusal && !platform->devices->len;
}

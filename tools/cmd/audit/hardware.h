/* The machines' devices and physical processors, in words. The text is interned. */
#pragma once

#include "model/machine.h"
#include "output/findings.h"

/* "CPU", "GPU", "accelerator" or "custom device". */
const char *hardware_noun(uint64_t type);

/* As in: the GPU "NVIDIA H100" (1.0). */
const char *hardware_phrase(const struct machine_device *device);

/* What tells this processor from others of its kind, such as "PCI 0000:3b:00.0"; or "". */
const char *hardware_address(const struct machine_device *device);

/* Whether it is a GPU or an accelerator that could have had work, and got none by any driver. */
bool hardware_is_idle(const struct machine_device *device);

/* Adds a `same-hardware` finding for each processor that is several devices. */
void hardware_find(const struct machine *machine, GPtrArray *findings);

/* Such as "3 devices come to 2 physical processors: 1 GPU and 1 CPU." */
const char *hardware_count_sentence(const struct machine *machine);

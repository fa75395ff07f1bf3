/* What `ocltrace measure` has found on a device. It is kept in the user's cache, a file for each
 * device and driver, so that it serves every trace of that device. */
#pragma once

#include "model/catalog.h"
#include "model/registers.h"

#include <jansson.h>

bool measurements_exist(void); /* of any device */

/* NULL if the device has not been measured. */
json_t *measurements_load(const struct device *device);

/* Takes a list of {"bytes", "bytes_per_second"}, which replaces the last, and an object of kernels,
 * which are added. Either may be NULL. Returns false after setting the error. */
bool measurements_store(const struct device *device, json_t *copies, json_t *kernels,
                        GError **error);

/* Adds a kernel to such an object. If the code includes files, which may change without it, the
 * entry holds only for the process that the catalog belongs to. */
void measurements_add_kernel(json_t *kernels, const struct catalog *catalog,
                             const struct kernel *kernel, bool includes_files,
                             struct registers registers);

/* These take NULL, and give 0 for what was not measured. */
struct registers measurements_registers(json_t *measured, const struct catalog *catalog,
                                        const struct kernel *kernel);
/* The best rate of a copy of about this much memory or more, since less may fit in a cache. */
uint64_t measurements_peak(json_t *measured, uint64_t bytes);

const char *measurements_path(const struct device *device); /* interned */

/* Why a process came to use a device, as far as its calls show. Nothing here is a guess. */
#pragma once

#include "cmd/audit/usage.h"

/* A new list of interned sentences. */
GPtrArray *reasons_for(const struct usage *usage, const struct usage_device *use);

/* The settings that forced a choice, as options: "--device gpu and --hide 0.1". */
const char *reasons_settings(const struct usage *usage);

/* As in: asked "rusticl" for a GPU, and got CL_DEVICE_NOT_FOUND. Covers the failed requests made
 * before `before_ns` for the first type that was refused; NULL if there is none. */
const char *reasons_refusal(const struct usage *usage, int64_t before_ns, uint64_t *type);

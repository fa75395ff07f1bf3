/* Selectors: how users name devices, in --device, --hide and --expect. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* How a device that has a board's name beside its own is shown and selected. */
#define SELECTOR_BOARD_TITLE "%s (%s)"

/* What a selector can tell of a device. */
struct selector_device {
    uint64_t type; /* CL_DEVICE_TYPE_* bits */
    uint64_t platform_index, device_index;
    const char *name, *platform_name; /* may be NULL */
};

/* A selector is a type ("gpu"), an id ("0.1"), several of those with commas between them, or else
 * part of the device's or its platform's name. Letter case and the width of blanks do not count. */
bool selector_matches(const char *selector, const struct selector_device *device);

/* Whether the program is shown the device under --device and --hide, each of which may be NULL. */
bool selector_offers(const char *only, const char *hide, const struct selector_device *device);

/* "gpu", "accelerator", "cpu" or "custom". Of several bits, the first in that order counts. */
const char *selector_type_word(uint64_t type);

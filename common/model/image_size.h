#pragma once

#include "ocltrace.h"

/* The members of a cl_image_desc, as a call's record lists them. */
enum { DESC_TYPE, DESC_WIDTH, DESC_HEIGHT, DESC_DEPTH, DESC_LAYERS, DESC_MEMORY = 9, DESC_COUNT };

/* The bytes of pixels that a call which creates an image asks for. 0 for an image that is a view
 * of other memory, or whose format is not known. */
uint64_t image_size_of(const struct ocltrace_call *call);

/* In bytes, or 0 for a format that is not known. */
uint64_t image_size_pixel(uint64_t order, uint64_t type);

/* Its size as a region would give it, with layers after the last dimension. Returns its
 * cl_mem_object_type; or 0, with an extent of zeros, if the call does not tell. */
unsigned image_size_extent(const struct ocltrace_call *call, uint64_t extent[3]);

/* The same from the first five members of a cl_image_desc. */
unsigned image_size_described(const uint64_t *desc, uint64_t extent[3]);

/* A captured launch, as its notes describe it. Every index and range in it has been checked. */
#pragma once

#include "model/catalog.h"

struct memory {
    const struct ocltrace_note *note;
    bool is_image;
    bool needs_address; /* an argument points into the middle of it, so it must be SVM */
    size_t size;
    uint64_t before, after; /* blobs; the same one if the kernel may not write */
    size_t extent[3];
};

enum argument_kind { ARGUMENT_VALUE, ARGUMENT_EMPTY, ARGUMENT_SAMPLER, ARGUMENT_MEMORY };

struct argument {
    const struct ocltrace_note *note;
    enum argument_kind kind;
    const void *bytes;
    size_t size;
    size_t memory, offset;
};

/* Where a launch that was taken out of a whole run has its code. The capture itself has what the
 * replay built, with files pasted in and edits made, and so under other keys than `extract` gives.
 */
struct capture_origin {
    const struct ocltrace *trace;
    const struct ocltrace_process *process;
    uint64_t program, build, device;
    uint64_t taker; /* the pid of the replay */
    const char *kernel;
    uint64_t launch;
};

struct capture {
    uint64_t id;
    const struct ocltrace_note *note;
    const struct ocltrace *trace;
    const struct ocltrace_facts *facts;
    const struct catalog *catalog;
    const char *kernel;
    uint64_t launch;
    const struct device *device;
    const char *problem; /* why it cannot be replayed, or NULL */
    unsigned dimensions;
    size_t offset[3], global[3], local[3]; /* `local` is zeros if the driver chose */
    GArray *memories, *arguments;
    const struct capture_origin *origin; /* or NULL */
};

/* The process's struct capture, all in the catalog's pool. */
GPtrArray *capture_gather(const struct ocltrace *trace, const struct ocltrace_facts *facts,
                          const struct catalog *catalog);

static inline const struct memory *capture_memory(const struct capture *capture, size_t index)
{
    return &g_array_index(capture->memories, struct memory, index);
}

static inline const struct argument *capture_argument(const struct capture *capture, size_t index)
{
    return &g_array_index(capture->arguments, struct argument, index);
}

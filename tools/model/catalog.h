/* What a process's notes say, with types and links: platforms, devices, programs, builds, kernels.
 *
 * A catalog outlives the facts that it was read from. Its text is never NULL and is interned, so
 * equal names are equal pointers, across processes too. Links are NULL where a note is missing. */
#pragma once

#include "common/model/object.h"
#include "common/model/padding.h"

#include "model/pool.h"
#include "ocltrace.h"

struct loader {
    uint64_t id;
    const char *path, *way;
};

struct platform {
    uint64_t id, handle;
    struct catalog *catalog;
    uint64_t index; /* in its loader's list */
    const struct loader *loader;
    const char *name, *vendor, *version, *profile, *extensions, *library;
};

struct device {
    uint64_t id, handle;
    struct catalog *catalog;
    uint64_t index; /* among its platform's devices; a sub-device has its root's */
    const struct platform *platform;
    const struct device *parent; /* of a sub-device */
    const struct device *root;   /* never NULL: itself, unless it is a sub-device */
    uint64_t type;               /* CL_DEVICE_TYPE_* bits */
    const char *name;            /* without the blanks that drivers pad it with */
    const char *board_name;      /* which only AMD's drivers give */
    const char *title;           /* for people: both of those */
    const char *vendor, *version, *driver_version, *profile, *extensions;
    const char *uuid; /* in hexadecimal */
    const char *pci;  /* without the domain, if the driver did not give it */
    bool available;
    uint64_t vendor_id, compute_units, global_memory, local_memory, max_work_group,
        timer_resolution;
    uint64_t capability_major, capability_minor; /* NVIDIA's, or 0 */
    uint64_t unit_local_memory, unit_simds;      /* AMD's, of one compute unit; or 0 */
    enum work_clock timed_by;                    /* what its events are */
};

struct program {
    uint64_t id;
    const char *origin; /* source, il, binary, built-in or link */
    uint64_t blob;      /* the first; its note has them all */
    uint64_t key;       /* of its code, the same from one run to the next */
    GPtrArray *inputs;  /* of a link: the first 256 programs, NULL for a missing one */
    const struct build *first_build;
    GPtrArray *later_builds; /* in order, or NULL */
};

enum build_status { BUILD_UNFINISHED, BUILD_SUCCESS, BUILD_ERROR };

struct build_target {
    const struct device *device;
    int32_t status; /* a cl_build_status, once the build is finished */
    uint64_t log;   /* a blob, or 0 */
};

struct build {
    uint64_t id;
    const char *step; /* build, compile or link */
    const struct program *program;
    const char *options;
    bool asynchronous;
    enum build_status status;
    int32_t error;
    uint32_t code;  /* names the code and the options, in any process and any run; never 0 */
    uint64_t count; /* 1, unless the totals have put it in the place of so many like builds */
    int64_t start_ns;
    uint64_t duration_ns;  /* of them all */
    const GArray *targets; /* of struct build_target; like builds may share it */
    const char *kernel;    /* the name of the first of its kernels, or NULL */
    unsigned kernel_count;
};

/* What a kernel needs on one device. */
struct kernel_use {
    const struct device *device;
    uint64_t local_memory, private_memory, max_work_group, preferred_multiple;
    uint64_t required_work_group; /* its items, or 0 */
    uint64_t spill_memory;
    bool tells_spills;
};

struct kernel {
    uint64_t id;
    const char *name;
    const struct build *build; /* the first that gave this code */
    GArray *uses;              /* of struct kernel_use */
    bool has_namesake;         /* its process has other code of this name */
    bool has_resized_local;    /* so `uses` may not hold for every launch */
    const char *copy_problem;  /* why it could not be timed from inside, or NULL */
};

struct unrecorded {
    const char *name, *reason;
    int64_t time_ns; /* when the program was given it */
};

/* Each list holds pointers, in the order of the notes. */
struct catalog {
    const struct ocltrace_process *process;
    GPtrArray *loaders, *platforms, *devices, *programs, *builds, *kernels, *unrecorded;
    /* A bit for each enum object_type that an unrecorded function may have made. A released handle
     * of such a type may be alive again, so nothing can be said of it. */
    uint32_t unseen_types;
    struct catalog_index *index;
    struct pool *pool;
};

/* Shared by count: catalog_unref() undoes catalog_new() and each catalog_ref(). */
struct catalog *catalog_new(const struct ocltrace_facts *facts);
/* Has programs and builds only if they may be needed to tell kernels of one name apart. */
struct catalog *catalog_of_kernels(const struct ocltrace_facts *facts);
struct catalog *catalog_of_devices(const struct ocltrace_process *process); /* with no code */
struct catalog *catalog_ref(struct catalog *catalog);
void catalog_unref(struct catalog *catalog);

/* Adds the notes that have come since, after ocltrace_refresh(). Pointers stay valid. */
void catalog_update(struct catalog *catalog, const struct ocltrace_facts *facts);

/* By id, or NULL. */
const struct platform *catalog_platform(const struct catalog *catalog, uint64_t id);
const struct device *catalog_device(const struct catalog *catalog, uint64_t id);
const struct program *catalog_program(const struct catalog *catalog, uint64_t id);
const struct build *catalog_build(const struct catalog *catalog, uint64_t id);
const struct kernel *catalog_kernel(const struct catalog *catalog, uint64_t id);

bool catalog_repeats_a_name(const struct catalog *catalog); /* among its kernels */

/* The latest build of a program before build `before`, or NULL. The program may be NULL. */
const struct build *catalog_latest_build(const struct program *program, uint64_t before);

const struct kernel_use *catalog_kernel_use(const struct kernel *kernel,
                                            const struct device *device);

const char *catalog_status_word(enum build_status status); /* unfinished, success or error */

/* What tells a kernel from others of its name: its build's `code` in hexadecimal, interned. It is
 * "unknown" for NULL. */
const char *catalog_code_word(const struct build *build);

/* Whether the ocltrace command started the process for its own ends, such as the inventory. */
bool catalog_is_own_process(const struct ocltrace_process *process);

/* The first function that is not recorded and may make or retain objects of the type; or NULL. */
const struct unrecorded *catalog_unseen_maker(const struct catalog *catalog, enum object_type type);

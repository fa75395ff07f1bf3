/* The machine that the script describes. README.md gives the language. */
#pragma once

#include "object.h"

enum { MAX_PLATFORMS = 8, MAX_DEVICES = 16, MAX_EXTENSIONS = 64, MAX_KERNEL_TIMES = 8 };
enum { MAX_ANSWERS = 8 };
enum { WORK_GROUP_LIMIT = 256 };

enum stamps {
    STAMPS_GOOD,
    STAMPS_ZERO,
    STAMPS_REVERSED,
    STAMPS_HUGE,
    STAMPS_UNAVAILABLE,
    STAMPS_DUMMY,
    STAMPS_UNSTARTED
};

/* What both a platform and a device have. */
struct identity {
    const char *name, *vendor, *version, *profile;
    cl_name_version extensions[MAX_EXTENSIONS];
    size_t extension_count;
};

struct device_model {
    struct identity identity;
    cl_device_type type;
    const char *driver_version, *build_error, *build_log, *amd_board;
    int64_t vendor_id, compute_units, clock_mhz, memory;
    cl_uchar uuid[16];
    cl_uint pci[4];
    bool unavailable, no_host_timer, no_profiling, needs_flush, hides_aborts;
    bool ptx, own_addresses, reuses_queues, lax_profiling, late_callbacks, careless_svm;
    bool hidden_parents;
    int64_t event_overhead_ns, copy_work_group, copy_private_memory;
    int64_t kernel_ns, transfer_ns, build_ns, clock_offset_ns, clock_drift_ppm, kernel_error;
    struct {
        const char *kernel;
        int64_t ns;
    } kernel_times[MAX_KERNEL_TIMES];
    size_t kernel_time_count;
    struct {
        int64_t query, number;
    } answers[MAX_ANSWERS];
    size_t answer_count;
    enum stamps stamps;
    int64_t stamps_every;
    atomic_long kernels_enqueued;
};

struct _cl_device_id {
    struct object object; /* a sub-device's parent is a device, and a root's is its platform */
    struct device_model *model;
    cl_uint compute_units;
};

struct _cl_platform_id {
    struct object object;
    struct identity identity;
    const char *suffix;
    cl_device_id devices[MAX_DEVICES];
    cl_uint device_count;
    any_function table[DISPATCH_SLOTS];
};

extern struct script {
    char driver[64]; /* this copy's name */
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count;
    bool reuses_events;
} script;

void script_load(void);

/* Taking the words of the current line. A missing or bad one ends the process. */
bool script_has_word(void);
const char *script_word(void);
int64_t script_number(void);
_Noreturn void script_reject(const char *why);

/* What an `answer` line gives for the query, or NULL. */
const int64_t *script_answer(const struct device_model *model, cl_uint query);

/* Such as 120 for "OpenCL 1.2". */
int identity_version(const struct identity *identity);
const cl_name_version *identity_extension(const struct identity *identity, const char *name);
void identity_add_extension(struct identity *identity, const char *name, cl_version version);
cl_int identity_answer_extensions(const struct identity *identity, struct query query);
cl_int identity_answer_versioned_extensions(const struct identity *identity, struct query query);

/* What one process was offered, what it asked for, and what it used. */
#pragma once

#include "cmd/audit/answers.h"
#include "model/machine.h"
#include "model/walk.h"

/* A request for devices: clGetDeviceIDs, or clCreateContextFromType. */
struct usage_request {
    const struct platform *platform; /* NULL if the program named none */
    uint64_t type;
    uint64_t room; /* in the program's list */
    bool for_context;
    int32_t status;
    int64_t time_ns;
};

struct usage_error {
    const char *function; /* NULL if there was no error */
    int32_t status;
    int64_t time_ns;
};

/* How the launches of a device, or of a whole process, came to an end. */
struct usage_stop {
    int64_t first_launch_ns, last_launch_ns; /* INT64_MAX and INT64_MIN if no call shows one */
    struct usage_error error;                /* the first that no launch followed */
    bool is_grave;  /* it is of a kind that makes programs give up a device */
    bool is_placed; /* it names this device */
};

struct usage_query {
    uint64_t name;
    int64_t time_ns;
};

/* A root device. What was done with its sub-devices counts for it. */
struct usage_device {
    const struct device *device;
    struct machine_device *identity; /* NULL if its platform is not described */
    unsigned given; /* from 1, in the order in which the program was given devices; 0 if never */
    bool hidden;    /* by a setting */
    bool in_context, ran, through_sub_device;
    uint64_t launches;
    struct usage_stop stop;
    int64_t chosen_ns;            /* when the program settled on it, or INT64_MAX */
    struct usage_request request; /* the last to give it before then; the type is 0 if none did */
    struct usage_error error;     /* the first */
    GArray *queries;              /* of struct usage_query: the first of each property */
    struct answers answers;
};

/* A `driver` note. */
struct usage_driver {
    const char *source, *library, *path, *error;
    bool loaded, gave_platform;
};

struct usage {
    const struct ocltrace_process *process;
    struct catalog *catalog;
    const struct machine *machine;
    bool lacks_calls; /* some were skipped, overwritten or lost */
    bool lacks_end;   /* its last launches may be among them */

    GPtrArray *devices;           /* of struct usage_device *, in the catalog's order */
    GHashTable *uses;             /* the same, by device */
    GPtrArray *used;              /* those that ran kernels, and have an identity */
    GArray *drivers;              /* of struct usage_driver */
    GArray *refusals;             /* of struct usage_request: each different one that failed */
    GHashTable *platform_answers; /* of struct answers, by platform */
    const struct usage_device *asked_last; /* of which it read an answer after its last enqueue */
    int64_t asked_last_ns;
    uint64_t platforms_counted; /* the most that a loader told it of */
    unsigned given_count;       /* of devices */
    uint64_t platform_room;     /* the longest list of platforms that it made room for */
    uint64_t unplaced_launches; /* on devices that the trace does not describe */
    int64_t last_unplaced_ns;
    bool found_no_platform, asked_for_devices, made_context, made_queue, ran, ran_unplaced;
    struct usage_error error;   /* the first, other than from a query or a request */
    struct usage_error mistake; /* the first that cannot have been probing */
    struct usage_stop stop;
    uint64_t outcomes[WORK_OUTCOME_COUNT]; /* of its launches */
    int64_t last_ns;                       /* of the last call that was read */
    const char *stuck_in;                  /* the call that it never returned from, or NULL */
    bool is_stuck_in_launch;               /* whose kernel may have started all the same */
    uint64_t loading_ns;      /* of its first call, in which a loader opens the drivers */
    const char *loading_call; /* NULL if the drivers were loaded before the library was */

    /* OCLTRACE_DEVICE, OCLTRACE_HIDE and OCLTRACE_DEVICE_AS, where they applied; else "" and 0. */
    const char *only, *hide;
    uint64_t reported_type;
};

/* Fills in what the notes say. The result lasts no longer than its trace. */
struct usage *usage_new(const struct walk *walk, struct machines *machines);
void usage_free(struct usage *usage);

/* The use of a device's root, or NULL. */
struct usage_device *usage_of_device(const struct usage *usage, const struct device *device);

/* A new list of `struct answer *` about the device and its platform, newest first. */
GPtrArray *usage_last_answers(const struct usage *usage, const struct usage_device *use);

/* Whether it read more of the device than what it would print to name it. */
bool usage_weighed(const struct usage_device *use);

/* Whether it built code only as part of weighing devices, and went on to ask about them. */
bool usage_only_probed(const struct usage *usage);

/* Whether its loader listed a platform more than once. */
bool usage_got_duplicates(const struct usage *usage);

bool usage_is_forced(const struct usage *usage);

/* The registered driver that is this library, as its .icd file names it, or NULL. */
const struct usage_driver *usage_driver_named(const struct usage *usage, const char *library);

/* The ids of the devices that a build was for, each once, in a new list. */
GPtrArray *usage_build_devices(const struct usage *usage, const struct build *build);

/* Whether it launched kernels, and the trace shows that none of them came to a good end. */
bool usage_finished_none(const struct usage *usage);

/* All that can be compared exactly between two runs, as named sets of interned text. */
#pragma once

#include "model/profile.h"

/* X(enumerator, id, title, what a run that lacks it has; NULL if it is then not compared) */
#define TRAIT_TOPICS(X)                                       \
    X(TOPIC_DEVICE, "device", "Device", "none")               \
    X(TOPIC_DRIVER, "driver", "Driver", "none")               \
    X(TOPIC_PLATFORMS, "platform-order", "Platforms", "none") \
    X(TOPIC_LOADER, "loader", "Loader", "none")               \
    X(TOPIC_HOST, "host", "Host", NULL)                       \
    X(TOPIC_COMMAND, "command", "Command", NULL)              \
    X(TOPIC_VARIABLE, "variable", "Environment", "not set")   \
    X(TOPIC_ENDING, "ending", "Ending", NULL)                 \
    X(TOPIC_OPTIONS, "build-options", "Build options", NULL)  \
    X(TOPIC_SOURCE, "source", "Code", NULL)                   \
    X(TOPIC_WORK_SIZE, "work-size", "Work size", NULL)        \
    X(TOPIC_TOTAL, "total", "Total", "0")                     \
    X(TOPIC_BYTES, "bytes", "Bytes", "0")                     \
    X(TOPIC_ERRORS, "errors", "Errors", "0")                  \
    X(TOPIC_CALLS, "calls", "Calls", "0")

#define TRAIT_ENUMERATOR(enumerator, ...) enumerator,
enum topic { TRAIT_TOPICS(TRAIT_ENUMERATOR) TOPIC_COUNT };

struct trait {
    GHashTable *values;
    const struct ocltrace_process *process; /* and `blob`: a kernel's first source, if any */
    uint64_t blob;
};

/* For each topic, struct trait by subject: a kernel, a function, or "". */
struct traits {
    GHashTable *topics[TOPIC_COUNT];
};

void traits_gather(struct traits *traits, const struct profile *profile);
void traits_clear(struct traits *traits);

/* Errors after which a device got no more kernels, and whether they amount to a fallback. */
#pragma once

#include "cmd/audit/usage.h"

void stops_add_launches(struct usage_stop *stop, int64_t first_ns, int64_t last_ns);

/* `use` is NULL if the error names no device. `last_ns` is the time of the last one like it. The
 * second function is for a build or a command that failed after its call had returned. */
void stops_add_call(struct usage *usage, struct usage_device *use, const struct ocltrace_call *call,
                    int64_t last_ns);
void stops_add_error(struct usage *usage, struct usage_device *use, struct usage_error error,
                     int64_t last_ns);

/* An interned clause, which names the device if one is given. */
const char *stops_tell_error(const struct usage_error *error, const struct usage_device *use);

struct fallback {
    const char *story;  /* an interned clause, or NULL if there was no fallback */
    bool is_fault;      /* otherwise a device was only tried, and another did all the work */
    int64_t until_ns;   /* when the work moved, or how long the process went on with none */
    const char *sequel; /* the end of the story, after the error */
};

struct fallback stops_find_fallback(const struct usage *usage);

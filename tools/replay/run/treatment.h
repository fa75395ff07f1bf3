/* What a replay does about each function. Most go by their row in the API table. */
#pragma once

#include "common/api/api.h"
#include "ocltrace.h"

enum treatment_kind {
    TREAT_REFUSE,
    TREAT_SKIP,
    TREAT_RETAIN,
    TREAT_RELEASE,
    TREAT_CONTEXT,
    TREAT_QUEUE,
    TREAT_MEMORY, /* creates it, or a sampler */
    TREAT_FREE,
    TREAT_PROGRAM,
    TREAT_CONSTANT,
    TREAT_KERNEL,
    TREAT_ARGUMENT,
    TREAT_ENQUEUE,
    TREAT_COMMAND_BUFFER,
    TREAT_RECORD,
    TREAT_UNROLL,
    TREAT_USER_EVENT,
    TREAT_SET_EVENT,
    TREAT_CALLBACK,
    TREAT_POLL,
    TREAT_WAIT,
    TREAT_FLUSH,
};

struct treatment {
    enum treatment_kind kind;
    enum call_id id;    /* the function that the steps call: this one, or its plain twin */
    const char *reason; /* for a refusal */
};

struct treatment treatment_of(const struct ocltrace_function *function);

/* What a program last read about devices and platforms, which is all that a trace shows of why it
 * turned one down. */
#pragma once

#include "model/walk.h"

enum { ANSWERS_KEPT = 6 };

struct answer {
    uint32_t query;
    bool of_platform;
    int32_t status;
    unsigned pointer_bytes;
    uint64_t order; /* among the process's answers */
    GBytes *bytes;  /* empty if the query failed */
};

/* The newest answers of one device or platform, oldest first, each query once. */
struct answers {
    struct answer at[ANSWERS_KEPT];
    size_t count;
};

/* Takes a call of clGetDeviceInfo or clGetPlatformInfo. */
void answers_add(struct answers *answers, const struct walk *walk, const struct ocltrace_call *call,
                 uint64_t order);
void answers_clear(struct answers *answers);

/* A new list of the newest `struct answer *` of both, newest first. `platform` may be NULL. */
GPtrArray *answers_newest(const struct answers *device, const struct answers *platform);

/* The text is interned. */
const char *answer_name(const struct answer *answer);
const char *answer_text(const struct answer *answer);  /* of one that is text, whole */
const char *answer_shown(const struct answer *answer); /* for people; a long one is cut */
uint64_t answer_number(const struct answer *answer);
bool answer_has_name(const struct answer *answer, const char *name); /* of a list, in either form */

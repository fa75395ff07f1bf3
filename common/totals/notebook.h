/* The few facts that counting needs: functions, platforms and devices. */
#pragma once

#include "common/containers/table.h"
#include "common/model/bare_handles.h"
#include "common/model/objects.h"
#include "common/model/work.h"

struct notebook {
    struct ocltrace_function *functions[OCLTRACE_MAX_FUNCTIONS];
    unsigned pointer_bytes;
    struct array
        described[2]; /* the addresses of the `platform` notes, and of the `device` notes */
    struct table devices;
    struct bare_handles bare_handles;
};

void notebook_init(struct notebook *notebook);
void notebook_clear(struct notebook *notebook);

/* Takes over any note of the facts. */
void notebook_add(struct notebook *notebook, struct ocltrace_note *note);

struct objects_notes notebook_for_objects(const struct notebook *notebook);

/* Adds what the note of the work's device says. */
void notebook_describe_work(const struct notebook *notebook, struct work *work);

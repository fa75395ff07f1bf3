/* The totals that a trace stores for a process. They stand in for records that it has not kept. */
#pragma once

#include "common/format/call.h"
#include "common/totals/digest.h"
#include "model/catalog.h"

/* Returns NULL if there are none, or they are malformed. */
struct digest *stored_totals_read(const struct ocltrace_process *process);

/* The same, and also NULL if the trace's records tell all that the totals do. */
struct digest *stored_totals_if_needed(const struct ocltrace_facts *facts);

/* Whether the facts lack notes of builds that the totals have counted. */
bool stored_totals_have_more_builds(const struct digest *totals,
                                    const struct ocltrace_facts *facts);

/* As catalog_new(). If builds are missing, all like builds become one, in the facts too. */
struct catalog *stored_totals_catalog(const struct digest *totals, struct ocltrace_facts *facts);

/* Gives the landmarks as events. Set the first three members, and leave the rest as zeros. */
struct landmarks {
    const struct digest *totals;
    const struct ocltrace_facts *facts;
    struct objects *objects;

    const struct landmark *current;
    size_t next;
    struct ocltrace_event event;
    struct ocltrace_thread thread;
    struct ocltrace_note *note;
    struct call_space space;
};

/* As ocltrace_next(). The objects that a call was given are then as they were at its time. */
const struct ocltrace_event *landmarks_next(struct landmarks *landmarks);
void landmarks_clear(struct landmarks *landmarks);

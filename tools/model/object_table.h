/* The inside of `struct objects`, for objects.c and object_calls.c alone. */
#ifndef MODEL_OBJECT_TABLE_H
#define MODEL_OBJECT_TABLE_H

#include "model/compact_store.h"

#include <glib.h>

struct object_entry {
    struct object object; /* first, so that either pointer converts to the other */
    GList link;           /* in the live or the released queue */
    bool is_provisional;  /* seen in use, but not in the making */
};

/* What a function's calls do to objects, worked out at its first call. */
struct object_plan {
    enum object_type result_type;
    enum object_type types[OCLTRACE_MAX_ARGS];
    uint32_t outputs; /* a bit for each parameter that returns objects */
};

struct objects {
    const struct ocltrace_facts *facts;
    struct objects_observer observer;
    GHashTable *by_handle;
    GTree *allocations;          /* the live ones and those just freed, by address */
    GArray *freed;               /* the addresses that the latest call freed */
    GHashTable *described;       /* the `platform` and `device` notes so far, by handle */
    size_t notes_taken[2];       /* of each of those names */
    GQueue live, released;       /* oldest first */
    struct compact_store *store; /* the live ones for which that queue has no room */
    uint64_t counts[OBJECT_TYPE_COUNT];
    int64_t now_ns;
    struct object_plan *plans[OCLTRACE_MAX_FUNCTIONS];
};

/* Whatever had the handle before is gone. */
struct object_entry *object_table_add(struct objects *objects, enum object_type type,
                                      uint64_t handle);

/* Takes a live object's last reference. */
void object_table_retire(struct objects *objects, struct object_entry *entry,
                         const struct ocltrace_call *call);

/* Drops what was kept only for the sake of the previous call. */
void object_table_tidy(struct objects *objects);

#endif

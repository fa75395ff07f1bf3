/* The state of usage_read(), which the files that fill in a usage share. */
#ifndef CMD_AUDIT_USAGE_SCAN_H
#define CMD_AUDIT_USAGE_SCAN_H

#include "cmd/audit/usage.h"
#include "model/walk.h"

struct usage_scan {
    struct usage *usage;
    const struct walk *walk;
    GHashTable *uses;     /* by root device */
    GHashTable *contexts; /* by handle */
    bool past_first_call;
};

/* The use of a device's root, or NULL. */
struct usage_device *usage_scan_device(const struct usage_scan *scan, const struct device *device);

/* Keeps the earlier of the two. */
void usage_scan_error(struct usage_error *first, struct usage_error error);

/* A consumer's `event`, with the scan as its context. */
void usage_scan_event(void *context, const struct walk *walk, const struct ocltrace_event *event);

/* Fills in what the `driver` and `choice` notes say. */
void usage_read_notes(struct usage *usage, const struct ocltrace_facts *facts);

#endif

/* The part of a process's usage that its calls give: what it asked for, ran, and failed to do. */
#pragma once

#include "cmd/audit/usage.h"

struct usage_scan {
    struct usage *usage;
    const struct walk *walk;
    GHashTable *contexts; /* by handle */
    bool past_first_call;
    uint64_t answer_count;
};

void usage_scan_begin(struct usage_scan *scan, struct usage *usage, const struct walk *walk);
void usage_scan_call(struct usage_scan *scan, const struct ocltrace_call *call);
void usage_scan_work(struct usage_scan *scan, const struct work *work);
void usage_scan_outcome(struct usage_scan *scan, const struct work *work);
void usage_scan_end(struct usage_scan *scan);

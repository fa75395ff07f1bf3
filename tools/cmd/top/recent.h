/* Sums over the last few seconds, in bounded memory. */
#pragma once

#include "common/model/coverage.h"

#include <glib.h>

enum { RECENT_NS = 2000000000, RECENT_SLOT_NS = RECENT_NS / 20, RECENT_SLOTS = 32 };

/* Starts as zeros. Times are not negative. */
struct recent {
    uint64_t total;      /* of all time */
    unsigned slot_count; /* up to RECENT_SLOTS; a kernel that ran once has one */
    struct recent_slot {
        int64_t number;
        uint64_t sum;
    } * slots;
};

void recent_clear(struct recent *recent);
void recent_add(struct recent *recent, int64_t time_ns, uint64_t amount);

/* The window that ends at `end_ns`, for something that began at `first_ns`. */
struct span recent_window(int64_t first_ns, int64_t end_ns);
uint64_t recent_sum(const struct recent *recent, struct span window);
uint64_t recent_per_second(const struct recent *recent, struct span window);

/* Spans that may overlap and come in any order. Starts as zeros. */
struct recent_spans {
    GArray *spans;
    struct span extent; /* from when they are all known, to the latest end */
    guint next_trim;
};

void recent_spans_add(struct recent_spans *recent, struct span span);
uint64_t recent_spans_covered(const struct recent_spans *recent, struct span window);
void recent_spans_clear(struct recent_spans *recent);

/* How much time a set of spans covers, when they overlap and come in any order. Each span has a
 * level, and every instant counts once, for the lowest level that covers it.
 *
 * Memory is bounded: only the newest spans are held, and older ones are settled into a few
 * thousand slices of time. A span that arrives after its time was settled is still exact for the
 * slices that it covers whole, and is shared out in proportion in the others. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { COVERAGE_MOST_LEVELS = 9, COVERAGE_GAPS = 3 };

struct span {
    int64_t start_ns, end_ns;
};

struct coverage_result {
    uint64_t level_ns[COVERAGE_MOST_LEVELS];
    struct span extent;              /* from the first span's start to the last one's end */
    struct span gaps[COVERAGE_GAPS]; /* within it, longest first; empty ones follow */
};

struct coverage;

/* What lies before `from_ns` is left out. */
struct coverage *coverage_new(int64_t from_ns);
void coverage_stop_at(struct coverage *coverage, int64_t until_ns); /* and what lies after this */
void coverage_add(struct coverage *coverage, unsigned level, int64_t start_ns, int64_t end_ns);

void coverage_free(struct coverage *coverage);

/* Frees the coverage too. */
struct coverage_result coverage_finish(struct coverage *coverage);

/* Adds what covers a stretch so far to `level_ns`. Where that has been settled, it is exact only
 * from one slice's edge to another's; coverage_sharp_part() narrows a stretch to those, unless that
 * would leave less than half. */
void coverage_within(struct coverage *coverage, struct span span, uint64_t *level_ns);
struct span coverage_sharp_part(const struct coverage *coverage, struct span span);

/* The result so far. */
struct coverage_result coverage_peek(struct coverage *coverage);

static inline bool span_holds(struct span span, int64_t ns)
{
    return ns >= span.start_ns && ns < span.end_ns;
}

/* What two have in common. It may end before it starts. */
static inline struct span span_overlap(struct span a, struct span b)
{
    return (struct span){a.start_ns > b.start_ns ? a.start_ns : b.start_ns,
                         a.end_ns < b.end_ns ? a.end_ns : b.end_ns};
}

static inline uint64_t span_length(struct span span)
{
    return span.end_ns > span.start_ns ? (uint64_t)(span.end_ns - span.start_ns) : 0;
}

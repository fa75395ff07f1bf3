/* Durations in bounded memory. A bucket is at most 1/64 wider than its lower edge, so percentiles
 * come within 1%; values below 128 and the two extremes are exact. */
#pragma once

#include <stdint.h>

/* Starts as zeros. Its buckets run from that of the least to that of the most. */
struct histogram {
    uint64_t weight, least, most;
    unsigned first_bucket, bucket_count;
    /* A program may have many kernels that each run a few times, so the first buckets are listed.
     */
    unsigned listed_count;
    struct histogram_bucket *listed;
    uint64_t **pages; /* in their place: one for each power of two that occurs */
};

void histogram_add(struct histogram *histogram, uint64_t value, uint64_t weight);
void histogram_merge(struct histogram *into, const struct histogram *from);
void histogram_clear(struct histogram *histogram);

/* By nearest rank, for a percentage above 0 and up to 100. 0 for an empty histogram. */
uint64_t histogram_percentile(const struct histogram *histogram, double percent);

uint64_t histogram_weight(const struct histogram *histogram, unsigned index);

/* The smallest value of the bucket with that index; `bucket_count` gives the last's end. */
uint64_t histogram_edge(const struct histogram *histogram, unsigned index);

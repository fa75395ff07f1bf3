#include "common/model/histogram.h"

#include "common/containers/heap.h"

#include <sys/param.h>

enum { FINE_BITS = 6, FINE_COUNT = 1 << FINE_BITS, PAGE_COUNT = 64 - FINE_BITS + 1 };

enum { MOST_LISTED = 16 };

struct histogram_bucket {
    unsigned number;
    uint64_t weight;
};

static unsigned bucket_of(uint64_t value)
{
    unsigned shift = 63 - FINE_BITS - (unsigned)__builtin_clzll(value | FINE_COUNT);
    return shift * FINE_COUNT + (unsigned)(value >> shift);
}

uint64_t histogram_edge(const struct histogram *histogram, unsigned index)
{
    unsigned bucket = histogram->first_bucket + index;
    unsigned shift = MAX(bucket / FINE_COUNT, 1) - 1;
    return (uint64_t)(bucket - shift * FINE_COUNT) << shift;
}

static struct histogram_bucket *find_listed(const struct histogram *histogram, unsigned bucket)
{
    for (unsigned i = 0; i < histogram->listed_count; i++)
        if (histogram->listed[i].number == bucket)
            return &histogram->listed[i];
    return NULL;
}

uint64_t histogram_weight(const struct histogram *histogram, unsigned index)
{
    unsigned bucket = histogram->first_bucket + index;
    if (!histogram->pages) {
        const struct histogram_bucket *listed = find_listed(histogram, bucket);
        return listed ? listed->weight : 0;
    }
    const uint64_t *page = histogram->pages[bucket / FINE_COUNT];
    return page ? page[bucket % FINE_COUNT] : 0;
}

static inline void add_to_page(struct histogram *histogram, unsigned bucket, uint64_t weight)
{
    uint64_t **page = &histogram->pages[bucket / FINE_COUNT];
    if (!*page)
        *page = heap_zeros(FINE_COUNT, sizeof **page);
    (*page)[bucket % FINE_COUNT] += weight;
}

static void add_to_list(struct histogram *histogram, unsigned bucket, uint64_t weight)
{
    struct histogram_bucket *listed = find_listed(histogram, bucket);
    if (listed) {
        listed->weight += weight;
        return;
    }
    unsigned count = ++histogram->listed_count;
    listed = histogram->listed = heap_checked(realloc(histogram->listed, count * sizeof *listed));
    listed[count - 1] = (struct histogram_bucket){bucket, weight};
    if (count <= MOST_LISTED)
        return;
    histogram->pages = heap_zeros(PAGE_COUNT, sizeof *histogram->pages);
    for (unsigned i = 0; i < count; i++)
        add_to_page(histogram, listed[i].number, listed[i].weight);
    free(listed);
    histogram->listed = NULL;
    histogram->listed_count = 0;
}

void histogram_add(struct histogram *histogram, uint64_t value, uint64_t weight)
{
    if (!histogram->bucket_count)
        histogram->least = value;
    if (histogram->pages)
        add_to_page(histogram, bucket_of(value), weight);
    else
        add_to_list(histogram, bucket_of(value), weight);
    histogram->weight += weight;
    if (histogram->bucket_count && value >= histogram->least && value <= histogram->most)
        return;
    histogram->least = MIN(histogram->least, value);
    histogram->most = MAX(histogram->most, value);
    histogram->first_bucket = bucket_of(histogram->least);
    histogram->bucket_count = bucket_of(histogram->most) - histogram->first_bucket + 1;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
    if (!from->bucket_count)
        return;
    if (from->least == from->most) {
        histogram_add(into, from->least, from->weight);
        return;
    }
    histogram_add(into, from->least, 0);
    histogram_add(into, from->most, 0);
    for (unsigned i = 0; i < (from->pages ? from->bucket_count : from->listed_count); i++) {
        unsigned index = from->pages ? i : from->listed[i].number - from->first_bucket;
        if (histogram_weight(from, index))
            histogram_add(into, MAX(histogram_edge(from, index), from->least),
                          histogram_weight(from, index));
    }
}

void histogram_clear(struct histogram *histogram)
{
    for (size_t i = 0; histogram->pages && i < PAGE_COUNT; i++)
        free(histogram->pages[i]);
    free(histogram->pages);
    free(histogram->listed);
    *histogram = (struct histogram){0};
}

uint64_t histogram_percentile(const struct histogram *histogram, double percent)
{
    double rank = (double)histogram->weight * percent / 100;
    if (rank > (double)histogram->weight - 1)
        return histogram->most;
    if (rank <= 1)
        return histogram->least;
    uint64_t below = 0;
    for (unsigned i = 0; i < histogram->bucket_count; i++) {
        below += histogram_weight(histogram, i);
        if ((double)below >= rank) {
            uint64_t edge = histogram_edge(histogram, i);
            uint64_t middle = edge + (histogram_edge(histogram, i + 1) - edge) / 2;
            return MIN(MAX(middle, histogram->least), histogram->most);
        }
    }
    return histogram->most;
}

#include "common/model/histogram.h"

#include "common/containers/heap.h"

#include <sys/param.h>

enum { FINE_BITS = 6, FINE_COUNT = 1 << FINE_BITS, PAGE_COUNT = 64 - FINE_BITS + 1 };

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

uint64_t histogram_weight(const struct histogram *histogram, unsigned index)
{
    unsigned bucket = histogram->first_bucket + index;
    const uint64_t *page = histogram->pages[bucket / FINE_COUNT];
    return page ? page[bucket % FINE_COUNT] : 0;
}

void histogram_add(struct histogram *histogram, uint64_t value, uint64_t weight)
{
    if (!histogram->pages) {
        histogram->pages = heap_zeros(PAGE_COUNT, sizeof *histogram->pages);
        histogram->least = value;
    }
    unsigned bucket = bucket_of(value);
    uint64_t **page = &histogram->pages[bucket / FINE_COUNT];
    if (!*page)
        *page = heap_zeros(FINE_COUNT, sizeof **page);
    (*page)[bucket % FINE_COUNT] += weight;
    histogram->weight += weight;
    histogram->least = MIN(histogram->least, value);
    histogram->most = MAX(histogram->most, value);
    histogram->first_bucket = bucket_of(histogram->least);
    histogram->bucket_count = bucket_of(histogram->most) - histogram->first_bucket + 1;
}

void histogram_merge(struct histogram *into, const struct histogram *from)
{
    if (!from->pages)
        return;
    histogram_add(into, from->least, 0);
    histogram_add(into, from->most, 0);
    for (unsigned i = 0; i < from->bucket_count; i++)
        if (histogram_weight(from, i))
            histogram_add(into, MAX(histogram_edge(from, i), from->least),
                          histogram_weight(from, i));
}

void histogram_clear(struct histogram *histogram)
{
    for (size_t i = 0; histogram->pages && i < PAGE_COUNT; i++)
        free(histogram->pages[i]);
    free(histogram->pages);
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

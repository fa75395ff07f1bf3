#include "output/timeline/lanes.h"

#include <stdbool.h>

enum { REMEMBERED_SPANS = 512 };

GPtrArray *lanes_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
}

/* The older half becomes one span, gaps and all. */
static void forget_older(GArray *lane)
{
    struct span *spans = (void *)lane->data;
    spans[0].end_ns = spans[REMEMBERED_SPANS / 2].end_ns;
    g_array_remove_range(lane, 1, REMEMBERED_SPANS / 2);
}

/* A span may touch the one before it, but not the one after it: viewers put equal times in the
 * order of the file, and would take the later span to begin inside this one. */
static bool take(GArray *lane, struct span span)
{
    const struct span *spans = (void *)lane->data;
    guint next = 0;
    if (lane->len && spans[lane->len - 1].start_ns <= span.end_ns) { /* as most are */
        if (spans[lane->len - 1].end_ns > span.start_ns)
            return false;
        next = lane->len;
    }
    for (guint high = lane->len; next < high;) {
        guint middle = next + (high - next) / 2;
        if (spans[middle].end_ns > span.start_ns)
            high = middle;
        else
            next = middle + 1;
    }
    if (next < lane->len && spans[next].start_ns <= span.end_ns)
        return false;
    if (next == lane->len)
        g_array_append_val(lane, span);
    else
        g_array_insert_val(lane, next, span);
    if (lane->len > REMEMBERED_SPANS)
        forget_older(lane);
    return true;
}

unsigned lanes_place(GPtrArray *lanes, struct span span)
{
    for (unsigned i = 0; i < LANES_MOST - 1; i++) {
        if (i == lanes->len)
            g_ptr_array_add(lanes, g_array_new(FALSE, FALSE, sizeof span));
        if (take(lanes->pdata[i], span))
            return i;
    }
    return LANES_MOST - 1;
}

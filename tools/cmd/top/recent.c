#include "cmd/top/recent.h"

enum { FEWEST_SPANS = 1024, MOST_SPANS = 1 << 20 };

void recent_clear(struct recent *recent)
{
    g_free(recent->slots);
    *recent = (struct recent){0};
}

static struct recent_slot *slot_for(struct recent *recent, int64_t number)
{
    for (unsigned i = recent->slot_count; i-- > 0;)
        if ((recent->slots[i].number - number) % RECENT_SLOTS == 0)
            return &recent->slots[i];
    recent->slots = g_renew(struct recent_slot, recent->slots, recent->slot_count + 1);
    recent->slots[recent->slot_count] = (struct recent_slot){number, 0};
    return &recent->slots[recent->slot_count++];
}

void recent_add(struct recent *recent, int64_t time_ns, uint64_t amount)
{
    int64_t number = time_ns / RECENT_SLOT_NS;
    struct recent_slot *slot = slot_for(recent, number);
    recent->total += amount;
    if (slot->number < number) {
        slot->number = number;
        slot->sum = 0;
    }
    if (slot->number == number)
        slot->sum += amount;
}

struct span recent_window(int64_t first_ns, int64_t end_ns)
{
    int64_t start_ns = (end_ns - RECENT_NS) / RECENT_SLOT_NS * RECENT_SLOT_NS;
    return (struct span){MAX(first_ns, start_ns), end_ns};
}

uint64_t recent_sum(const struct recent *recent, struct span window)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < recent->slot_count; i++)
        if (recent->slots[i].number >= window.start_ns / RECENT_SLOT_NS)
            sum += recent->slots[i].sum;
    return sum;
}

uint64_t recent_per_second(const struct recent *recent, struct span window)
{
    double length = (double)span_length(window);
    double rate = length > 0 ? (double)recent_sum(recent, window) * 1e9 / length : 0;
    return (uint64_t)MIN(rate + 0.5, (double)INT64_MAX);
}

/* If there are too many even so, the window shrinks. */
static void trim(struct recent_spans *recent)
{
    struct span *spans = (struct span *)recent->spans->data;
    guint count = recent->spans->len, kept = 0;
    int64_t from_ns = recent_window(recent->extent.start_ns, recent->extent.end_ns).start_ns;
    for (guint i = 0; count > MOST_SPANS && i < count - MOST_SPANS / 2; i++)
        from_ns = MAX(from_ns, spans[i].end_ns);
    for (guint i = 0; i < count; i++)
        if (spans[i].end_ns > from_ns)
            spans[kept++] = spans[i];
    g_array_set_size(recent->spans, kept);
    recent->extent.start_ns = from_ns;
    recent->next_trim = 2 * kept;
}

void recent_spans_add(struct recent_spans *recent, struct span span)
{
    if (!recent->spans) {
        recent->spans = g_array_new(FALSE, FALSE, sizeof span);
        recent->extent = span;
    }
    recent->extent.end_ns = MAX(recent->extent.end_ns, span.end_ns);
    g_array_append_val(recent->spans, span);
    if (recent->spans->len > MAX(recent->next_trim, FEWEST_SPANS))
        trim(recent);
}

uint64_t recent_spans_covered(const struct recent_spans *recent, struct span window)
{
    struct coverage *coverage = coverage_new(window.start_ns);
    for (guint i = 0; recent->spans && i < recent->spans->len; i++) {
        struct span span = g_array_index(recent->spans, struct span, i);
        coverage_add(coverage, 0, span.start_ns, MIN(span.end_ns, window.end_ns));
    }
    return coverage_finish(coverage).level_ns[0];
}

void recent_spans_clear(struct recent_spans *recent)
{
    g_clear_pointer(&recent->spans, g_array_unref);
}

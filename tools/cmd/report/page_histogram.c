#include "cmd/report/sections.h"
#include "cmd/summary/summary.h"

enum { MOST_BARS = 40, BAR_WIDTH = 10, HEIGHT = 100, LOWEST_BAR = 2 };

/* A bar is a run of the histogram's buckets, whose widths grow with their values. */
void page_histogram(GString *out, const char *title, const char *device, enum shade shade,
                    const struct tally *tally)
{
    const struct histogram *durations = &tally->durations;
    unsigned step = (durations->bucket_count + MOST_BARS - 1) / MOST_BARS;
    unsigned bar_count = (durations->bucket_count + step - 1) / step;
    uint64_t bars[MOST_BARS] = {0}, tallest = 1;
    for (unsigned i = 0; i < durations->bucket_count; i++) {
        bars[i / step] += histogram_weight(durations, i);
        tallest = MAX(tallest, bars[i / step]);
    }

    g_string_append_printf(out, "<figure class='shade-%d'>", shade);
    MARKUP(out, "<figcaption><b>$ $</b><span class='faint'>median $</span></figcaption>", title,
           device, summary_duration(tally, 50).text);
    g_string_append_printf(out,
                           "<svg viewBox='0 0 %u %d' preserveAspectRatio='none' role='img' "
                           "aria-label='Durations, on a logarithmic scale'>",
                           bar_count * BAR_WIDTH, HEIGHT);
    for (unsigned i = 0; i < bar_count; i++) {
        if (!bars[i])
            continue;
        unsigned height = MAX((unsigned)((double)bars[i] / (double)tallest * HEIGHT), LOWEST_BAR);
        uint64_t from = MAX(histogram_edge(durations, i * step), durations->least);
        uint64_t to = MIN(histogram_edge(durations, (i + 1) * step), durations->most);
        g_string_append_printf(out, "<rect x='%u' y='%u' width='%d' height='%u'>",
                               i * BAR_WIDTH + 1, HEIGHT - height, BAR_WIDTH - 2, height);
        MARKUP(out, "<title>$ to $: $</title></rect>", units_time(from).text, units_time(to).text,
               units_count(bars[i]).text);
    }
    MARKUP(out, "</svg><p class='scale faint'><span>$</span><span>$</span></p></figure>\n",
           units_time(durations->least).text, units_time(durations->most).text);
}

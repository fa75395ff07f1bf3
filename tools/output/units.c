#include "output/units.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

/* `units` ends with NULL. The first has no fractions. */
static struct unit_text scale(uint64_t number, double value, double step, const char *const *units)
{
    struct unit_text result = {"", number};
    const char *const *unit = units;
    for (; value >= 999.5 && unit[1]; unit++)
        value /= step;
    int decimals = unit == units || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, *unit);
    return result;
}

struct unit_text units_time(uint64_t ns)
{
    return scale(ns, (double)ns, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

struct unit_text units_bytes(uint64_t bytes)
{
    return scale(bytes, (double)bytes, 1024,
                 (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

struct unit_text units_bandwidth(uint64_t bytes, uint64_t ns)
{
    if (!ns || !bytes)
        return UNITS_WORD("-");
    return scale(bytes / MAX(ns / 1000, 1), 1e9 * (double)bytes / (double)ns, 1000,
                 (const char *const[]){"B/s", "kB/s", "MB/s", "GB/s", "TB/s", NULL});
}

struct unit_text units_count(uint64_t count)
{
    struct unit_text result = {"", count};
    char text[sizeof result.text], *start = text + sizeof text;
    for (unsigned digits = 0; count || !digits; count /= 10, digits++) {
        if (digits && digits % 3 == 0)
            *--start = ',';
        *--start = (char)('0' + count % 10);
    }
    memcpy(result.text, start, (size_t)(text + sizeof text - start));
    return result;
}

struct unit_text units_share(uint64_t part, uint64_t whole)
{
    if (!whole)
        return UNITS_WORD("-");
    double percent = 100.0 * (double)part / (double)whole;
    if (part && percent < 0.05)
        return (struct unit_text){"<0.1%", part};
    struct unit_text result = {"", part};
    snprintf(result.text, sizeof result.text, "%.*f%%", part && percent < 9.95 ? 1 : 0, percent);
    return result;
}

struct unit_text units_about(struct unit_text exact, bool is_estimate)
{
    struct unit_text marked = {"", exact.number};
    snprintf(marked.text, sizeof marked.text, "%s%.30s", is_estimate ? "~" : "", exact.text);
    return marked;
}

/* Each host's tree of platforms and devices, with what the program did with them and why. */
#include "cmd/report/sections.h"

#include "cmd/audit/hardware.h"
#include "cmd/audit/reasons.h"
#include "cmd/audit/report.h"
#include "output/words.h"

enum { MOST_HOSTS = 8, MOST_DEVICES = 64, MOST_EXPLAINED = 4 };

static void write_property(GString *out, const char *name, const char *value)
{
    if (*value)
        MARKUP(out, "<dt>$<dd>$", name, value);
}

static void write_reasons(GString *out, const GPtrArray *programs,
                          const struct machine_device *device)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    unsigned explained = 0;
    for (guint i = 0; i < programs->len && explained < MOST_EXPLAINED; i++) {
        const struct usage *usage = programs->pdata[i];
        EACH_PTR(const struct usage_device, use, usage->used) {
            if (use->identity != device)
                continue;
            g_autoptr(GPtrArray) reasons = reasons_for(usage, use);
            EACH_PTR(const char, reason, reasons)
                words_add(all, reason);
            explained++;
        }
    }
    if (all->len)
        MARKUP(out, "<dt>Why");
    EACH_PTR(const char, reason, all)
        MARKUP(out, "<dd>$", reason);
}

static const char *describe_busy_time(const struct html_page *page,
                                      const struct machine_device *device)
{
    EACH_PTR(const struct device_row, row, page->profile->devices)
        if (row->busy_ns && row->identity == device)
            return words_intern(
                "%s, %s of the run",
                units_about(units_time(row->busy_ns),
                            padding_matters(profile_busy_error_ns(row), row->busy_ns))
                    .text,
                units_share(row->busy_ns, row->wall_ns).text);
    return "";
}

static void write_device(const struct html_page *page, const struct machine_device *device)
{
    GString *out = page->out;
    const struct device *facts = device->facts;
    MARKUP(out,
           "<details $><summary><span class='faint'>$</span> <b>$</b> <span class='tag'>$</span> "
           "<span class='$'>$</span></summary><dl>",
           device->ran ? "open" : "", device->id, facts->title, selector_type_word(facts->type),
           device->ran ? "tag good" : "faint", report_device_use(device));
    write_reasons(out, survey_programs(page->audit->survey, device->machine), device);
    write_property(out, "Busy", describe_busy_time(page, device));
    write_property(out, "Vendor", facts->vendor);
    write_property(out, "Version", facts->version);
    write_property(out, "Driver", facts->driver_version);
    write_property(out, "Compute units", units_count(facts->compute_units).text);
    write_property(out, "Memory", units_bytes(facts->global_memory).text);
    write_property(out, "Address", hardware_address(device));
    write_property(out, "Same hardware as", device->hardware == device ? "" : device->hardware->id);
    write_property(out, "Extensions", facts->extensions);
    MARKUP(out, "</dl></details>\n");
}

static void write_platform(const struct html_page *page, const struct machine *machine,
                           const struct machine_platform *platform)
{
    MARKUP(page->out,
           "<div class='platform'><h3><span class='faint'>$</span> $$</h3>"
           "<p class='faint'>$ <code>$</code></p>",
           units_count(platform->index).text, platform->facts->name,
           audit_on_host(page->audit, machine), platform->facts->version, platform->facts->library);
    for (guint i = 0; i < MIN(platform->devices->len, MOST_DEVICES); i++)
        write_device(page, platform->devices->pdata[i]);
    markup_rest(page->out, platform->devices->len, MOST_DEVICES, "devices");
    if (!platform->devices->len)
        MARKUP(page->out, "<p>$</p>",
               machine_platform_is_empty(platform) ? "No device." : "Not asked for devices.");
    MARKUP(page->out, "</div>\n");
}

void page_devices(const struct html_page *page)
{
    const GPtrArray *machines = page->audit->machines;
    guint platform_count = 0;
    EACH_FIRST(const struct machine, machine, machines, MOST_HOSTS) {
        for (guint j = 0; j < MIN(machine->platforms->len, MOST_DEVICES); j++, platform_count++)
            write_platform(page, machine, machine->platforms->pdata[j]);
        markup_rest(page->out, machine->platforms->len, MOST_DEVICES, "platforms");
    }
    markup_rest(page->out, machines->len, MOST_HOSTS, "hosts");
    if (!platform_count)
        MARKUP(page->out, "<p>The trace describes no platform.</p>");
}

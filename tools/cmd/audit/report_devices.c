/* A machine's devices, for people. */
#include "cmd/audit/hardware.h"
#include "cmd/audit/report.h"
#include "output/table.h"
#include "output/text.h"
#include "output/units.h"
#include "output/words.h"

const char *report_device_use(const struct machine_device *device)
{
    if (device->ran)
        return device->launches ? words_launches(device->launches) : "ran kernels";
    if (!device->facts->available)
        return "not available";
    if (device->in_context)
        return "context only";
    if (device->given)
        return "listed only";
    if (device->hidden)
        return "hidden";
    if (device->source == SOURCE_NOW)
        return "found now";
    return device->platform->source == SOURCE_PROGRAM ? "not asked for" : "not offered";
}

static const char *platform_use(const struct machine_platform *platform)
{
    if (machine_platform_is_empty(platform))
        return "no device";
    return platform->devices->len ? "" : "not asked for devices";
}

void report_device_table(const struct machine *machine, bool with_use, FILE *out)
{
    g_autoptr(table) rows = TABLE("Id", "Type", "Name", "Use");
    EACH_PTR(const struct machine_platform, platform, machine->platforms) {
        TABLE_ROW(rows, words_intern("%" G_GUINT64_FORMAT, platform->index), "platform",
                  platform->facts->name, with_use ? platform_use(platform) : "");
        EACH_PTR(const struct machine_device, device, platform->devices)
            TABLE_ROW(rows, words_intern("%s%s", device->id, device->ran ? " *" : ""),
                      selector_type_word(device->facts->type),
                      words_intern("  %s", device->facts->title),
                      with_use ? report_device_use(device) : "");
    }
    table_print(rows, out, TEXT_INDENT);
}

static void print_property(FILE *out, int indent, const char *name, const char *value)
{
    if (*value)
        text_item(out, TEXT_FAINT, indent, words_intern("%-15s", name), "%s", value);
}

static void print_device(const struct machine_device *device, bool with_extensions, FILE *out)
{
    const struct device *facts = device->facts;
    int indent = 2 * TEXT_INDENT;
    text_styled(out, TEXT_STRONG, TEXT_INDENT, "Device %s: %s", device->id, facts->title);
    print_property(out, indent, "type",
                   words_intern("%s%s", selector_type_word(facts->type),
                                facts->available ? "" : ", not available"));
    print_property(out, indent, "vendor", facts->vendor);
    print_property(out, indent, "version", facts->version);
    print_property(out, indent, "profile", facts->profile);
    print_property(out, indent, "driver version", facts->driver_version);
    print_property(out, indent, "compute units", units_count(facts->compute_units).text);
    print_property(out, indent, "memory", units_bytes(facts->global_memory).text);
    print_property(out, indent, "address", hardware_address(device));
    print_property(out, indent, "same hardware",
                   device->hardware == device ? "" : words_intern("as %s", device->hardware->id));
    print_property(out, indent, "extensions", with_extensions ? facts->extensions : "");
}

void report_device_tree(const struct machine *machine, bool with_extensions, FILE *out)
{
    EACH_PTR(const struct machine_platform, platform, machine->platforms) {
        const struct platform *facts = platform->facts;
        text_heading(out, "Platform %" G_GUINT64_FORMAT ": %s", platform->index, facts->name);
        print_property(out, TEXT_INDENT, "vendor", facts->vendor);
        print_property(out, TEXT_INDENT, "version", facts->version);
        print_property(out, TEXT_INDENT, "profile", facts->profile);
        print_property(out, TEXT_INDENT, "registered in", platform->icd_file);
        print_property(out, TEXT_INDENT, "library", facts->library);
        print_property(out, TEXT_INDENT, "extensions", with_extensions ? facts->extensions : "");
        if (machine_platform_is_empty(platform))
            text_paragraph(out, TEXT_INDENT, "No device. `ocltrace doctor` looks for the cause.");
        for (guint j = 0; j < platform->devices->len; j++)
            print_device(platform->devices->pdata[j], with_extensions, out);
    }
}

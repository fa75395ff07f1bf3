/* An audit, and a machine, as JSON. */
#include "cmd/audit/reasons.h"
#include "cmd/audit/report.h"
#include "output/json.h"

static const char *const source_words[] = {
    [SOURCE_PROGRAM] = "program", [SOURCE_INVENTORY] = "inventory", [SOURCE_NOW] = "now"};

static void set_flag(json_t *object, const char *key, bool flag)
{
    json_object_set_new(object, key, json_boolean(flag));
}

static json_t *list_in(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

static json_t *add_object(json_t *list)
{
    json_t *object = json_object();
    json_array_append_new(list, object);
    return object;
}

static void set_words(json_t *object, const char *key, const char *text)
{
    json_t *list = list_in(object, key);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++)
        if (**word)
            json_array_append_new(list, output_json_text(*word));
}

static void describe_platform(json_t *item, const struct machine *machine,
                              const struct machine_platform *platform)
{
    output_json_set_number(item, "index", platform->index);
    output_json_set_text(item, "name", platform->facts->name);
    output_json_set_text(item, "host", machine->host);
    output_json_set_text(item, "source", source_words[platform->source]);
    output_json_set_text(item, "vendor", platform->facts->vendor);
    output_json_set_text(item, "version", platform->facts->version);
    output_json_set_text(item, "profile", platform->facts->profile);
    output_json_set_text(item, "icd_file", platform->icd_file);
    output_json_set_text(item, "library", platform->facts->library);
    set_words(item, "extensions", platform->facts->extensions);
}

static void describe_device(json_t *item, const struct machine *machine,
                            const struct machine_device *device)
{
    const struct device *facts = device->facts;
    output_json_set_text(item, "id", device->id);
    output_json_set_text(item, "platform", device->platform->facts->name);
    output_json_set_text(item, "name", facts->name);
    output_json_set_text(item, "type", selector_type_word(facts->type));
    output_json_set_number(item, "launches", device->launches);
    json_t *same = list_in(item, "same_hardware_as");
    for (guint i = 0; i < machine->devices->len; i++) {
        const struct machine_device *other = machine->devices->pdata[i];
        if (other != device && other->hardware == device->hardware)
            json_array_append_new(same, json_string(other->id));
    }
    output_json_set_text(item, "host", machine->host);
    output_json_set_text(item, "source", source_words[device->source]);
    set_flag(item, "seen", device->given || device->in_context);
    set_flag(item, "hidden", device->hidden);
    set_flag(item, "available", facts->available);
    output_json_set_text(item, "vendor", facts->vendor);
    output_json_set_text(item, "version", facts->version);
    output_json_set_text(item, "profile", facts->profile);
    output_json_set_text(item, "driver_version", facts->driver_version);
    output_json_set_number(item, "compute_units", facts->compute_units);
    output_json_set_number(item, "memory_bytes", facts->global_memory);
    output_json_set_text(item, "uuid", *facts->uuid ? facts->uuid : NULL);
    output_json_set_text(item, "pci", *facts->pci ? facts->pci : NULL);
    set_words(item, "extensions", facts->extensions);
}

void report_machine_json(const struct machine *machine, json_t *report)
{
    json_t *platforms = list_in(report, "platforms"), *devices = list_in(report, "devices");
    for (guint i = 0; i < machine->platforms->len; i++)
        describe_platform(add_object(platforms), machine, machine->platforms->pdata[i]);
    for (guint i = 0; i < machine->devices->len; i++)
        describe_device(add_object(devices), machine, machine->devices->pdata[i]);
}

static void describe_uses(json_t *list, const struct usage *usage)
{
    for (guint i = 0; i < usage->used->len; i++) {
        const struct usage_device *use = usage->used->pdata[i];
        json_t *item = add_object(list);
        output_json_set_text(item, "id", use->identity->id);
        output_json_set_number(item, "launches", use->launches);
        set_flag(item, "sub_devices", use->through_sub_device);
        g_autoptr(GPtrArray) reasons = reasons_for(usage, use);
        json_object_set_new(item, "why", output_json_texts(reasons));
    }
}

static json_t *loader_json(const void *loader)
{
    return output_json_text(((const struct loader *)loader)->path);
}

static void describe_process(json_t *item, const struct usage *usage)
{
    const struct ocltrace_process *process = usage->process;
    output_json_set_number(item, "pid", process->pid);
    output_json_set_text(item, "program", process->program);
    output_json_set_text(item, "host", process->host);
    json_object_set_new(item, "rank",
                        process->rank >= 0 ? json_integer(process->rank) : json_null());
    output_json_set_text(item, "forced_by",
                         usage_is_forced(usage) ? reasons_settings(usage) : NULL);
    json_object_set_new(item, "driver_load_ns",
                        usage->loading_call ? output_json_number(usage->loading_ns) : json_null());
    json_object_set_new(item, "loaders", output_json_list(usage->catalog->loaders, loader_json));
    describe_uses(list_in(item, "devices"), usage);
}

static void describe_builds(json_t *list, const struct usage *usage)
{
    for (guint i = 0; i < usage->catalog->builds->len; i++) {
        const struct build *build = usage->catalog->builds->pdata[i];
        json_t *item = add_object(list);
        output_json_set_number(item, "pid", usage->process->pid);
        output_json_set_text(item, "step", build->step);
        output_json_set_text(item, "options", build->options);
        output_json_set_text(item, "status", catalog_status_word(build->status));
        output_json_set_number(item, "total_ns", build->duration_ns);
        g_autoptr(GPtrArray) ids = usage_build_devices(usage, build);
        json_object_set_new(item, "devices", output_json_texts(ids));
    }
}

static json_t *advice_json(const void *memory)
{
    const struct audit_advice *advice = memory;
    return json_pack("{so so}", "purpose", output_json_text(advice->purpose), "command",
                     output_json_text(advice->command));
}

json_t *report_audit_json(const audit *self)
{
    json_t *report = output_json_report();
    output_json_set_text(report, "verdict", self->verdict);
    list_in(report, "devices");
    list_in(report, "platforms");
    for (guint i = 0; i < self->machines->len; i++)
        report_machine_json(self->machines->pdata[i], report);

    json_t *processes = list_in(report, "processes"), *builds = list_in(report, "builds");
    for (guint i = 0; i < self->programs->len; i++) {
        const struct usage *usage = self->programs->pdata[i];
        describe_process(add_object(processes), usage);
        describe_builds(builds, usage);
    }
    json_object_set_new(report, "findings", findings_json(self->findings));

    json_object_set_new(report, "advice", output_json_list(self->advice, advice_json));
    return report;
}

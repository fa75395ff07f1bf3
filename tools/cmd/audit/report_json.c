/* An audit, and a machine, as JSON. */
#include "cmd/audit/reasons.h"
#include "cmd/audit/report.h"
#include "output/json.h"

static const char *const source_words[] = {
    [SOURCE_PROGRAM] = "program", [SOURCE_INVENTORY] = "inventory", [SOURCE_NOW] = "now"};

static json_t *list_in(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        JSON_ADD(object, MEMBER(key, json_array()));
    return json_object_get(object, key);
}

static json_t *words_json(const char *text)
{
    json_t *list = json_array();
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++)
        if (**word)
            json_array_append_new(list, output_json_text(*word));
    return list;
}

static json_t *platform_json(const struct machine *machine, const struct machine_platform *platform)
{
    return JSON_NEW(FIELD(platform, index), FIELD(platform->facts, name), FIELD(machine, host),
                    MEMBER("source", source_words[platform->source]),
                    FIELD(platform->facts, vendor), FIELD(platform->facts, version),
                    FIELD(platform->facts, profile), FIELD(platform, icd_file),
                    FIELD(platform->facts, library),
                    MEMBER("extensions", words_json(platform->facts->extensions)));
}

static json_t *device_json(const struct machine *machine, const struct machine_device *device)
{
    const struct device *facts = device->facts;
    json_t *same = json_array();
    EACH_PTR(const struct machine_device, other, machine->devices)
        if (other != device && other->hardware == device->hardware)
            json_array_append_new(same, json_string(other->id));
    return JSON_NEW(FIELD(device, id), MEMBER("platform", device->platform->facts->name),
                    FIELD(facts, name), MEMBER("type", selector_type_word(facts->type)),
                    FIELD(device, launches), MEMBER("same_hardware_as", same), FIELD(machine, host),
                    MEMBER("source", source_words[device->source]),
                    MEMBER("seen", (bool)(device->given || device->in_context)),
                    FIELD(device, hidden), FIELD(facts, available), FIELD(facts, vendor),
                    FIELD(facts, version), FIELD(facts, profile), FIELD(facts, driver_version),
                    MEMBER("board_name", *facts->board_name ? facts->board_name : NULL),
                    FIELD(facts, compute_units), MEMBER("memory_bytes", facts->global_memory),
                    MEMBER("uuid", *facts->uuid ? facts->uuid : NULL),
                    MEMBER("pci", *facts->pci ? facts->pci : NULL),
                    MEMBER("extensions", words_json(facts->extensions)));
}

void report_machine_json(const struct machine *machine, json_t *report)
{
    json_t *platforms = list_in(report, "platforms"), *devices = list_in(report, "devices");
    EACH_PTR(const struct machine_platform, platform, machine->platforms)
        json_array_append_new(platforms, platform_json(machine, platform));
    EACH_PTR(const struct machine_device, device, machine->devices)
        json_array_append_new(devices, device_json(machine, device));
}

static json_t *use_json(const struct usage *usage, const struct usage_device *use)
{
    g_autoptr(GPtrArray) reasons = reasons_for(usage, use);
    return JSON_NEW(FIELD(use->identity, id), FIELD(use, launches),
                    MEMBER("sub_devices", use->through_sub_device),
                    MEMBER("why", output_json_texts(reasons)));
}

static json_t *answers_json(const struct usage *usage)
{
    json_t *list = json_array();
    EACH_PTR(const struct usage_device, use, usage->devices) {
        if (use->ran || !use->identity || usage->lacks_calls)
            continue;
        g_autoptr(GPtrArray) answers = usage_last_answers(usage, use);
        EACH_PTR(const struct answer, answer, answers)
            json_array_append_new(list, JSON_NEW(MEMBER("device", use->identity->id),
                                                 MEMBER("query", answer_name(answer)),
                                                 MEMBER("answer", answer_shown(answer))));
    }
    return list;
}

static json_t *process_json(const struct usage *usage)
{
    const struct ocltrace_process *process = usage->process;
    return JSON_NEW(
        FIELD(process, pid), FIELD(process, program), FIELD(process, host),
        MEMBER("rank", process->rank >= 0 ? json_integer(process->rank) : json_null()),
        MEMBER("forced_by", usage_is_forced(usage) ? reasons_settings(usage) : NULL),
        MEMBER("driver_load_ns",
               usage->loading_call ? output_json_number(usage->loading_ns) : json_null()),
        MEMBER("last_answers", answers_json(usage)),
        MEMBER("loaders", JSON_LIST(struct loader, loader, usage->catalog->loaders,
                                    output_json_text(loader->path))),
        MEMBER("devices", JSON_LIST(struct usage_device, use, usage->used, use_json(usage, use))));
}

static void put_builds(struct json_stream *stream, const struct usage *usage)
{
    EACH_PTR(const struct build, build, usage->catalog->builds) {
        g_autoptr(GPtrArray) ids = usage_build_devices(usage, build);
        output_json_put(stream, JSON_NEW(FIELD(usage->process, pid), FIELD(build, step),
                                         FIELD(build, options), FIELD(build, count),
                                         MEMBER("status", catalog_status_word(build->status)),
                                         MEMBER("total_ns", build->duration_ns),
                                         MEMBER("devices", output_json_texts(ids))));
    }
}

void report_audit_json(const audit *self, json_t *warnings, FILE *out)
{
    json_t *report = output_json_report();
    JSON_ADD(report, FIELD(self, verdict), MEMBER("devices", json_array()),
             MEMBER("platforms", json_array()));
    for (guint i = 0; i < self->machines->len; i++)
        report_machine_json(self->machines->pdata[i], report);

    JSON_ADD(
        report,
        MEMBER("processes", JSON_LIST(struct usage, usage, self->programs, process_json(usage))),
        MEMBER("findings", findings_json(self->findings)),
        MEMBER("advice", JSON_LIST(struct audit_advice, advice, self->advice,
                                   JSON_NEW(FIELD(advice, purpose), FIELD(advice, command)))),
        MEMBER("warnings", warnings));
    struct json_stream stream = output_json_begin(out, report);
    output_json_open_list(&stream, "builds");
    EACH_PTR(const struct usage, usage, self->programs)
        put_builds(&stream, usage);
    output_json_end(&stream);
}

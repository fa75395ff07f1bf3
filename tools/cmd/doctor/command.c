#include "cli/command.h"
#include "cmd/audit/report.h"
#include "cmd/doctor/target.h"
#include "output/json.h"
#include "output/message.h"
#include "output/table.h"
#include "output/text.h"
#include "output/words.h"
#include "trace/string_hash.h"

enum { KEY_TIMEOUT = COMMAND_FIRST_LONG_KEY, KEY_ROOT };

static const struct argp_option options[] = {
    {"timeout", KEY_TIMEOUT, "TIME", 0, "How long each test of the drivers may take (default: 15s)",
     0},
    {"root", KEY_ROOT, "DIRECTORY", 0,
     "Look for /dev, /proc, /sys and vendors' own directories under this one", 0},
    {0},
};

static const char *root = "";

static void take_option(int key, const char *value)
{

    if (key == KEY_ROOT && !g_file_test(value, G_FILE_TEST_IS_DIR))
        command_refuse("--root: %s is not a directory", value);
    if (key == KEY_ROOT) {
        g_autofree char *absolute = g_canonicalize_filename(value, NULL);
        root = g_str_equal(absolute, "/") ? "" : string_intern(absolute);
    } else {
        probe_set_timeout(command_duration("--timeout", value));
    }
}

static const char *verdict_of(const struct doctor *doctor)
{
    guint faults = findings_count(doctor->findings, FINDING_FAULT);
    const struct machine *machine = doctor->together ? doctor->together->machine : NULL;
    const char *offer = "No device can be used.";
    if (doctor->together && doctor->together->probe->end != PROBE_FINISHED)
        offer = "The devices could not be listed.";
    else if (machine && doctor->left_drivers_out)
        offer = words_intern("Without the drivers that crash or hang, there would be %s.",
                             words_count(machine->devices->len, "device"));
    else if (machine && machine->devices->len)
        offer = words_intern("The loader offers %s on %s.",
                             words_count(machine->devices->len, "device"),
                             words_count(machine->platforms->len, "platform"));
    return words_intern("%s. %s", faults ? words_count(faults, "fault") : "No fault", offer);
}

static const char *family_of(const struct doctor *doctor)
{
    static const char *const names[] = {
        [REGISTRY_OCL_ICD] = "ocl-icd",
        [REGISTRY_KHRONOS] = "the Khronos loader",
        [REGISTRY_KHRONOS_OLD] = "an older Khronos loader, as NVIDIA ships",
    };
    return doctor->has_registry ? names[doctor->loader_rules.family] : "not an ICD loader";
}

static void print_text(const struct doctor *doctor)
{
    text_styled(stdout, TEXT_STRONG, 0, "%s", verdict_of(doctor));
    if (doctor->loader)
        text_paragraph(stdout, 0, "Loader: %s (%s)", doctor->loader, family_of(doctor));
    g_autoptr(table) rows = TABLE("Registered in", "Library", "Outcome");
    EACH_PTR(const struct doctor_driver, driver, doctor->drivers)
        TABLE_ROW(rows, basename(driver->source), driver->library, driver->state);
    if (doctor->drivers->len)
        table_print_section(
            rows, stdout, TEXT_INDENT,
            words_intern("Drivers, from %s", registry_location(&doctor->loader_rules)));
    findings_print(doctor->findings, stdout);
}

static void print_json(const struct doctor *doctor)
{
    json_t *report = output_json_report();
    JSON_ADD(report, MEMBER("verdict", verdict_of(doctor)), FIELD(doctor, loader),
             MEMBER("drivers", JSON_LIST(struct doctor_driver, driver, doctor->drivers,
                                         JSON_NEW(FIELD(driver, source), FIELD(driver, library),
                                                  MEMBER("outcome", driver->state)))),
             MEMBER("devices", json_array()));
    if (doctor->together)
        report_machine_json(doctor->together->machine, report);
    JSON_ADD(report, MEMBER("findings", findings_json(doctor->findings)));
    output_json_print(stdout, report);
}

/* Returns false after saying that the examination itself failed. */
static bool examine(struct doctor *doctor, const target *program)
{
    g_autoptr(probe) usual_loader = probe_locate(PROBE_LOADER);
    if (program)
        target_adopt_environment(program, doctor);
    doctor_examine_loader(doctor, usual_loader);
    if (doctor->loader) {
        doctor_examine_drivers(doctor);
        enum probe_end end = doctor->together->probe->end;
        bool unrecorded = end == PROBE_FINISHED && doctor->has_registry && !doctor->together->usage;
        if (end == PROBE_NOT_STARTED || end == PROBE_NOT_LOADED || unrecorded) {
            message_error("%s", inventory_problem(doctor->together));
            return false;
        }
        doctor_examine_unregistered(doctor);
        doctor_examine_host(doctor);
        doctor_examine_platforms(doctor);
    }
    if (program)
        target_examine(program, doctor);
    return true;
}

static int run(const struct invocation *invocation)
{
    g_autoptr(target) program =
        invocation->argument_count ? target_run(invocation->arguments) : NULL;
    if (invocation->argument_count && !program)
        return STATUS_TROUBLE;
    g_autoptr(GPtrArray) findings = findings_new();
    g_autoptr(GPtrArray) drivers = g_ptr_array_new_with_free_func(doctor_free_driver);
    struct doctor doctor = {.findings = findings, .root = root, .drivers = drivers};
    bool examined = examine(&doctor, program);
    if (examined)
        (invocation->json ? print_json : print_text)(&doctor);
    g_clear_pointer(&doctor.together, inventory_free);
    if (!examined)
        return STATUS_TROUBLE;
    return findings_count(findings, FINDING_FAULT) ? STATUS_DOES_NOT_HOLD : STATUS_OK;
}

COMMAND(.name = "doctor", .purpose = "Why a platform or a device is missing", .order = 60,
        .usage = "[-- COMMAND [ARGUMENT...]]",
        .details =
            "With a COMMAND, runs it to its end, and examines its own process and its own loader. "
            "Exits with 1 if there is a fault.",
        .json = true, .takes_program = true, .options = options, .take_option = take_option,
        .run = run)

#include "cli/command.h"
#include "cmd/audit/hardware.h"
#include "cmd/audit/report.h"
#include "output/json.h"
#include "output/message.h"
#include "output/text.h"

static const struct argp_option options[] = {
    {"verbose", 'v', NULL, 0, "Show extensions too", 0},
    {0},
};

static bool verbose;

static void take_option(int key, const char *value)
{
    (void)value;
    verbose |= key == 'v';
}

static GPtrArray *findings_of(const inventory *now)
{
    GPtrArray *findings = findings_new();
    if (now->usage)
        EACH_VAL(const struct usage_driver, driver, now->usage->drivers)
            if (!driver->gave_platform)
                findings_add(
                    findings, FINDING_WARNING, "driver-not-loaded",
                    "The driver \"%s\", registered in %s, gave no platform. `ocltrace doctor` "
                    "says why.",
                    driver->library, driver->source);
    hardware_find(now->machine, findings);
    return findings;
}

static void print_text(const inventory *now, const GPtrArray *findings)
{
    if (now->machine->devices->len) {
        text_styled(stdout, TEXT_STRONG, 0, "%s", hardware_count_sentence(now->machine));
    } else {
        text_styled(stdout, TEXT_STRONG, 0, "%s `ocltrace doctor` looks for the cause.",
                    inventory_problem(now) ? "The devices could not be listed."
                                           : "No OpenCL device was found.");
    }
    if (now->probe->end == PROBE_FINISHED)
        text_paragraph(stdout, 0, "Loader: %s", now->probe->answer);
    report_device_tree(now->machine, verbose, stdout);
    findings_print(findings, stdout);
}

static void print_json(const inventory *now, const GPtrArray *findings)
{
    json_t *report = output_json_report();
    unsigned processors = 0;
    EACH_PTR(const struct machine_device, device, now->machine->devices)
        processors += device->hardware == device;
    JSON_ADD(report,
             MEMBER("loader", now->probe->end == PROBE_FINISHED ? now->probe->answer : NULL),
             MEMBER("processors", processors));
    report_machine_json(now->machine, report);
    JSON_ADD(report, MEMBER("findings", findings_json(findings)));
    output_json_print(stdout, report);
}

static int run(const struct invocation *invocation)
{
    g_autoptr(inventory) now = inventory_take(PROBE_LOADER, NULL);
    g_autoptr(GPtrArray) findings = findings_of(now);
    const char *problem = inventory_problem(now);
    if (now->probe->end == PROBE_NOT_STARTED) {
        message_error("%s", problem);
        return STATUS_TROUBLE;
    }
    if (invocation->json)
        print_json(now, findings);
    else
        print_text(now, findings);
    if (problem)
        message_error("%s", problem);

    return problem && now->probe->end != PROBE_NOT_LOADED ? STATUS_DOES_NOT_HOLD : STATUS_OK;
}

COMMAND(.name = "devices", .purpose = "What this machine offers", .order = 50,
        .details = "Exits with 1 if a driver crashed or hung, so that the list may not be whole.",
        .json = true, .options = options, .take_option = take_option, .run = run)

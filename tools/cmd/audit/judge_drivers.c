/* What kept platforms and devices from the programs of one machine. */
#include "cmd/audit/judge.h"
#include "output/units.h"
#include "output/words.h"

enum { SLOW_LOADING_NS = 200 * 1000 * 1000 };

/* The inventory tried the same driver, and kept the linker's message. */
static void report_driver(audit *self, const struct machine *machine, const struct usage *usage,
                          const struct usage_driver *driver)
{
    const GPtrArray *inventories = survey_inventories(self->survey, machine);
    const struct usage *apart = inventories->len ? inventories->pdata[0] : NULL;
    const struct usage_driver *again = usage_driver_named(apart, driver->library);
    const char *error = *driver->error || !again ? driver->error : again->error;
    const char *name = audit_process_name(self, usage), *outcome;
    if (driver->loaded)
        outcome = words_intern("loaded in %s, but offered no platform", name);
    else if (again && again->gave_platform)
        outcome = words_intern("did not load in %s, although it does in another process", name);
    else if (*error)
        outcome = words_intern("did not load in %s", name);
    else
        outcome = words_intern("did not load in %s, or had no platform to offer", name);

    struct finding *finding =
        findings_add(self->findings, FINDING_WARNING, "driver-not-loaded",
                     "The driver \"%s\", registered in %s%s, %s.", driver->library, driver->source,
                     audit_on_host(self, machine), outcome);
    const char *when = *driver->error                ? ""
                       : machine->inventory_is_fresh ? "tried now: "
                                                     : "tried again: ";
    if (*error)
        finding->evidence = g_strconcat(when, error, NULL);
    audit_advise(self, "To find out what is wrong with the drivers", NULL, usage);
}

static void judge_registered(audit *self, const struct machine *machine)
{
    g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
    EACH_PTR(const struct usage, usage, survey_programs(self->survey, machine))
        EACH_VAL(const struct usage_driver, driver, usage->drivers)
            if (!driver->gave_platform && g_hash_table_add(reported, (void *)driver->source))
                report_driver(self, machine, usage, driver);
}

/* The files that name the same library as the one at `index`, unless an earlier one does too. */
static GPtrArray *files_naming(const GArray *drivers, guint index)
{
    const struct usage_driver *all = (void *)drivers->data;
    GPtrArray *files = g_ptr_array_new();
    for (guint i = 0; all[index].gave_platform && i < drivers->len; i++) {
        if (all[i].path == all[index].path && i < index)
            break;
        if (all[i].path == all[index].path)
            words_add(files, all[i].source);
    }
    return files;
}

/* Only some loaders list a library again, so the count that the program got decides. */
static void judge_duplicates(audit *self, const struct machine *machine)
{
    EACH_PTR(const struct usage, usage, survey_programs(self->survey, machine)) {
        if (!usage_got_duplicates(usage))
            continue;
        for (guint i = 0; i < usage->drivers->len; i++) {
            g_autoptr(GPtrArray) files = files_naming(usage->drivers, i);
            if (files->len < 2)
                continue;
            struct finding *finding = findings_add(
                self->findings, FINDING_WARNING, "duplicate-driver",
                "%s got %s%s, because %s name one driver, %s. Keep one of those files.",
                audit_process_name(self, usage), words_count(usage->platforms_counted, "platform"),
                audit_on_host(self, machine), words_count(files->len, "file"),
                g_array_index(usage->drivers, struct usage_driver, i).path);
            g_ptr_array_add(files, NULL);
            finding->evidence = g_strjoinv("\n", (char **)files->pdata);
        }
        return;
    }
}

static void judge_no_platform(audit *self, const struct machine *machine)
{
    EACH_PTR(const struct usage, usage, survey_programs(self->survey, machine)) {
        const GPtrArray *loaders = usage->catalog->loaders;
        if (!usage->found_no_platform || usage->catalog->platforms->len)
            continue;
        findings_add(self->findings, FINDING_FAULT, "no-platform",
                     "The loader%s%s offered %s no platform%s.", loaders->len ? " " : "",
                     loaders->len ? ((const struct loader *)loaders->pdata[0])->path : "",
                     audit_process_name(self, usage), audit_on_host(self, machine));
        audit_advise(self, "To find out what is wrong with the drivers", NULL, usage);
        return;
    }
}

static void judge_empty_platforms(audit *self, const struct machine *machine)
{
    EACH_PTR(const struct machine_platform, platform, machine->platforms)
        if (machine_platform_is_empty(platform))
            findings_add(
                self->findings, self->ran ? FINDING_NOTE : FINDING_WARNING, "empty-platform",
                "The platform \"%s\"%s has no device%s. `ocltrace doctor` looks for the cause.",
                platform->facts->name, audit_on_host(self, machine),
                platform->source == SOURCE_NOW ? " now" : "");
}

static void judge_loading_time(audit *self, const struct machine *machine)
{
    const struct usage *slowest = NULL;
    EACH_PTR(const struct usage, usage, survey_programs(self->survey, machine))
        if (usage->loading_ns >= (slowest ? slowest->loading_ns : SLOW_LOADING_NS))
            slowest = usage;
    if (slowest)
        findings_add(
            self->findings, FINDING_NOTE, "slow-driver-load",
            "%s spent %s in its first call, %s, while the loader opened %s. It opens all of "
            "them, whichever a program uses.",
            audit_process_name(self, slowest), units_time(slowest->loading_ns).text,
            slowest->loading_call,
            slowest->drivers->len ? words_count(slowest->drivers->len, "registered driver")
                                  : "its drivers");
}

static void judge_inventories(audit *self, const struct machine *machine)
{
    const char *problem = machine->inventory_is_fresh && self->fresh->probe->end != PROBE_NOT_LOADED
                              ? inventory_problem(self->fresh)
                              : NULL;
    const GPtrArray *inventories = survey_inventories(self->survey, machine);
    for (guint i = 0; !problem && i < inventories->len; i++) {
        const struct usage *usage = inventories->pdata[i];
        if (usage->process->lost_records)
            problem = "The inventory did not fit in the trace.";
        else if (usage->stuck_in)
            problem = words_intern("The process that lists the devices never returned from %s.",
                                   usage->stuck_in);
    }
    if (problem)
        findings_add(
            self->findings, FINDING_WARNING, "inventory-failed",
            "%s There may be more devices%s than are shown. `ocltrace doctor` looks for the cause.",
            problem, audit_on_host(self, machine));
}

void judge_drivers(audit *self, const struct machine *machine)
{
    judge_no_platform(self, machine);
    judge_registered(self, machine);
    judge_duplicates(self, machine);
    judge_empty_platforms(self, machine);
    judge_loading_time(self, machine);
    judge_inventories(self, machine);
}

/* What went wrong in the program's own process, and not on the machine as a whole. */
#include "cmd/doctor/target.h"
#include "host/executable.h"
#include "output/words.h"
#include "trace/string_hash.h"

#include <sys/wait.h>

static const struct doctor_driver *registered(const struct doctor *doctor, const char *library)
{
    EACH_PTR(const struct doctor_driver, driver, doctor->drivers)
        if (driver->library == library)
            return driver;
    return NULL;
}

static void examine_driver(struct doctor *doctor, const struct usage *usage,
                           const struct usage_driver *driver)
{
    const struct doctor_driver *known = registered(doctor, driver->library);
    const struct usage_driver *apart = usage_driver_named(doctor->together->usage, driver->library);
    if (known && !(apart && apart->gave_platform))
        return;
    struct finding *finding = findings_add(
        doctor->findings, FINDING_FAULT, "driver-not-loaded",
        "The driver \"%s\", registered in %s, %s %s%s.", driver->library, driver->source,
        *driver->error ? "does not load in" : "gives no platform to", usage->process->program,
        known ? ", although it works in another process" : "");
    if (*driver->error)
        doctor_explain_load_error(finding, driver->source, known ? known->path : driver->library,
                                  driver->error);
}

static void examine_process(const target *self, struct doctor *doctor, const struct usage *usage,
                            GHashTable *reported)
{
    EACH_VAL(const struct usage_driver, driver, usage->drivers)
        if (!driver->gave_platform && g_hash_table_add(reported, (void *)driver->library))
            examine_driver(doctor, usage, driver);
    if (usage->stuck_in && g_hash_table_add(reported, (void *)usage->stuck_in))
        findings_add(doctor->findings, FINDING_FAULT, "stopped-in-call",
                     "%s never returned from %s%s.", usage->process->program, usage->stuck_in,
                     WIFSIGNALED(self->wait_status)
                         ? words_intern(": it got %s", words_signal(WTERMSIG(self->wait_status)))
                         : "")
            ->fix = "`ocltrace run` records the calls that lead there.";
}

/* What the dynamic linker did for a program that the library saw nothing of. */
struct linking {
    GPtrArray *loaders; /* the names that it asked for */
    bool mapped_loader, mapped_driver;
};

/* With LD_DEBUG=files, the linker names each library that it is asked for, and each that it maps.
 */
static void read_linker_log(const struct doctor *doctor, const char *path, struct linking *linking)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("file=(.*) \\[\\d+\\];  (generating link map)?", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *log = NULL;
    if (!g_file_get_contents(path, &log, NULL, NULL))
        return;
    for (g_regex_match(pattern, log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        bool mapped = g_match_info_get_match_count(match) > 2;
        linking->mapped_driver |= mapped && registered(doctor, string_intern(name));
        if (!g_str_has_prefix(basename(name), "libOpenCL"))
            continue;
        words_add(linking->loaders, string_intern(name));
        linking->mapped_loader |= mapped;
    }
}

static void report_missing_loader(const target *self, struct doctor *doctor, const GPtrArray *asked)
{
    struct finding *finding = findings_add(doctor->findings, FINDING_FAULT, "loader-not-opened",
                                           "%s looked for %s, and could not open %s.", self->name,
                                           words_join(asked), asked->len == 1 ? "it" : "any");
    if (!doctor->loader || g_path_is_absolute(asked->pdata[0]) ||
        g_str_equal(asked->pdata[0], PROBE_LOADER))
        return;
    finding->fix =
        "Give this machine's loader that name, and put ~/opencl first in LD_LIBRARY_PATH:";
    finding->command =
        words_intern("mkdir -p ~/opencl && ln -s %s ~/opencl/%s", words_shell(doctor->loader),
                     words_shell(basename(asked->pdata[0])));
}

static void report_width(const target *self, struct doctor *doctor, const struct linking *linking)
{
    int bits = sizeof(void *) == 8 ? 64 : 32, other = bits == 64 ? 32 : 64;
    const char *outcome =
        linking->mapped_driver
            ? "It loaded a driver of its own width, which cannot be examined from here"
        : linking->mapped_loader ? "None of the registered drivers loaded in it"
                                 : "It opened no loader";
    struct finding *finding = findings_add(
        doctor->findings, linking->mapped_driver ? FINDING_WARNING : FINDING_FAULT, "program-width",
        "%s is a %d-bit program, and cannot use %d-bit libraries. %s.", self->name, other, bits,
        outcome);
    if (!linking->mapped_driver)
        finding->fix = words_intern("Install a %d-bit %sdriver, or use the program's %d-bit build.",
                                    other, linking->mapped_loader ? "" : "loader and ", bits);
}

static void examine_no_calls(const target *self, struct doctor *doctor)
{
    g_autoptr(GPtrArray) asked = g_ptr_array_new();
    struct linking linking = {.loaders = asked};
    g_autoptr(GDir) files = g_dir_open(self->recorded->directory, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));)
        read_linker_log(doctor, words_intern("%s/%s", self->recorded->directory, name), &linking);

    if (executable_has_other_width(self->name))
        report_width(self, doctor, &linking);
    else if (asked->len && !linking.mapped_loader)
        report_missing_loader(self, doctor, asked);
    else
        findings_add(doctor->findings, FINDING_WARNING, "no-opencl-call",
                     "No OpenCL call of %s was seen, and it %s.", self->name,
                     linking.mapped_loader ? words_intern("opened %s", words_join(asked))
                                           : "never looked for a loader")
            ->fix = "See whether it was built with OpenCL, and has an option that turns it on.";
}

void target_examine(const target *self, struct doctor *doctor)
{
    g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
    for (guint i = 0; doctor->together && i < self->recorded->survey->usages->len; i++)
        examine_process(self, doctor, self->recorded->survey->usages->pdata[i], reported);
    if (!self->recorded->survey->usages->len)
        examine_no_calls(self, doctor);
}

/* Each registered driver, tried alone and then with the others, through the loader itself. */
#include "cmd/doctor/doctor.h"
#include "output/temporary.h"
#include "output/words.h"
#include "trace/string_hash.h"

static void add_driver(const struct registry_entry *entry, void *drivers)
{
    struct doctor_driver driver = {.source = string_intern(entry->source),
                                   .library = string_intern(entry->library),
                                   .read_error = entry->error,
                                   .path = "",
                                   .state = ""};
    g_ptr_array_add(drivers, g_memdup2(&driver, sizeof driver));
}

void doctor_free_driver(void *driver)
{
    g_clear_pointer(&((struct doctor_driver *)driver)->alone, inventory_free);
    g_free(driver);
}

static int compare_drivers(const void *a, const void *b)
{
    return strcmp((*(struct doctor_driver *const *)a)->source,
                  (*(struct doctor_driver *const *)b)->source);
}

const struct doctor_driver *doctor_find_driver(const struct doctor *doctor, const char *part)
{
    EACH_PTR(const struct doctor_driver, driver, doctor->drivers)
        if (strstr(driver->library, part))
            return driver;
    return NULL;
}

inventory *doctor_probe_only(const struct doctor *doctor, const char *const *libraries,
                             size_t count)
{
    g_autofree char *directory =
        doctor->loader_rules.reads[REGISTRY_OCL_ICD_VENDORS] ? temporary_directory(NULL) : NULL;
    if (!directory)
        return NULL;
    bool written = true;
    for (size_t i = 0; i < count; i++)
        written &= g_file_set_contents_full(words_intern("%s/%zu.icd", directory, i), libraries[i],
                                            -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    const char *changes[] = {"OCL_ICD_VENDORS", words_intern("%s/", directory), "OCL_ICD_FILENAMES",
                             "", NULL};
    inventory *tried = written ? inventory_take(doctor->loader, changes) : NULL;
    temporary_remove(directory);
    return tried;
}

static bool was_stopped(const inventory *tried)
{
    return tried && (tried->probe->end == PROBE_DIED || tried->probe->end == PROBE_HUNG);
}

static struct finding *report_stop(struct doctor *doctor, const inventory *tried, const char *with)
{
    const char *call = tried->usage ? tried->usage->stuck_in : NULL;
    struct finding *finding =
        findings_add(doctor->findings, FINDING_FAULT,
                     tried->probe->end == PROBE_HUNG ? "driver-hangs" : "driver-crashes",
                     "With %s, a process that only lists the devices %s%s%s.", with,
                     tried->probe->answer, call ? ", in " : "", call ? call : "");
    finding->evidence = g_strdup(tried->probe->printed);
    return finding;
}

static void report_stopping_driver(struct doctor *doctor, struct doctor_driver *driver)
{
    struct finding *finding = report_stop(doctor, driver->alone,
                                          words_intern("the driver \"%s\" alone", driver->library));
    finding->fix = words_intern("The loader opens every driver for every program. Update this one, "
                                "or remove %s to keep it from the others.",
                                driver->source);
    driver->state = driver->alone->probe->end == PROBE_HUNG ? "hangs" : "crashes";
}

static const char *without_width(const char *library)
{
    g_autoptr(GString) name = g_string_new(basename(library));
    g_string_replace(name, "32", "", 0);
    g_string_replace(name, "64", "", 0);
    return string_intern(name->str);
}

/* Vendors register a 32-bit and a 64-bit build side by side, and each program skips the other. */
static bool has_working_sibling(const struct doctor *doctor, const struct doctor_driver *driver)
{
    EACH_PTR(const struct doctor_driver, other, doctor->drivers)
        if (other->works_alone && without_width(other->library) == without_width(driver->library))
            return true;
    return false;
}

static void report_no_platform(struct doctor *doctor, struct doctor_driver *driver,
                               const struct usage_driver *note, const inventory *tried)
{
    g_autoptr(probe) check = *note->error ? NULL : probe_driver(driver->library);
    const char *error = check && check->end == PROBE_NOT_LOADED ? check->answer : note->error;
    if (strstr(error, "wrong ELF class") && has_working_sibling(doctor, driver)) {
        driver->state = "for programs of the other width";
    } else if (*error) {
        doctor_explain_load_error(
            findings_add(doctor->findings, FINDING_FAULT, "driver-not-loaded",
                         "The driver \"%s\", registered in %s, does not load.", driver->library,
                         driver->source),
            driver->source, driver->library, error);
        driver->state = "does not load";
    } else {
        struct finding *finding =
            findings_add(doctor->findings, FINDING_WARNING, "driver-without-platform",
                         "The driver \"%s\", registered in %s, loads but offers no platform.%s",
                         driver->library, driver->source, doctor_visibility_sentence());
        finding->evidence = g_strdup(tried->probe->printed);
        finding->fix = "Some drivers do that when they find none of their hardware. If this "
                       "machine has none, remove the registration.";
        driver->state = "no platform";
    }
}

static const inventory *probe_of(const struct doctor *doctor, const struct doctor_driver *driver)
{
    return driver->alone ? driver->alone : doctor->together;
}

static void try_alone(struct doctor *doctor, struct doctor_driver *driver)
{
    if (doctor_judge_icd_file(doctor, driver))
        return;
    driver->alone = doctor_probe_only(doctor, &driver->library, 1);
    if (was_stopped(driver->alone))
        report_stopping_driver(doctor, driver);
}

static void note_success(struct doctor *doctor, struct doctor_driver *driver)
{
    const struct usage_driver *note =
        usage_driver_named(probe_of(doctor, driver)->usage, driver->library);
    driver->path = note ? note->path : "";
    if (*driver->state || !note || !note->gave_platform)
        return;
    driver->works_alone = true;
    driver->state =
        driver->alone
            ? words_intern("%s, %s",
                           words_count(driver->alone->machine->platforms->len, "platform"),
                           words_count(driver->alone->machine->devices->len, "device"))
            : "loads";
}

static void judge_together(struct doctor *doctor, struct doctor_driver *driver)
{
    const struct usage_driver *note = usage_driver_named(doctor->together->usage, driver->library);
    if (!note || note->gave_platform)
        return;
    struct finding *finding = findings_add(doctor->findings, FINDING_FAULT, "driver-not-loaded",
                                           "The driver \"%s\", registered in %s, works alone, but "
                                           "not together with the other drivers.",
                                           driver->library, driver->source);
    if (*note->error)
        doctor_explain_load_error(finding, driver->source, driver->path, note->error);
    else
        finding->fix = "Give it a directory of its own, and name that in OCL_ICD_VENDORS.";
    driver->state = "works only alone";
}

/* The Khronos loaders notice a library that they already have; ocl-icd lists its platforms again.
 */
static void judge_repetition(struct doctor *doctor, guint index)
{
    const struct doctor_driver *driver = doctor->drivers->pdata[index];
    for (guint i = 0; doctor->loader_rules.family == REGISTRY_OCL_ICD && i < index; i++) {
        const struct doctor_driver *earlier = doctor->drivers->pdata[i];
        if (earlier->path != driver->path)
            continue;
        findings_add(doctor->findings, FINDING_WARNING, "duplicate-driver",
                     "%s and %s name the same library, so programs see its platforms twice.",
                     earlier->source, driver->source)
            ->fix = "Remove one of the two.";
        return;
    }
}

static void judge_outcome(struct doctor *doctor, guint index)
{
    struct doctor_driver *driver = doctor->drivers->pdata[index];
    const inventory *tried = probe_of(doctor, driver);
    const struct usage_driver *note = usage_driver_named(tried->usage, driver->library);
    if (driver->works_alone) {
        judge_together(doctor, driver);
        judge_repetition(doctor, index);
    } else if (!*driver->state && note) {
        report_no_platform(doctor, driver, note, tried);
    }
}

/* A driver that is known to stop a probe is left out, so that the others can still be judged. */
static void try_together(struct doctor *doctor)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    EACH_PTR(const struct doctor_driver, driver, doctor->drivers)
        if (!was_stopped(driver->alone))
            g_ptr_array_add(others, (void *)driver->library);
    if (others->len < doctor->drivers->len)
        doctor->together =
            doctor_probe_only(doctor, (const char *const *)others->pdata, others->len);
    doctor->left_drivers_out = doctor->together;
    if (!doctor->together)
        doctor->together = inventory_take(doctor->loader, NULL);
    if (was_stopped(doctor->together))
        report_stop(doctor, doctor->together,
                    doctor->left_drivers_out ? "the other drivers together"
                                             : "all the drivers together")
            ->fix = "Put the .icd files that a program needs in a directory of their own, "
                    "and name that in OCL_ICD_VENDORS.";
}

void doctor_examine_drivers(struct doctor *doctor)
{
    /* The drivers are judged as they will be once the slash is there. */
    if (doctor->lacks_slash)
        registry_list_directory(&doctor->loader_rules, registry_location(&doctor->loader_rules),
                                add_driver, doctor->drivers);
    else if (doctor->has_registry)
        registry_list(&doctor->loader_rules, add_driver, doctor->drivers);
    g_ptr_array_sort(doctor->drivers, compare_drivers);
    for (guint i = 0; i < doctor->drivers->len; i++)
        try_alone(doctor, doctor->drivers->pdata[i]);
    try_together(doctor);
    for (guint i = 0; i < doctor->drivers->len; i++)
        note_success(doctor, doctor->drivers->pdata[i]);
    for (guint i = 0; i < doctor->drivers->len; i++)
        judge_outcome(doctor, i);
}

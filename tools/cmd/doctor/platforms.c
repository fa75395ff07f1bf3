/* Platforms that have no device, and a machine that has no platform. */
#include "cmd/doctor/doctor.h"
#include "common/api/vendors.h"
#include "output/text.h"
#include "output/words.h"

#include <unistd.h>

const char *doctor_visibility_sentence(void)
{
    g_autoptr(GPtrArray) assignments = g_ptr_array_new();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_suffix(*name, "_VISIBLE_DEVICES") ||
            g_str_equal(*name, "GPU_DEVICE_ORDINAL") || g_str_equal(*name, "ZE_AFFINITY_MASK"))
            words_addf(assignments, "%s=\"%s\"", *name, g_getenv(*name));
    return assignments->len
               ? words_intern(" %s %s set, and can hide devices.", words_join(assignments),
                              text_plural(assignments->len, "is", "are"))
               : "";
}

static const char *variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static const char *pocl_cache_directory(void)
{
    if (variable("POCL_CACHE_DIR"))
        return variable("POCL_CACHE_DIR");
    if (variable("XDG_CACHE_HOME"))
        return words_intern("%s/pocl/kcache", variable("XDG_CACHE_HOME"));
    return variable("HOME") ? words_intern("%s/.cache/pocl/kcache", variable("HOME"))
                            : "/tmp/pocl/kcache";
}

/* The probe has just run PoCL, which makes the directory if it can. */
static bool can_write_in(const char *directory)
{
    return g_file_test(directory, G_FILE_TEST_IS_DIR) && access(directory, W_OK | X_OK) == 0;
}

static void explain_pocl(struct finding *finding)
{
    const char *cache = pocl_cache_directory();
    if (!can_write_in(cache)) {
        finding->severity = FINDING_FAULT;
        finding->fix = words_intern(
            "PoCL cannot write its cache, %s. Give it a directory that it can write:", cache);
        finding->command = "export POCL_CACHE_DIR=\"$(mktemp -d)\"";
    } else if (g_getenv("POCL_DEVICES")) {
        finding->fix =
            words_intern("POCL_DEVICES=\"%s\" names no kind of device that this PoCL can start:",
                         g_getenv("POCL_DEVICES"));
        finding->command = "unset POCL_DEVICES";
    }
}

static void explain_rusticl(struct finding *finding)
{
    const char *enabled = variable("RUSTICL_ENABLE");
    finding->fix =
        words_intern("rusticl offers the drivers that RUSTICL_ENABLE names, and that is %s. "
                     "Name radeonsi for an AMD GPU, iris for an Intel GPU, or for the CPU:",
                     enabled ? words_intern("\"%s\"", enabled) : "not set");
    finding->command = "export RUSTICL_ENABLE=llvmpipe";
}

/* Distributions install drivers for hardware that is absent, which harms nobody who has a device.
 */
static void report_empty(struct doctor *doctor, const struct machine_platform *platform)
{
    const char *name = platform->facts->name;
    int32_t status = platform->refusal;
    struct finding *finding = findings_add(
        doctor->findings, doctor->together->machine->devices->len ? FINDING_WARNING : FINDING_FAULT,
        "empty-platform", "The platform \"%s\" has no device: clGetDeviceIDs gives %s.%s", name,
        words_status(status), doctor_visibility_sentence());
    if (g_str_equal(name, VENDORS_POCL))
        explain_pocl(finding);
    else if (g_str_equal(name, "rusticl"))
        explain_rusticl(finding);
    if (!finding->fix)
        finding->fix =
            finding->severity == FINDING_FAULT
                ? "Its driver found no hardware that it can use. If no other finding says why, "
                  "install the driver for this machine's GPU, or PoCL for its CPU."
                : "Its driver found no hardware that it can use. If this machine has none, that is "
                  "harmless.";
}

void doctor_advise_system_drivers(struct finding *finding)
{
    finding->fix = "To use the system's drivers:";
    finding->command = "export OCL_ICD_VENDORS=" SYSTEM_DIRECTORY "/";
}

void doctor_examine_platforms(struct doctor *doctor)
{
    const GPtrArray *platforms = doctor->together->machine->platforms;
    for (guint i = 0; i < platforms->len; i++)
        if (machine_platform_is_empty(platforms->pdata[i]))
            report_empty(doctor, platforms->pdata[i]);
    if (platforms->len || doctor->left_drivers_out ||
        doctor->together->probe->end != PROBE_FINISHED)
        return;

    struct finding *finding = findings_add(
        doctor->findings, FINDING_FAULT, "no-platform", "The loader offers no platform%s.",
        doctor->has_registry && !doctor->drivers->len
            ? words_intern(": it finds no .icd file in \"%s\"",
                           registry_location(&doctor->loader_rules))
            : "");
    if (doctor->drivers->len)
        return;
    if (findings_find(doctor->findings, "drivers-left-out")) {
        doctor_advise_system_drivers(finding);
    } else if (!findings_find(doctor->findings, "unregistered-driver")) {
        finding->fix =
            "Install your GPU's OpenCL driver, or one for the CPU. On Debian and Ubuntu:";
        finding->command = "sudo apt-get install pocl-opencl-icd";
    }
}

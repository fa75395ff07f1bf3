/* The loader, and the variables that tell it where the drivers are. */
#include "cmd/doctor/doctor.h"
#include "output/words.h"
#include "trace/string_hash.h"

#include <dirent.h>
#include <errno.h>

#define UNVERSIONED_LOADER "libOpenCL.so"

static void report_no_loader(struct doctor *doctor, const probe *search)
{
    struct finding *finding =
        findings_add(doctor->findings, FINDING_FAULT, "no-loader",
                     "The OpenCL loader, " PROBE_LOADER ", cannot be loaded.");
    finding->evidence = g_strdup(search->answer);
    finding->fix = "Install one. On Debian and Ubuntu:";
    finding->command = "sudo apt-get install ocl-icd-libopencl1";
}

static void examine_unversioned(struct doctor *doctor, const char *usual)
{
    g_autoptr(probe) search = probe_locate(UNVERSIONED_LOADER);
    if (search->end == PROBE_FINISHED && !g_str_equal(search->answer, usual)) {
        findings_add(doctor->findings, FINDING_WARNING, "different-loaders",
                     "Programs that open " UNVERSIONED_LOADER
                     " get the loader %s, and others get %s. "
                     "The two may find different drivers.",
                     search->answer, usual)
            ->fix = "`ocltrace doctor -- COMMAND` examines the one that a program uses.";
    } else if (search->end != PROBE_FINISHED) {
        struct finding *finding =
            findings_add(doctor->findings, FINDING_WARNING, "no-unversioned-loader",
                         "A program that opens only " UNVERSIONED_LOADER
                         ", without the .1, finds no OpenCL here.");
        finding->evidence = g_strdup(search->answer);
        finding->fix = "The development package has that name. On Debian and Ubuntu:";
        finding->command = "sudo apt-get install ocl-icd-opencl-dev";
    }
}

static void examine_ignored_variables(struct doctor *doctor)
{
    for (size_t i = 0; i < REGISTRY_VARIABLE_COUNT; i++) {
        const char *value = g_getenv(registry_variables[i]);
        if (!value || !*value || doctor->loader_rules.reads[i])
            continue;
        struct finding *finding =
            findings_add(doctor->findings, FINDING_WARNING, "ignored-variable",
                         "%s is set, but the loader %s does not read it.", registry_variables[i],
                         doctor->loader);
        bool names_drivers = i == REGISTRY_OCL_ICD_FILENAMES || i == REGISTRY_OPENCL_VENDOR_PATH;
        finding->fix =
            names_drivers && doctor->loader_rules.reads[REGISTRY_OCL_ICD_VENDORS]
                ? "Put the .icd files in a directory, and set OCL_ICD_VENDORS=DIRECTORY/ instead."
                : "Unset it, or put a loader that reads it first in LD_LIBRARY_PATH.";
    }
}

/* Returns NULL if the loader can read the location. */
static const char *location_error(const struct doctor *doctor, const char *location, bool is_set)
{
    DIR *directory = opendir(location); /* GLib's does not keep errno */
    int error = errno;
    if (directory) {
        closedir(directory);
        return NULL;
    }
    if (is_set && doctor->loader_rules.family == REGISTRY_OCL_ICD &&
        (error == ENOTDIR || !strchr(location, '/')))
        return NULL;
    return !*location ? "the name is empty" : g_strerror(error);
}

static void examine_location(struct doctor *doctor)
{
    const char *location = registry_location(&doctor->loader_rules);
    bool is_set = g_strcmp0(location, g_getenv("OCL_ICD_VENDORS")) == 0;
    const char *trouble = location_error(doctor, location, is_set);
    if (trouble) {
        bool has_others =
            doctor->loader_rules.reads[REGISTRY_OCL_ICD_FILENAMES] && g_getenv("OCL_ICD_FILENAMES");
        findings_add(doctor->findings, has_others ? FINDING_WARNING : FINDING_FAULT,
                     "no-vendors-directory",
                     "The loader cannot list the .icd files in \"%s\"%s: %s.", location,
                     is_set ? ", which OCL_ICD_VENDORS names" : "", trouble)
            ->fix = is_set ? "Set the variable to a directory of .icd files, or unset it."
                           : "A driver's package makes that directory. In a container, "
                             "mount it from the host.";
    } else if (doctor->loader_rules.family == REGISTRY_KHRONOS_OLD &&
               !g_str_has_suffix(location, "/")) {
        struct finding *finding = findings_add(
            doctor->findings, FINDING_FAULT, "missing-slash",
            "OCL_ICD_VENDORS does not end with a slash. This loader adds none before a "
            "file's name, and so opens no .icd file.");
        doctor->lacks_slash = true;
        finding->fix = "Add the slash:";
        finding->command = words_intern("export OCL_ICD_VENDORS=%s/", words_shell(location));
    }
}

void doctor_examine_loader(struct doctor *doctor, const probe *search)
{
    const char *usual = search->end == PROBE_FINISHED ? string_intern(search->answer) : NULL;
    if (!doctor->loader && !usual) {
        report_no_loader(doctor, search);
        return;
    }
    if (!doctor->loader) {
        doctor->loader = usual;
        examine_unversioned(doctor, usual);
    } else if (usual && !g_str_equal(usual, doctor->loader)) {
        findings_add(doctor->findings, FINDING_WARNING, "different-loaders",
                     "The program uses the loader %s, while clinfo and `ocltrace devices` use %s. "
                     "The two may find different drivers.",
                     doctor->loader, usual);
    }

    doctor->has_registry = registry_read_loader(doctor->loader, &doctor->loader_rules);
    if (!doctor->has_registry) {
        findings_add(
            doctor->findings, FINDING_WARNING, "not-a-loader",
            "%s is not an ICD loader: it reads no .icd file, so it offers only its own devices.",
            doctor->loader);
        return;
    }
    examine_ignored_variables(doctor);
    examine_location(doctor);
}

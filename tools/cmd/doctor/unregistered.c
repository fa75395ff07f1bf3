/* Drivers that are installed, but that the loader is not told of, as happens in containers. */
#include "cmd/doctor/doctor.h"
#include "output/words.h"
#include "trace/string_hash.h"

#define INTEL_PLACES "/usr/{,local/}{lib/x86_64-linux-gnu,lib64,lib}/intel-opencl"

static const struct known_driver {
    const char *library, *file;
    const char *places; /* where its packages put it, if the dynamic linker does not look there */
} known_drivers[] = {
    {"libnvidia-opencl.so.1", "nvidia.icd", NULL},
    {"libamdocl64.so", "amdocl64.icd", "/opt/rocm*/{lib,opencl/lib}"},
    {"libigdrcl.so", "intel.icd", INTEL_PLACES},
    {"libigdrcl_legacy1.so", "intel_legacy1.icd", INTEL_PLACES},
    {"libintelocl.so", "intel-cpu.icd", NULL},
    {"libpocl.so.2", "pocl.icd", NULL},
    {"libRusticlOpenCL.so.1", "rusticl.icd", NULL},
    {"libMesaOpenCL.so.1", "mesa.icd", NULL},
};

/* "libpocl.so" for "/usr/lib/libpocl.so.2.10.0". */
static const char *stem_of(const char *library)
{
    const char *name = basename(library), *ending = strstr(name, ".so");
    return ending ? words_intern("%.*s.so", (int)(ending - name), name) : string_intern(name);
}

struct elsewhere {
    const struct doctor *doctor;
    GPtrArray *stems, *files;
};

static void note_elsewhere(const struct registry_entry *entry, void *context)
{
    struct elsewhere *elsewhere = context;
    if (entry->error || doctor_find_driver(elsewhere->doctor, stem_of(entry->library)))
        return;
    words_add(elsewhere->stems, stem_of(entry->library));
    words_add(elsewhere->files, string_intern(basename(entry->source)));
}

/* A variable, or a loader with a prefix of its own, can leave out the system's directory. */
static void examine_system_directory(struct doctor *doctor, GPtrArray *stems)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    registry_list_directory(&doctor->loader_rules, SYSTEM_DIRECTORY, note_elsewhere,
                            &(struct elsewhere){doctor, stems, files});
    const char *location = registry_location(&doctor->loader_rules);
    if (!files->len || g_str_has_prefix(location, SYSTEM_DIRECTORY))
        return;
    bool on_purpose = location != doctor->loader_rules.directory;
    struct finding *finding = findings_add(
        doctor->findings, on_purpose ? FINDING_NOTE : FINDING_WARNING, "drivers-left-out",
        "The loader reads \"%s\"%s, and so leaves out %s in " SYSTEM_DIRECTORY ".", location,
        on_purpose ? ", as the environment says" : "", words_join(files));
    if (!on_purpose && doctor->drivers->len)
        doctor_advise_system_drivers(finding);
}

/* `library` is what an .icd file should say, and `found` where it is. */
static void report_library(struct doctor *doctor, const char *library, const char *found,
                           const char *file, bool may_load)
{
    const char *location = registry_location(&doctor->loader_rules);
    bool is_directory = g_file_test(location, G_FILE_TEST_IS_DIR);
    const char *directory = is_directory ? location : doctor->loader_rules.directory;
    g_autoptr(inventory) alone = may_load ? doctor_probe_only(doctor, &library, 1) : NULL;
    guint devices = alone ? alone->machine->devices->len : 0;
    struct finding *finding = findings_add(
        doctor->findings, devices ? FINDING_FAULT : FINDING_WARNING, "unregistered-driver",
        "The driver %s is installed, but no .icd file names it.%s", found,
        devices ? words_intern(" It would add %s.", words_count(devices, "device")) : "");
    g_autofree char *path = g_build_filename(directory, file, NULL);
    const char *writing = doctor_register_command(library, path);
    finding->fix = "Register it:";
    finding->command =
        is_directory ? writing
                     : words_intern("sudo mkdir -p %s && %s", words_shell(directory), writing);
}

/* A library under another root is not this machine's, and is never loaded. */
static void examine_driver(struct doctor *doctor, const struct known_driver *driver)
{
    g_autoptr(probe) search = probe_locate(driver->library);
    if (search->end == PROBE_FINISHED) {
        report_library(doctor, driver->library, search->answer, driver->file, true);
    } else if (driver->places) {
        g_autoptr(GPtrArray) paths =
            doctor_find_paths(doctor, words_intern("%s/%s", driver->places, driver->library));
        const char *path = paths->len ? paths->pdata[0] : NULL;
        if (path)
            report_library(doctor, path + strlen(doctor->root), path, driver->file, !*doctor->root);
    }
}

void doctor_examine_unregistered(struct doctor *doctor)
{
    if (!doctor->has_registry)
        return;
    g_autoptr(GPtrArray) elsewhere = g_ptr_array_new();
    examine_system_directory(doctor, elsewhere);
    for (size_t i = 0; i < G_N_ELEMENTS(known_drivers); i++) {
        const char *stem = stem_of(known_drivers[i].library);
        if (!doctor_find_driver(doctor, stem) && !g_ptr_array_find(elsewhere, stem, NULL))
            examine_driver(doctor, &known_drivers[i]);
    }
}

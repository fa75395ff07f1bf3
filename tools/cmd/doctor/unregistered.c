/* Drivers that are installed, but that the loader is not told of, as happens in containers. */
#include "cmd/doctor/doctor.h"
#include "output/words.h"
#include "trace/string_hash.h"

#define SYSTEM_DIRECTORY "/etc/OpenCL/vendors"

static const struct {
    const char *library, *file;
} known_drivers[] = {
    {"libnvidia-opencl.so.1", "nvidia.icd"},
    {"libamdocl64.so", "amdocl64.icd"},
    {"libigdrcl.so", "intel.icd"},
    {"libintelocl.so", "intel-cpu.icd"},
    {"libpocl.so.2", "pocl.icd"},
    {"libRusticlOpenCL.so.1", "rusticl.icd"},
    {"libMesaOpenCL.so.1", "mesa.icd"},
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
    if (!on_purpose) {
        finding->fix = "To use the system's drivers:";
        finding->command = "export OCL_ICD_VENDORS=" SYSTEM_DIRECTORY "/";
    }
}

static void examine_library(struct doctor *doctor, const char *library, const char *file)
{
    g_autoptr(probe) search = probe_locate(library);
    if (search->end != PROBE_FINISHED)
        return;
    const char *location = registry_location(&doctor->loader_rules);
    bool is_directory = g_file_test(location, G_FILE_TEST_IS_DIR);
    const char *directory = is_directory ? location : doctor->loader_rules.directory;
    g_autoptr(inventory) alone = doctor_probe_only(doctor, &library, 1);
    guint devices = alone ? alone->machine->devices->len : 0;
    struct finding *finding = findings_add(
        doctor->findings, devices ? FINDING_FAULT : FINDING_WARNING, "unregistered-driver",
        "The driver %s is installed, but no .icd file names it.%s", search->answer,
        devices ? words_intern(" It would add %s.", words_count(devices, "device")) : "");
    g_autofree char *path = g_build_filename(directory, file, NULL);
    const char *writing = doctor_register_command(library, path);
    finding->fix = "Register it:";
    finding->command =
        is_directory ? writing
                     : words_intern("sudo mkdir -p %s && %s", words_shell(directory), writing);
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
            examine_library(doctor, known_drivers[i].library, known_drivers[i].file);
    }
}

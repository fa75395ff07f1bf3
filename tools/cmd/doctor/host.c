/* What the kernel knows: GPUs on the bus, device nodes, and NVIDIA's module. */
#include "cmd/doctor/doctor.h"
#include "common/api/opencl.h"
#include "common/api/vendors.h"
#include "output/words.h"
#include "trace/string_hash.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#define NVIDIA_LIBRARY "libnvidia-opencl.so"

enum { PCI_DISPLAY_CLASS = 0x03, PCI_ACCELERATOR_CLASS = 0x12 };

static const struct gpu_vendor {
    uint64_t id;
    const char *name, *driver;
} gpu_vendors[] = {
    {VENDORS_NVIDIA_ID, "NVIDIA", "nvidia-opencl-icd on Debian, libnvidia-compute on Ubuntu"},
    {VENDORS_AMD_ID, "AMD",
     "ROCm's OpenCL runtime, or mesa-opencl-icd with RUSTICL_ENABLE=radeonsi"},
    {VENDORS_INTEL_ID, "Intel", "intel-opencl-icd"},
};

static const char *under_root(const struct doctor *doctor, const char *path)
{
    return words_intern("%s%s", doctor->root, path);
}

GPtrArray *doctor_find_paths(const struct doctor *doctor, const char *pattern)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    glob_t found;
    if (glob(under_root(doctor, pattern), GLOB_BRACE, NULL, &found) != 0)
        return paths;
    for (size_t i = 0; i < found.gl_pathc; i++)
        g_ptr_array_add(paths, g_strdup(found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

static uint64_t read_number(const char *directory, const char *name)
{
    g_autofree char *text = NULL;
    return g_file_get_contents(words_intern("%s/%s", directory, name), &text, NULL, NULL)
               ? g_ascii_strtoull(text, NULL, 0)
               : 0;
}

static bool offers_gpu_of(const struct doctor *doctor, uint64_t vendor)
{
    EACH_PTR(const struct machine_device, device, doctor->together->machine->devices)
        if (!machine_device_is_cpu(device) && device->facts->vendor_id == vendor)
            return true;
    return false;
}

static GPtrArray *gpus_on_bus(const struct doctor *doctor, uint64_t vendor)
{
    GPtrArray *addresses = g_ptr_array_new();
    g_autoptr(GPtrArray) paths = doctor_find_paths(doctor, "/sys/bus/pci/devices/*");
    EACH_PTR(const char, path, paths) {
        uint64_t class = read_number(path, "class") >> 16;
        /* AMD's Instinct cards are accelerators. Intel's are NPUs, which have no OpenCL. */
        bool is_gpu = class == PCI_DISPLAY_CLASS ||
                      (class == PCI_ACCELERATOR_CLASS && vendor == VENDORS_AMD_ID);
        if (is_gpu && read_number(path, "vendor") == vendor)
            words_add(addresses, string_intern(basename(path)));
    }
    return addresses;
}

/* Whether one is of Gen8, Gen9 or Gen11, going by the first byte of its PCI device id. */
static bool has_legacy_intel_gpu(const struct doctor *doctor, const GPtrArray *addresses)
{
    static const uint8_t families[] = {0x16, 0x19, 0x1a, 0x31, 0x3e, 0x45,
                                       0x4e, 0x59, 0x5a, 0x8a, 0x98, 0x9b};
    EACH_PTR(const char, address, addresses) {
        const char *path = under_root(doctor, words_intern("/sys/bus/pci/devices/%s", address));
        if (memchr(families, (uint8_t)(read_number(path, "device") >> 8), sizeof families))
            return true;
    }
    return false;
}

/* Mesa's drivers need only the render node. */
static void examine_amd_node(struct doctor *doctor, enum finding_severity severity)
{
    const char *node = under_root(doctor, "/dev/kfd");
    if (!doctor_find_driver(doctor, "libamdocl") || g_file_test(node, G_FILE_TEST_EXISTS))
        return;
    struct finding *finding =
        findings_add(doctor->findings, severity, "amd-kfd-missing",
                     "There is no %s, which ROCm's OpenCL driver needs.", node);
    finding->fix =
        "Start a container with --device /dev/kfd --device /dev/dri. On a host, load the "
        "kernel's driver:";
    finding->command = "sudo modprobe amdgpu";
}

/* Beside a GPU that works, one that has no driver is most often an integrated one, left unused. */
static void examine_vendor(struct doctor *doctor, const struct gpu_vendor *vendor)
{
    g_autoptr(GPtrArray) addresses = gpus_on_bus(doctor, vendor->id);
    if (!addresses->len || offers_gpu_of(doctor, vendor->id))
        return;
    bool has_another = false;
    for (size_t i = 0; i < G_N_ELEMENTS(gpu_vendors); i++)
        has_another |= offers_gpu_of(doctor, gpu_vendors[i].id);
    enum finding_severity severity = has_another ? FINDING_WARNING : FINDING_FAULT;
    const char *driver = vendor->driver;
    if (vendor->id == VENDORS_AMD_ID)
        examine_amd_node(doctor, severity);
    if (vendor->id == VENDORS_INTEL_ID && has_legacy_intel_gpu(doctor, addresses))
        driver = "intel-opencl-icd-legacy1, since intel-opencl-icd dropped Gen8 to Gen11 in "
                 "version 24.35";
    findings_add(doctor->findings, severity, "gpu-not-offered",
                 "The PCI bus has %s from %s (%s), but no platform offers one.%s",
                 words_count(addresses->len, "GPU"), vendor->name, words_join(addresses),
                 doctor_visibility_sentence())
        ->fix =
        words_intern("If no other finding explains it, install its OpenCL driver: %s. A container "
                     "must also be started with the GPU.",
                     driver);
}

static void report_denied(struct doctor *doctor, const char *path, int error)
{
    struct stat status = {0};
    stat(path, &status);
    const struct group *group = getgrgid(status.st_gid);
    const char *name = group ? group->gr_name : words_intern("%u", (unsigned)status.st_gid);
    struct finding *finding =
        findings_add(doctor->findings, FINDING_FAULT, "device-node-denied",
                     "This user cannot open %s: %s. Its mode is %04o, and its group is %s.", path,
                     g_strerror(error), (unsigned)status.st_mode & 0777, name);
    if (error == EPERM) {
        finding->fix = "A container or a job scheduler withholds it. Ask that for the device.";
    } else if (status.st_gid != 0 && (status.st_mode & 0060) == 0060) {
        finding->fix = "Join that group, and log in again:";
        finding->command = words_intern("sudo usermod -aG %s \"$USER\"", name);
    } else {
        finding->fix = "Change its mode, and to make that last, add a udev rule:";
        finding->command = words_intern("sudo chmod a+rw %s", words_shell(path));
    }
    /* A scheduler that gives a job some of the GPUs denies it the rest, as it should. */
    for (size_t i = 0; error == EPERM && i < G_N_ELEMENTS(gpu_vendors); i++)
        if (offers_gpu_of(doctor, gpu_vendors[i].id))
            finding->severity = FINDING_NOTE;
}

/* Only opening a node shows what a control group denies. */
static void examine_nodes(struct doctor *doctor)
{
    /* NVIDIA's driver needs no render node. */
    bool render_matters = !offers_gpu_of(doctor, VENDORS_NVIDIA_ID);
    g_autoptr(GPtrArray) paths =
        doctor_find_paths(doctor, "/dev/{dri/renderD*,kfd,nvidia[0-9]*,nvidiactl,nvidia-uvm}");
    EACH_PTR(const char, path, paths) {
        if (!render_matters && g_str_has_prefix(basename(path), "renderD"))
            continue;
        int node = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
        if (node >= 0)
            close(node);
        else if (errno == EACCES || errno == EPERM)
            report_denied(doctor, path, errno);
    }
}

/* The first thing in the text that looks like 580.65 or 580.65.06, or NULL. */
static const char *nvidia_version_in(const char *text)
{
    g_autoptr(GRegex) pattern = g_regex_new("[0-9]{3,}\\.[0-9]+(\\.[0-9]+)?", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *version =
        g_regex_match(pattern, text, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
    return string_intern(version);
}

static void examine_nvidia_module(struct doctor *doctor)
{
    const struct doctor_driver *driver = doctor_find_driver(doctor, NVIDIA_LIBRARY);
    if (!driver || !*driver->path || offers_gpu_of(doctor, VENDORS_NVIDIA_ID))
        return;
    const char *version_file = under_root(doctor, "/proc/driver/nvidia/version");
    const char *memory_node = under_root(doctor, "/dev/nvidia-uvm");
    g_autofree char *text = NULL;
    g_autofree char *library = realpath(driver->path, NULL);
    bool is_loaded = g_file_get_contents(version_file, &text, NULL, NULL);
    const char *module = is_loaded ? nvidia_version_in(text) : NULL;
    const char *wanted = library ? nvidia_version_in(basename(library)) : NULL;
    struct finding *finding;
    if (!is_loaded) {
        finding = findings_add(
            doctor->findings, FINDING_FAULT, "nvidia-module-missing",
            "NVIDIA's driver is registered, but its kernel module is not loaded: there is no %s.",
            version_file);
        finding->fix =
            "Load it. If that fails, it is not built for this kernel, or Secure Boot refuses it.";
        finding->command = "sudo modprobe nvidia";
    } else if (module && wanted && module != wanted) {
        finding =
            findings_add(doctor->findings, FINDING_FAULT, "nvidia-version-mismatch",
                         "NVIDIA's kernel module is version %s, but its library %s is version %s.",
                         module, library, wanted);
        finding->fix = "After an upgrade, reboot. In a container, use the host's library.";
    } else if (!g_file_test(memory_node, G_FILE_TEST_EXISTS)) {
        finding = findings_add(doctor->findings, FINDING_FAULT, "nvidia-uvm-missing",
                               "There is no %s, which NVIDIA's OpenCL driver needs.", memory_node);
        finding->fix = "Load that module and make its node, on the host if this is a container:";
        finding->command = "sudo nvidia-modprobe -u -c 0";
    }
}

void doctor_examine_host(struct doctor *doctor)
{
    examine_nodes(doctor);
    examine_nvidia_module(doctor);
    for (size_t i = 0;
         doctor->together->probe->end == PROBE_FINISHED && i < G_N_ELEMENTS(gpu_vendors); i++)
        examine_vendor(doctor, &gpu_vendors[i]);
}

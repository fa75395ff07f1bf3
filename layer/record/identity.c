#include "record/identity.h"

#include "common/settings/trace_path.h"
#include "os/small_file.h"
#include "record/config.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { COMMAND_LINE_BYTES = 4096, START_TIME_FIELD = 22 };

/* Only variables that steer loaders, drivers or the choice of device: others may hold secrets. */
static const char *const allowed_variables[] = {
    "OCL_ICD_*",
    "OPENCL_LAYER*",
    "OPENCL_VENDOR_PATH=*",
    "LD_PRELOAD=*",
    "LD_LIBRARY_PATH=*",
    "POCL_DEVICES=*",
    "POCL_CACHE_DIR=*",
    "POCL_KERNEL_CACHE=*",
    "POCL_EXTRA_BUILD_FLAGS=*",
    "POCL_MAX_PTHREAD_COUNT=*",
    "POCL_CPU_MAX_CU_COUNT=*",
    "RUSTICL_ENABLE=*",
    "RUSTICL_DEVICE_TYPE=*",
    "RUSTICL_FEATURES=*",
    "CL_CONFIG_CPU_*",
    "CL_CONFIG_DEVICES=*",
    "CUDA_VISIBLE_DEVICES=*",
    "CUDA_DEVICE_ORDER=*",
    "CUDA_CACHE_DISABLE=*",
    "NVIDIA_VISIBLE_DEVICES=*",
    "NVIDIA_DRIVER_CAPABILITIES=*",
    "ROCR_VISIBLE_DEVICES=*",
    "HIP_VISIBLE_DEVICES=*",
    "GPU_DEVICE_ORDINAL=*",
    "AMD_OCL_BUILD_OPTIONS*",
    "ZE_AFFINITY_MASK=*",
    "ONEAPI_DEVICE_SELECTOR=*",
    "OPENCV_OPENCL_DEVICE=*",
    "OPENCV_OPENCL_RUNTIME=*",
    "PYOPENCL_CTX=*",
    "PYOPENCL_BUILD_OPTIONS=*",
    "PYOPENCL_NO_CACHE=*",
};

static void add_variables(struct note *note)
{
    for (char **entry = config.assignments; entry && *entry; entry++)
        note_text(note, "variable", *entry);
    for (char **entry = environ; entry && *entry; entry++)
        for (size_t i = 0; i < COUNT_OF(allowed_variables); i++)
            if (**entry == *allowed_variables[i] && fnmatch(allowed_variables[i], *entry, 0) == 0)
                note_text(note, "variable", *entry);
}

static void add_command_line(struct note *note)
{
    char text[COMMAND_LINE_BYTES];
    ssize_t linked = readlink("/proc/self/exe", text, sizeof text);
    if (linked > 0)
        note_bytes(note, "executable", text, (size_t)linked);
    size_t length = small_file_read("/proc/self/cmdline", text, sizeof text);
    for (const char *at = text; at < text + length; at += strlen(at) + 1)
        note_text(note, "argument", at);
}

static void add_start_time(struct note *note)
{
    char status[1024];
    small_file_read("/proc/self/stat", status, sizeof status);
    const char *at = strrchr(status, ')'); /* the end of field 2, a name that may have spaces */
    for (int field = 2; at && field < START_TIME_FIELD; field++)
        at = strchr(at + 1, ' ');
    if (at)
        note_number(note, "started", strtoull(at, NULL, 10));
}

struct note identity_describe(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    long rank = trace_path_rank();

    struct note note = note_new("process");
    note_number(&note, "pid", (uint64_t)getpid());
    note_number(&note, "parent_pid", (uint64_t)getppid());
    add_start_time(&note);
    note_text(&note, "host", host);
    note_text(&note, "program", program_invocation_short_name);
    note_text(&note, "directory", config.directory);
    add_command_line(&note);
    add_variables(&note);
    if (rank >= 0)
        note_number(&note, "rank", (uint64_t)rank);
    note_number(&note, "pointer_bytes", sizeof(void *));
    note_text(&note, "version", OCLTRACE_VERSION);
    note_text(&note, "purpose", config.settings.purpose);
    return note;
}

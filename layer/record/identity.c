#include "record/identity.h"

#include "common/settings/trace_path.h"
#include "os/files.h"
#include "os/task.h"
#include "record/command_line.h"
#include "record/config.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
        if (fnmatch("OCLTRACE_CENSUS=*", *entry, 0) != 0 &&
            fnmatch("OCLTRACE_COMMAND=*", *entry, 0) != 0)
            note_text(note, "variable", *entry);
    for (char **entry = environ; entry && *entry; entry++)
        for (size_t i = 0; i < COUNT_OF(allowed_variables); i++)
            if (**entry == *allowed_variables[i] && fnmatch(allowed_variables[i], *entry, 0) == 0)
                note_text(note, "variable", *entry);
}

static void add_command_line(struct note *note)
{
    struct command_line line;
    command_line_read(&line);
    char *executable = files_absolute("/proc/self/exe");
    note_text(note, "program", line.program);
    note_text(note, "executable", executable);
    free(executable);
    if (line.under_wine)
        note_text(note, "argument", "wine");
    for (const char *at = line.words; at < line.words + line.length; at += strlen(at) + 1)
        note_text(note, "argument", at);
}

static void add_run_command(struct note *note)
{
    const char *item = config.settings.command, *end;
    for (; item && (end = strchr(item, COMMAND_END)); item = end + 1) {
        if (*item == COMMAND_OPTION || *item == COMMAND_WORD)
            note_bytes(note, *item == COMMAND_WORD ? "run_word" : "run_option", item + 1,
                       (size_t)(end - item - 1));
        else if (*item == COMMAND_CUT)
            note_number(note, "run_cut", 1);
    }
}

static bool is_forked_after_use;

void identity_enter_child(bool parent_used_opencl)
{
    is_forked_after_use = parent_used_opencl;
}

struct note identity_describe(void)
{
    struct task_process self = task_process();
    long rank = trace_path_rank();

    struct note note = note_new("process");
    note_number(&note, "pid", self.pid);
    note_number(&note, "parent_pid", self.parent_pid);
    if (self.started)
        note_number(&note, "started", self.started);
    if (is_forked_after_use)
        note_number(&note, "forked_after_use", 1);
    note_text(&note, "host", self.host);
    note_text(&note, "directory", config.directory);
    add_command_line(&note);
    add_run_command(&note);
    add_variables(&note);
    if (rank >= 0)
        note_number(&note, "rank", (uint64_t)rank);
    note_number(&note, "pointer_bytes", sizeof(void *));
    note_text(&note, "version", OCLTRACE_VERSION);
    note_text(&note, "purpose", config.settings.purpose);
    return note;
}

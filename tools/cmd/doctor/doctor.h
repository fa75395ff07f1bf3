/* Why a platform or a device is missing. Each examination adds to the findings. */
#pragma once

#include "cmd/audit/inventory.h"
#include "common/drivers/registry.h"
#include "output/findings.h"

#define SYSTEM_DIRECTORY "/etc/OpenCL/vendors"

/* A registered driver. The text is interned. */
struct doctor_driver {
    const char *source, *library;
    int read_error;
    const char *path;  /* of the library, if it loads; else "" */
    const char *state; /* in a few words, for the table */
    bool works_alone;
    inventory *alone; /* NULL if it was not probed */
};

struct doctor {
    GPtrArray *findings;
    const char *root;   /* under which /dev, /proc and /sys are read */
    const char *loader; /* the path of the one that is examined; NULL if there is none */
    bool has_registry;  /* it is an ICD loader, and these are its rules: */
    struct registry_loader loader_rules;
    bool lacks_slash;
    GPtrArray *drivers; /* of struct doctor_driver * */
    inventory *together;
    bool left_drivers_out; /* of `together`, because they crash or hang */
};

/* Judges the loader and the variables that steer it. Unless `loader` is set, it is the system's,
 * which `search` has looked for. */
void doctor_examine_loader(struct doctor *doctor, const probe *search);

/* Probes each registered driver alone, and then all together. */
void doctor_examine_drivers(struct doctor *doctor);
void doctor_free_driver(void *driver);

/* Probes with a directory that registers only these libraries. NULL if that cannot be done. */
inventory *doctor_probe_only(const struct doctor *doctor, const char *const *libraries,
                             size_t count);

/* Platforms that have no device, and a machine that has no platform. */
void doctor_examine_platforms(struct doctor *doctor);

/* " NAME=VALUE is set, ..." for the variables that hide devices from drivers, or "". */
const char *doctor_visibility_sentence(void);

/* Well-known drivers that are installed, and that this loader is not told of. */
void doctor_examine_unregistered(struct doctor *doctor);

/* Gives a finding the fix that points the loader at the system's directory. */
void doctor_advise_system_drivers(struct finding *finding);

/* GPUs, device nodes and NVIDIA's kernel module. */
void doctor_examine_host(struct doctor *doctor);

/* A new list of the paths under the root that match a shell pattern, which may have braces. */
GPtrArray *doctor_find_paths(const struct doctor *doctor, const char *pattern);

/* Reports a file that the loader cannot read or will misread. Returns whether it did. */
bool doctor_judge_icd_file(struct doctor *doctor, struct doctor_driver *driver);

/* Explains the linker's message for a driver: sets the finding's evidence and its fix. */
void doctor_explain_load_error(struct finding *finding, const char *source, const char *path,
                               const char *error);

/* The first registered driver whose library's name has that part, or NULL. */
const struct doctor_driver *doctor_find_driver(const struct doctor *doctor, const char *part);

/* A command that makes `file` name `library`. */
const char *doctor_register_command(const char *library, const char *file);

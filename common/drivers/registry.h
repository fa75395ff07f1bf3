/* The drivers that are registered with an ICD loader, read as that loader reads them. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* The variables that some loader reads. */
#define REGISTRY_VARIABLES(X)   \
    X(OCL_ICD_VENDORS)          \
    X(OCL_ICD_FILENAMES)        \
    X(OPENCL_VENDOR_PATH)       \
    X(OPENCL_LAYERS)            \
    X(OPENCL_LAYER_PATH)        \
    X(OCL_ICD_PLATFORM_SORT)    \
    X(OCL_ICD_DEFAULT_PLATFORM) \
    X(OCL_ICD_ASSUME_ICD_EXTENSION)

enum registry_variable {
#define REGISTRY_ENUMERATOR(name) REGISTRY_##name,
    REGISTRY_VARIABLES(REGISTRY_ENUMERATOR)
#undef REGISTRY_ENUMERATOR
        REGISTRY_VARIABLE_COUNT
};

extern const char *const registry_variables[REGISTRY_VARIABLE_COUNT];

enum registry_family {
    REGISTRY_OCL_ICD,     /* takes a file's first line; OCL_ICD_VENDORS may name a file */
    REGISTRY_KHRONOS,     /* takes the whole file, less one final newline */
    REGISTRY_KHRONOS_OLD, /* the same, and puts no slash after the directory; NVIDIA ships it */
};

struct registry_loader {
    enum registry_family family;
    bool reads[REGISTRY_VARIABLE_COUNT];
    char directory[PATH_MAX]; /* where it looks when no variable says otherwise */
};

struct registry_entry {
    const char *source;  /* the .icd file, or the name of the variable that names the library */
    const char *library; /* exactly what the loader gives dlopen */
    int error;           /* why the file cannot be read, or 0 */
};

typedef void registry_visit(const struct registry_entry *entry, void *context);

/* Learns a loader's habits from the strings in its file, without loading it. Fails for a file
 * that is not an ICD loader. */
bool registry_read_loader(const char *path, struct registry_loader *loader);

/* The directory, or under ocl-icd perhaps the file, that the loader reads in this environment. */
const char *registry_location(const struct registry_loader *loader);

/* Visits the drivers that the loader tries in this environment. */
void registry_list(const struct registry_loader *loader, registry_visit *visit, void *context);

/* Visits the .icd files of one directory, whatever the environment says. */
void registry_list_directory(const struct registry_loader *loader, const char *directory,
                             registry_visit *visit, void *context);

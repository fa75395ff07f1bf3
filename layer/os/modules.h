/* Questions to the dynamic linker. None leaves an error behind for the program's dlerror(). */
#pragma once

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef void *dlsym_function(void *handle, const char *name);

/* The dlsym that the program would have called without us. */
dlsym_function *modules_real_dlsym(void);

/* dlsym, where RTLD_NEXT means what follows this library. It never gives our own exports. */
void *modules_find(void *handle, const char *name);

/* Whether no other definition comes before our export. */
bool modules_finds_us_first(const char *name);

/* The pointers are valid while the module is loaded. */
struct module {
    uintptr_t start, end;
    const char *name; /* empty for the program itself */
    size_t place;     /* in the order of loading; the program is 0 */
    uintptr_t bias;
    const ElfW(Dyn) * dynamic; /* may be NULL */
    const ElfW(Phdr) * segments;
    size_t segment_count;
};

bool modules_at(const void *address, struct module *module);
bool modules_in_place(size_t place, struct module *module);

/* Another module may lie in a gap between two segments of one that the kernel has mapped. */
struct module_segment {
    uintptr_t start, size;
};

/* The module's segment that holds the address. Its size is 0 if there is none. */
struct module_segment modules_segment(const struct module *module, const void *address);

static inline bool modules_segment_holds(struct module_segment segment, const void *address)
{
    return (uintptr_t)address - segment.start < segment.size;
}

static inline bool modules_contains(const struct module *module, const void *address)
{
    return modules_segment(module, address).size;
}

bool modules_is_ours(const void *address);

/* Takes the modules that are loaded by now for the initial ones, the first time. */
void modules_mark_initial(void);

/* Whether the module came with the program, and not by a later dlopen. */
bool modules_is_initial(const struct module *module);

/* Changes whenever a module is unloaded, after which an address may belong to another. */
uint64_t modules_generation(void);

/* A handle for dlsym that covers the module and its dependencies, to be closed, or NULL. This and
 * the next two are only for a module that is in use, since they run any pending constructors. */
void *modules_open(const struct module *module);

/* A handle under which there is no OpenCL. It need not be closed. */
void *modules_libc(void);

/* The dlclose that the program would have called without us. */
int modules_close(void *handle);

/* dlsym in the module and its dependencies. */
void *modules_symbol(const struct module *module, const char *name);

/* Keeps the module loaded for good. */
void modules_pin(const struct module *module);

/* A new string: absolute, and without links, if the file is still there. */
char *modules_path(const struct module *module);

/* The path of a library that is loaded, or else a new string with the linker's error, if any. */
struct module_lookup {
    const char *path;
    char *error;
};

/* Takes dlopen's arguments. What it loads stays loaded. */
struct module_lookup modules_look_up(const char *name, int flags);

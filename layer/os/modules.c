#include "os/modules.h"

#include "os/compiler.h"
#include "os/files.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#if defined(__x86_64__)
#define OLDEST_GLIBC "GLIBC_2.2.5"
#elif defined(__i386__)
#define OLDEST_GLIBC "GLIBC_2.0"
#elif defined(__aarch64__)
#define OLDEST_GLIBC "GLIBC_2.17"
#endif

extern INTERNAL const char image_start[] __asm__("__ehdr_start");
extern INTERNAL const char image_end[] __asm__("_end");

static atomic_size_t last_initial = SIZE_MAX;

/* Sanitizers call dlsym before they are ready for instrumented code. */
__attribute__((no_sanitize("address", "thread", "undefined"))) dlsym_function *
modules_real_dlsym(void)
{
    static dlsym_function *volatile real;
    if (!real) {
        dlsym_function *of_libc = (dlsym_function *)dlvsym(RTLD_NEXT, "dlsym", OLDEST_GLIBC);
        real = (dlsym_function *)of_libc(RTLD_NEXT, "dlsym");
    }
    return real;
}

bool modules_is_ours(const void *address)
{
    uintptr_t start = (uintptr_t)image_start;
    return modules_segment_holds((struct module_segment){start, (uintptr_t)image_end - start},
                                 address);
}

struct module_segment modules_segment(const struct module *module, const void *address)
{
    if ((uintptr_t)address - module->start >= module->end - module->start)
        return (struct module_segment){0};
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *header = &module->segments[i];
        struct module_segment segment = {module->bias + header->p_vaddr, header->p_memsz};
        if (header->p_type == PT_LOAD && modules_segment_holds(segment, address))
            return segment;
    }
    return (struct module_segment){0};
}

void *modules_find(void *handle, const char *name)
{
    void *found = modules_real_dlsym()(handle, name);
    if (!found)
        dlerror();
    return modules_is_ours(found) ? NULL : found;
}

bool modules_finds_us_first(const char *name)
{
    return modules_is_ours(modules_real_dlsym()(RTLD_DEFAULT, name));
}

/* A child that is forked during a walk would inherit the dynamic linker's lock, taken. */
static pthread_mutex_t walking = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void hold_walks(void)
{
    pthread_mutex_lock(&walking);
}

static void allow_walks(void)
{
    pthread_mutex_unlock(&walking);
}

static void allow_walks_in_child(void)
{
    walking = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

static bool iterate(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument)
{
    hold_walks();
    bool found = dl_iterate_phdr(visit, argument);
    allow_walks();
    return found;
}

static struct module describe(const struct dl_phdr_info *info, size_t place)
{
    struct module module = {UINTPTR_MAX,     0,    info->dlpi_name, place,
                            info->dlpi_addr, NULL, info->dlpi_phdr, info->dlpi_phnum};
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD) {
            module.start = start < module.start ? start : module.start;
            module.end = end > module.end ? end : module.end;
        }
        if (segment->p_type == PT_DYNAMIC)
            module.dynamic = (const ElfW(Dyn) *)start;
    }
    return module;
}

/* Stops at the module that holds `address` or is in `place`. */
struct walk {
    const void *address;
    size_t place, passed;
    struct module *found;
};

static int visit(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct walk *walk = argument;
    *walk->found = describe(info, walk->passed++);
    return walk->found->place == walk->place || modules_contains(walk->found, walk->address);
}

bool modules_at(const void *address, struct module *module)
{
    return iterate(visit, &(struct walk){address, SIZE_MAX, 0, module});
}

bool modules_in_place(size_t place, struct module *module)
{
    return iterate(visit, &(struct walk){NULL, place, 0, module});
}

void modules_mark_initial(void)
{
    if (last_initial != SIZE_MAX)
        return;
    struct module last = {0};
    modules_in_place(SIZE_MAX, &last);
    last_initial = last.place;
}

__attribute__((constructor)) static void on_load(void)
{
    pthread_atfork(hold_walks, allow_walks, allow_walks_in_child);
    modules_mark_initial();
}

bool modules_is_initial(const struct module *module)
{
    return module->place <= last_initial;
}

static int read_unloads(struct dl_phdr_info *info, size_t size, void *unloads)
{
    (void)size;
    *(uint64_t *)unloads = info->dlpi_subs;
    return 1;
}

uint64_t modules_generation(void)
{
    uint64_t unloads = 0;
    iterate(read_unloads, &unloads);
    return unloads;
}

static void *reopen(const struct module *module, int flags)
{
    void *handle = dlopen(*module->name ? module->name : NULL, RTLD_LAZY | RTLD_NOLOAD | flags);
    if (!handle)
        dlerror();
    return handle;
}

void *modules_open(const struct module *module)
{
    return reopen(module, 0);
}

void *modules_libc(void)
{
    return reopen(&(struct module){.name = LIBC_SO}, 0);
}

void modules_pin(const struct module *module)
{
    reopen(module, RTLD_NODELETE);
}

void *modules_symbol(const struct module *module, const char *name)
{
    void *handle = modules_open(module);
    if (!handle)
        return NULL;
    void *found = modules_find(handle, name);
    modules_close(handle);
    return found;
}

int modules_close(void *handle)
{
    typedef int dlclose_function(void *handle);
    static dlclose_function *_Atomic real;
    if (!real)
        real = (dlclose_function *)modules_find(RTLD_NEXT, "dlclose");
    return real(handle);
}

char *modules_path(const struct module *module)
{
    char *absolute = files_absolute(*module->name ? module->name : "/proc/self/exe");
    return absolute ? absolute : strdup(module->name);
}

struct module_lookup modules_look_up(const char *name, int flags)
{
    struct link_map *map;
    void *handle = dlopen(name, flags);
    if (!handle) {
        const char *error = dlerror();
        return (struct module_lookup){.error = error ? strdup(error) : NULL};
    }
    struct module_lookup found = {dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "",
                                  NULL};
    if (flags & RTLD_NOLOAD)
        modules_close(handle);
    return found;
}

/* The private unwinder asks glibc 2.35's _dl_find_object() for each frame's tables. The linker
 * sends that question here, so that an older glibc can answer it too. */
#include "os/compiler.h"
#include "os/modules.h"

/* The start of glibc's struct dl_find_object. */
struct found_object {
    uint64_t flags;
    uintptr_t start, end;
    const void *link_map;
    uintptr_t frame_table;
#ifdef __i386__
    const void *data_base;
#endif
};

typedef int object_finder(const void *address, struct found_object *found);

extern EXPORTED object_finder glibc_find_object __asm__("__real__dl_find_object")
    __attribute__((weak));
object_finder unwinder_find_object __asm__("__wrap__dl_find_object");

__attribute__((used)) int unwinder_find_object(const void *address, struct found_object *found)
{
    if (glibc_find_object)
        return glibc_find_object(address, found);
    struct module module;
    if (!modules_at(address, &module))
        return -1;
    *found = (struct found_object){.start = module.start, .end = module.end};
    for (size_t i = 0; i < module.segment_count; i++)
        if (module.segments[i].p_type == PT_GNU_EH_FRAME)
            found->frame_table = module.bias + module.segments[i].p_vaddr;
    return 0;
}

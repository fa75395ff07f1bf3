/* The way in for programs that open the loader themselves.
 *
 * RTLD_NEXT and RTLD_DEFAULT depend on dlsym's return address, so a lookup that is not ours must
 * reach the real dlsym by a true tail call. C cannot promise one, hence the stubs at the end: they
 * ask dlsym_choose() where to go, and jump there with the stack as they found it. */
#include "entry/loaders.h"
#include "entry/pointers.h"
#include "os/compiler.h"
#include "os/errno_guard.h"
#include "os/modules.h"
#include "os/symbols.h"

#include <dlfcn.h>
#include <string.h>

INTERNAL dlsym_function *dlsym_choose(void *handle, const char *name, const void *caller);

/* Loaders, and shims like them, must get the real functions of the libraries behind them. */
static bool is_loader(const void *caller)
{
    struct module module;
    return modules_at(caller, &module) && *module.name &&
           symbols_defines(&module, "clGetPlatformIDs");
}

/* A loader that is linked into a program, with its symbols hidden, shows itself only by what it
 * asks of a driver first. Some drivers export all that a loader does. */
static bool is_probe(enum call_id id, const void *real)
{
    struct module module;
    return (id == CALL_clGetExtensionFunctionAddress || id == CALL_clGetPlatformInfo) &&
           modules_at(real, &module) && !strstr(basename(module.name), "libOpenCL");
}

static struct loader *loader_of(void *handle, enum call_id id, const void *real)
{
    for (struct loader *loader = loaders_newest(); loader; loader = loader->next)
        if (loader->way == WAY_DLSYM && !loader->unloaded && id < (enum call_id)CALL_CORE_COUNT &&
            loader->core[id].real == real)
            return loader;
    return is_probe(id, real) ? NULL : loaders_add_scope(WAY_DLSYM, handle);
}

/* Looks again last, so that dlerror() says what it would have said. */
static void *look_up_and_wrap(void *handle, const char *name)
{
    struct errno_guard guard = errno_guard_begin();
    void *real = modules_find(handle, name);
    struct loader *loader = real ? loader_of(handle, api_find(name), real) : NULL;
    void *wrapped = loader ? pointers_wrap(loader, NULL, name, real) : NULL;
    errno_guard_end(guard);
    void *found = modules_real_dlsym()(handle, name);
    return wrapped ? wrapped : found;
}

/* Our exports must not make OpenCL appear in a process that has none. The lookup has to fail as the
 * program's would have, and older glibc leaves no error for dlerror() after RTLD_NEXT. */
static void *look_up_past_us(void *handle, const char *name)
{
    if (handle != RTLD_NEXT)
        return modules_real_dlsym()(modules_libc(), name);
    void *found = modules_real_dlsym()(RTLD_NEXT, name);
    __asm__ volatile("" : "+r"(found)); /* no tail call: RTLD_NEXT must mean "after us" */
    return found;
}

/* Modules that came with the program are searched in the order of their loading. */
static bool is_next(const char *name, const struct module *asking)
{
    struct module module;
    for (size_t place = asking->place + 1; modules_in_place(place, &module); place++) {
        if (modules_is_ours((const void *)module.start))
            return true;
        if (symbols_defines(&module, name))
            return false;
    }
    return false;
}

/* Whether the real dlsym would come upon our export, and upon nothing without it. */
static bool finds_only_us(void *handle, const char *name, const void *caller)
{
    struct module asking, any;
    if (!modules_at(caller, &asking) || modules_find(RTLD_NEXT, name))
        return false;
    if (handle == RTLD_NEXT)
        return is_next(name, &asking);
    if (!modules_is_ours(modules_real_dlsym()(handle, name)))
        return false;
    /* For a module that was opened later, the default scope goes on into its own dependencies. */
    return handle != RTLD_DEFAULT || !symbols_search(name, 0, &any) ||
           !modules_symbol(&asking, name);
}

static __attribute__((noinline)) dlsym_function *choose_for_opencl(void *handle, const char *name,
                                                                   const void *caller)
{
    enum call_id id = api_find(name);
    if (id < (enum call_id)CALL_CORE_COUNT && finds_only_us(handle, name, caller))
        return look_up_past_us;
    if (id == CALL_COUNT || handle == RTLD_NEXT || handle == RTLD_DEFAULT || is_loader(caller))
        return modules_real_dlsym();
    return look_up_and_wrap;
}

__attribute__((used, no_sanitize("address", "thread", "undefined"))) dlsym_function *
dlsym_choose(void *handle, const char *name, const void *caller)
{
    if (name[0] != 'c' || name[1] != 'l' || name[2] < 'A' || name[2] > 'Z')
        return modules_real_dlsym();
    struct errno_guard guard = errno_guard_begin();
    dlsym_function *chosen = choose_for_opencl(handle, name, caller);
    errno_guard_end(guard);
    return chosen;
}

#define STUB(body)                                                                   \
    __asm__(".pushsection .text\n.p2align 4\n.globl dlsym\n.type dlsym, %function\n" \
            "dlsym:\n.cfi_startproc\n" body ".cfi_endproc\n.size dlsym, .-dlsym\n.popsection\n")

#if defined(__x86_64__)
STUB("endbr64\n"
     "mov (%rsp), %rdx\n"
     "sub $24, %rsp\n.cfi_adjust_cfa_offset 24\n"
     "mov %rdi, (%rsp)\n"
     "mov %rsi, 8(%rsp)\n"
     "call dlsym_choose\n"
     "mov (%rsp), %rdi\n"
     "mov 8(%rsp), %rsi\n"
     "add $24, %rsp\n.cfi_adjust_cfa_offset -24\n"
     "jmp *%rax\n");
#elif defined(__i386__)
STUB("endbr32\n"
     "pushl (%esp)\n.cfi_adjust_cfa_offset 4\n"
     "pushl 12(%esp)\n.cfi_adjust_cfa_offset 4\n"
     "pushl 12(%esp)\n.cfi_adjust_cfa_offset 4\n"
     "call dlsym_choose\n"
     "add $12, %esp\n.cfi_adjust_cfa_offset -12\n"
     "jmp *%eax\n");
#elif defined(__aarch64__)
STUB("hint 34\n" /* bti c */
     "stp x29, x30, [sp, -32]!\n.cfi_adjust_cfa_offset 32\n.cfi_offset x30, -24\n"
     "stp x0, x1, [sp, 16]\n"
     "mov x2, x30\n"
     "bl dlsym_choose\n"
     "mov x16, x0\n"
     "ldp x0, x1, [sp, 16]\n"
     "ldp x29, x30, [sp], 32\n.cfi_adjust_cfa_offset -32\n.cfi_restore x30\n"
     "br x16\n");
#else
#error "This processor needs a dlsym stub here, and a cycle counter in record/clock.h."
#endif

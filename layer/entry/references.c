/* Mends each module's references to OpenCL, which the dynamic linker binds to our exports whatever
 * it would have bound them to without us. A weak one that would have been NULL becomes NULL. One
 * that would have led to a local loader gets a pointer for that loader alone, which stays right
 * through tail calls and when it is passed around. What this misses is routed by its caller.
 *
 * The moment for it is after a module's relocation and before its constructors. Just then the
 * start-up code that compilers link into every module calls __gmon_start__, if anyone defines it.
 */
#include "entry/callers.h"
#include "entry/loaders.h"
#include "entry/thunks.h"
#include "os/compiler.h"
#include "os/errno_guard.h"
#include "os/symbols.h"

#include <string.h>

EXPORTED void on_module_start(void) __asm__("__gmon_start__");

static bool is_defined_for(const struct module *module, const char *name)
{
    struct module found;
    if (modules_is_initial(module))
        return symbols_search(name, 0, &found) && modules_is_initial(&found);
    return modules_find(RTLD_NEXT, name) || modules_symbol(module, name);
}

/* What is learnt of a module at its first reference to OpenCL. */
struct mending {
    const struct module *module;
    const struct caller *caller;
    struct loader *own; /* among its dependencies, where RTLD_DEEPBIND looks first */
};

static void meet(struct mending *mending)
{
    callers_refresh();
    mending->caller = callers_find((const void *)mending->module->start);
    if (mending->caller && !mending->caller->is_runtime)
        mending->own = loaders_add_dependency(mending->module);
}

/* NULL leaves the reference as it is. */
static struct loader *loader_for(const struct mending *mending, const struct reference *reference,
                                 enum call_id id)
{
    struct loader *own = mending->own, *usual = mending->caller->loader;
    if (own && *reference->slot == own->core[id].real)
        return own;
    if (!usual || usual->is_initial)
        return NULL;
    if (modules_is_ours(*reference->slot))
        return usual;
    /* Where a lazy one will lead is certain only if nothing else could come first. */
    bool is_unbound = reference->is_call && modules_contains(mending->module, *reference->slot);
    return is_unbound && (!own || own == usual) && modules_finds_us_first(reference->name) ? usual
                                                                                           : NULL;
}

static void mend(const struct reference *reference, void *argument)
{
    struct mending *mending = argument;
    if (reference->definition || strncmp(reference->name, "cl", 2) != 0)
        return;
    enum call_id id = api_find(reference->name);
    if (id >= (enum call_id)CALL_CORE_COUNT)
        return;
    if (reference->is_weak && modules_is_ours(*reference->slot) &&
        !is_defined_for(mending->module, reference->name)) {
        symbols_redirect(mending->module, reference, NULL);
        return;
    }
    if (modules_is_initial(mending->module))
        return;
    if (!mending->caller)
        meet(mending);
    struct loader *loader =
        mending->caller && !mending->caller->is_runtime ? loader_for(mending, reference, id) : NULL;
    void *thunk = loader && loader->core[id].real ? thunks_bind(id, loader->core[id]) : NULL;
    if (thunk)
        symbols_redirect(mending->module, reference, thunk);
}

static OUT_OF_LINE void mend_module_at(const void *address)
{
    struct errno_guard guard = errno_guard_begin();
    struct module module;
    modules_mark_initial();
    if (!modules_is_ours(address) && modules_at(address, &module))
        symbols_each_reference(&module, mend, &(struct mending){.module = &module});
    errno_guard_end(guard);
}

/* Instrumented code must wait for its sanitizer, which is up once our own constructors run. */
static bool can_run = !SANITIZED;

__attribute__((constructor)) static void on_load(void)
{
    can_run = true;
}

__attribute__((no_sanitize("address", "thread", "undefined"))) void on_module_start(void)
{
    if (can_run)
        mend_module_at(__builtin_return_address(0));
}

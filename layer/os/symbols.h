/* A loaded module's own symbols, read from its tables. Asking dlsym would take a dlopen, which
 * runs the module's constructors if their turn has not yet come. */
#pragma once

#include "common/api/api.h"
#include "os/modules.h"

bool symbols_defines(const struct module *module, const char *name);

/* Finds the first module from `place` on, other than us, that defines the symbol. */
bool symbols_search(const char *name, size_t place, struct module *found);

/* A place where the dynamic linker puts a symbol's address for a module. */
struct reference {
    const char *name;
    void **slot;
    void *definition; /* the module's own, if it has one */
    bool is_weak;
    bool is_call; /* only ever called through, and so perhaps not bound yet */
};

typedef void reference_visitor(const struct reference *reference, void *argument);
void symbols_each_reference(const struct module *module, reference_visitor *visit, void *argument);

/* Does nothing if the slot cannot be written. */
void symbols_redirect(const struct module *module, const struct reference *reference, void *target);

/* Fills in the functions that the module both defines and asks the dynamic linker for. Those
 * references of its own come to us. */
void symbols_find_preempted(const struct module *module, void *own[CALL_CORE_COUNT]);

/* NULL if the module has none. */
const void *symbols_build_id(const struct module *module, size_t *size);

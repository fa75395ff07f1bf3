/* A loaded module's own symbols, read from its tables. Asking dlsym would take a dlopen, which
 * runs the module's constructors if their turn has not yet come. */
#pragma once

#include "common/api/api.h"
#include "os/modules.h"

bool symbols_defines(const struct module *module, const char *name);

/* Finds the first module from `place` on, other than us, that defines the symbol. */
bool symbols_search(const char *name, size_t place, struct module *found);

/* Fills in the functions that the module both defines and asks the dynamic linker for. Those
 * references of its own come to us. */
void symbols_find_preempted(const struct module *module, void *own[CALL_CORE_COUNT]);

/* NULL if the module has none. */
const void *symbols_build_id(const struct module *module, size_t *size);

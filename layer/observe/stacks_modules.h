/* The files that a stack's frames lie in, as `module` notes. */
#ifndef OBSERVE_STACKS_MODULES_H
#define OBSERVE_STACKS_MODULES_H

#include <stdint.h>

struct stack_module {
    uint32_t id; /* 0 for code outside any file */
    uintptr_t base;
};

/* The module that holds an address of code, noted if it is new. */
struct stack_module stacks_module_at(uintptr_t address);

/* Changes whenever a library is unloaded, after which an address may mean something else. */
uint64_t stacks_modules_era(void);

/* In a forked child, which has notes of its own. */
void stacks_modules_forget(void);

#endif

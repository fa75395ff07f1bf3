/* What is known of each module that has called one of our exports. */
#pragma once

#include "os/modules.h"
#include "record/loader.h"

/* Never freed, and not changed once it is in the list. */
struct caller {
    struct caller *next;
    uint64_t generation;
    struct module_segment code;
    struct loader *loader; /* that it would have been bound to, or NULL */
    bool is_runtime;       /* this library, a loader or a driver */
    bool is_driver;        /* certainly; some drivers cannot be told from loaders */
    void **own;            /* see callers_own() */
};

/* NULL means no memory. */
const struct caller *callers_find(const void *address);

/* Forgets every caller if a module has been unloaded since they were met. */
void callers_refresh(void);

/* The caller's own definition of a function, if its references to that have come to us. */
static inline void *callers_own(const struct caller *caller, enum call_id id)
{
    return caller->own ? caller->own[id] : NULL;
}

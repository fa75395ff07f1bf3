/* Python, Java and Node: how their perf maps name code, and how a user asks for those. */
#pragma once

#include "ocltrace.h"

/* Text is interned. */
struct script_function {
    const char *name; /* NULL for the runtime's own glue */
    const char *file; /* or NULL */
};

struct script_function runtimes_parse(const char *line);

/* Whether a file is an interpreter or a virtual machine. */
bool runtimes_is_module(const char *path);

/* Whether a function is a package's or the standard library's, and not the program's own. */
bool runtimes_is_library(const char *name, const char *file);

/* Whether generated code that the map does not list is the runtime's own, as in Node. */
bool runtimes_omits_glue(const struct ocltrace_process *process);

/* For a process whose stacks name none of its functions: the switch that would, or NULL. */
const char *runtimes_advice(const struct ocltrace_process *process);

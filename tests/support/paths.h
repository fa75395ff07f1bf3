/* Where things are. Every path is absolute, and may have spaces: quote it for a shell. */
#pragma once

const char *test_library(void);             /* libocltrace.so, fit for LD_PRELOAD */
const char *test_tool(void);                /* ocltrace */
const char *test_program(const char *name); /* built from tests/programs/NAME */

const char *test_build_path(const char *relative); /* such as "examples/montecarlo" */
const char *test_source_path(const char *relative);

/* The same file, by a path that LD_PRELOAD can hold. */
const char *test_preloadable(const char *path);

/* The path as a command that ocltrace suggests has it: in quotes if it needs them. */
const char *test_as_shown(const char *path);

/* What must come first in LD_PRELOAD in a sanitizer build; otherwise "". */
const char *test_sanitizer_runtime(void);

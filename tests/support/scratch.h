/* The test's own files. Relative paths are in its working directory, which starts empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The absolute form of a name in the working directory. */
const char *scratch_path(const char *name);

/* A directory beside the working one, for fixtures that should not show in it. Made if new. */
const char *scratch_aside(const char *name);

/* These make missing directories, and return `path`. */
const char *scratch_write(const char *path, const char *text);
const char *scratch_write_bytes(const char *path, const void *bytes, size_t size);
const char *scratch_write_script(const char *path, const char *shell_commands);
const char *scratch_copy(const char *from, const char *path); /* the copy is executable */

/* The contents, with a NUL after them. `size` may be NULL. */
char *scratch_read(const char *path, size_t *size);

bool scratch_exists(const char *path);
size_t scratch_size(const char *path);

/* How many files match a shell pattern, and the one that does: more or fewer fail the test. */
size_t scratch_count(const char *pattern);
const char *scratch_find(const char *pattern);

/* For the harness. */
void scratch_enter(const char *test_name);
void scratch_leave(void);

#pragma once

#include <stddef.h>

/* Reads what fits of a file under /proc or /sys, and adds a NUL. Returns the length, or 0. */
size_t small_file_read(const char *path, char *text, size_t room);

/* The same below an open directory. */
size_t small_file_read_at(int directory, const char *path, char *text, size_t room);

/* All of a regular file of at most so many bytes, with a NUL after it, to be freed; or NULL. */
char *small_file_load(const char *path, size_t most, size_t *size);

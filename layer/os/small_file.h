#pragma once

#include <stddef.h>

/* Reads what fits of a file under /proc or /sys, and adds a NUL. Returns the length, or 0. */
size_t small_file_read(const char *path, char *text, size_t room);

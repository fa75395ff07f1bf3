/* A call that failed may have been given pointers that the driver never followed. These functions
 * ask the kernel before we do, at the price of a system call a page. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool readable_bytes(const void *data, size_t size);

/* For a list of handles that no driver has checked yet: `count`, or 0 if that cannot be right. */
size_t readable_count(const void *list, uint64_t count);

/* Whether `text` reaches its NUL without leaving readable memory. */
bool readable_text(const char *text);

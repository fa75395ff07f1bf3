/* The directory that is being written. Every name in it is our own, and none is a trace's. */
#pragma once

#include "replay/content.h"

struct folder;

/* It must be new or empty. NULL, after a message, is failure. */
struct folder *folder_open(const char *path);

/* Frees it. After a failure, it removes all that was written and returns false. */
bool folder_close(struct folder *folder);

/* Says why, the first time. */
G_GNUC_PRINTF(2, 3) void folder_fail(struct folder *folder, const char *format, ...);
bool folder_has_failed(const struct folder *folder);

void folder_write(struct folder *folder, const char *name, const void *bytes, size_t size);

/* These put bytes in data.bin, and return where they are. Equal contents share their place. */
uint64_t folder_add_content(struct folder *folder, const struct content *content);
uint64_t folder_add_bytes(struct folder *folder, const void *bytes, size_t size);
uint64_t folder_data_size(const struct folder *folder);

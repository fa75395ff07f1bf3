/* Windows programs under Wine, whose process is Wine's loader. */
#pragma once

#include <stdbool.h>

bool wine_is_loader(const char *path);

/* The last part of a Windows or a Unix path. */
const char *wine_file_name(const char *path);

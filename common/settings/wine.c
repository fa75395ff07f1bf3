#include "common/settings/wine.h"

#include <string.h>

/* Such as wine, wine64, wine-stable and wine64-preloader, but not wineserver. */
bool wine_is_loader(const char *path)
{
    const char *name = basename(path);
    if (strncmp(name, "wine", strlen("wine")) != 0)
        return false;
    name += strlen("wine");
    name += strncmp(name, "64", 2) == 0 || strncmp(name, "32", 2) == 0 ? 2 : 0;
    return !*name || *name == '-';
}

const char *wine_file_name(const char *path)
{
    const char *name = basename(path), *backslash = strrchr(name, '\\');
    return backslash ? backslash + 1 : name;
}

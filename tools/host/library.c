#include "host/library.h"

#include "host/preloadable.h"
#include "output/message.h"

#include <unistd.h>

static char *find_near_tool(void)
{
    g_autofree char *tool = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *directory = g_path_get_dirname(tool ? tool : ".");
    g_autofree char *installed = g_canonicalize_filename(LIBRARY_FROM_TOOL, directory);
    const char *places[] = {directory, installed};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(places[i], LIBRARY_NAME, NULL);
        if (access(path, R_OK) == 0)
            return g_steal_pointer(&path);
    }
    message_error("cannot find %s in %s or in %s", LIBRARY_NAME, directory, installed);
    return NULL;
}

const char *library_path(void)
{
    static char *path;
    g_autofree char *found = path ? NULL : find_near_tool();
    if (found && !(path = preloadable_path(found)))
        message_error(
            "LD_PRELOAD cannot hold the path %s, and no link to it can be made in %s or %s", found,
            g_get_user_cache_dir(), g_get_tmp_dir());
    return path;
}

bool library_has_32_bit(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *narrow = g_strconcat(directory, "/ocltrace-arch/i686/" LIBRARY_NAME, NULL);
    return access(narrow, R_OK) == 0;
}

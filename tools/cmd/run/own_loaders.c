#include "cmd/run/own_loaders.h"

#include "host/probe.h"

#include <stdlib.h>

static void add_linked(GPtrArray *paths, const char *program)
{
    const char *argv[] = {"ldd", program, NULL};
    g_autofree char *listing = NULL;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                      NULL, NULL, &listing, NULL, NULL, NULL))
        return;
    g_autoptr(GRegex) line = g_regex_new("^\\tlibOpenCL\\S* => (.+) \\(0x\\w+\\)$",
                                         G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(line, listing, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(paths, g_match_info_fetch(match, 1));
}

static void add_nearby(GPtrArray *paths, const char *program)
{
    static const char *const places[] = {".", "lib", "../lib", "../lib64"};
    g_autofree char *directory = g_path_get_dirname(program);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(directory, places[i], PROBE_LOADER, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
}

GPtrArray *own_loaders_find(const char *name)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *found = g_find_program_in_path(name);
    g_autofree char *program = found ? realpath(found, NULL) : NULL;
    if (program) {
        add_linked(paths, program);
        add_nearby(paths, program);
    }
    return paths;
}

#include "host/library.h"

#include "output/message.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Blanks and colons split the dynamic linker's lists, and it expands what follows a dollar. */
static bool fits_in_lists(const char *path)
{
    return g_path_is_absolute(path) && !strpbrk(path, " :$");
}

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

/* Whoever could write there could put code into the program. */
static bool make_private_directory(const char *path)
{
    struct stat found;
    g_mkdir_with_parents(path, 0700);
    return lstat(path, &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == geteuid() &&
           !(found.st_mode & (S_IWGRP | S_IWOTH));
}

/* The link stays, because the command's children may outlive the tool. */
static char *link_under(const char *parent, const char *directory)
{
    g_autofree char *name = g_strdup_printf("ocltrace-%u", geteuid());
    g_autofree char *links = g_build_filename(parent, name, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, directory, -1);
    g_autofree char *link = g_strdup_printf("%s/%.16s", links, digest);
    if (!fits_in_lists(link) || !make_private_directory(links) ||
        (symlink(directory, link) != 0 && errno != EEXIST))
        return NULL;
    g_autofree char *target = g_file_read_link(link, NULL);
    return g_strcmp0(target, directory) == 0 ? g_build_filename(link, LIBRARY_NAME, NULL) : NULL;
}

static char *make_alias(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    const char *parents[] = {g_get_user_cache_dir(), g_get_tmp_dir(), "/tmp"};
    for (size_t i = 0; i < G_N_ELEMENTS(parents); i++) {
        char *alias = link_under(parents[i], directory);
        if (alias)
            return alias;
    }
    message_error("LD_PRELOAD cannot hold the path %s, and no link to it can be made in %s or %s",
                  path, parents[0], parents[1]);
    return NULL;
}

const char *library_path(void)
{
    static char *path;
    if (!path) {
        g_autofree char *found = find_near_tool();
        if (found)
            path = fits_in_lists(found) ? g_steal_pointer(&found) : make_alias(found);
    }
    return path;
}

bool library_has_32_bit(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *narrow = g_strconcat(directory, "/ocltrace-arch/i686/" LIBRARY_NAME, NULL);
    return access(narrow, R_OK) == 0;
}

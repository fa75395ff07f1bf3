#include "host/preloadable.h"

#include <errno.h>
#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Blanks and colons split the dynamic linker's lists, and it expands what follows a dollar. */
static bool fits_in_lists(const char *path)
{
    return g_path_is_absolute(path) && !strpbrk(path, " :$");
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
    return g_strcmp0(target, directory) == 0 ? g_steal_pointer(&link) : NULL;
}

char *preloadable_path(const char *path)
{
    if (fits_in_lists(path))
        return g_strdup(path);
    g_autofree char *directory = g_path_get_dirname(path);
    const char *parents[] = {g_get_user_cache_dir(), g_get_tmp_dir(), "/tmp"};
    for (size_t i = 0; i < G_N_ELEMENTS(parents); i++) {
        g_autofree char *link = link_under(parents[i], directory);
        if (link)
            return g_build_filename(link, basename(path), NULL);
    }
    return NULL;
}

/* Files and directories that must not outlast the tool, even if Ctrl-C or the like ends it. */
#pragma once

#include <glib.h>

/* `path` is a file, or a directory of files, and must stay valid until one of the next two. */
void temporary_adopt(const char *path);
void temporary_keep(const char *path);
void temporary_remove(const char *path);

/* A private one, already adopted. The caller frees the name. */
char *temporary_directory(GError **error);

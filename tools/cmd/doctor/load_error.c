/* What to do about each of the dynamic linker's messages. */
#include "cmd/doctor/doctor.h"
#include "host/preloadable.h"
#include "output/words.h"

enum { LEVELS_SEARCHED = 3 };

/* A driver that brings its own copy of a library keeps it beside itself, or a little above. */
static char *find_own_copy(const char *driver_path, const char *loaded)
{
    g_autofree char *name = g_path_get_basename(loaded);
    g_autofree char *directory = g_path_get_dirname(driver_path);
    for (int level = 0; g_path_is_absolute(directory) && level < LEVELS_SEARCHED; level++) {
        g_autofree char *copy = g_build_filename(directory, name, NULL);
        if (g_file_test(copy, G_FILE_TEST_IS_REGULAR) && !g_str_equal(copy, loaded))
            return g_steal_pointer(&copy);
        char *parent = g_path_get_dirname(directory);
        g_free(directory);
        directory = parent;
    }
    return NULL;
}

static void explain_old_library(struct finding *finding, const char *path, const char *loaded)
{
    g_autofree char *found = find_own_copy(path, loaded);
    g_autofree char *copy = found ? preloadable_path(found) : NULL;
    finding->fix = words_intern("The process has %s, which is too old for this driver. %s", loaded,
                                copy ? "Load the driver's own copy first:"
                                     : "Load a newer one first, with LD_PRELOAD, or upgrade it.");
    if (copy)
        finding->command = words_intern("export LD_PRELOAD=%s", words_shell(copy));
}

void doctor_explain_load_error(struct finding *finding, const char *source, const char *path,
                               const char *error)
{
    g_autofree char *culprit = g_strndup(error, strcspn(error, ":"));
    finding->evidence = g_strdup(error);
    if (strstr(error, "wrong ELF class")) {
        bool is_32 = strstr(error, "ELFCLASS32");
        finding->fix = words_intern("%s is a %d-bit library, and a %d-bit program cannot load it. "
                                    "Install the driver's %d-bit build.",
                                    culprit, is_32 ? 32 : 64, is_32 ? 64 : 32, is_32 ? 64 : 32);
    } else if (strstr(error, ": version `")) {
        explain_old_library(finding, path, culprit);
    } else if (strstr(error, "No such file")) {
        finding->fix =
            words_intern("Install %s, or add its directory to LD_LIBRARY_PATH. If the driver "
                         "was removed, remove %s too.",
                         culprit, source);
    } else if (strstr(error, "clGetExtensionFunctionAddress")) {
        finding->fix =
            words_intern("That library is not an OpenCL driver. Correct the name in %s.", source);
    } else {
        finding->fix = "Install the driver again, in a build for this system.";
    }
}

#include "host/destination.h"

#include "common/format/format.h"
#include "common/settings/trace_path.h"
#include "output/message.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum occupant { OCCUPANT_NONE, OCCUPANT_EMPTY, OCCUPANT_TRACE, OCCUPANT_OTHER };

static bool mentions_rank(const char *pattern)
{
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == 'r')
            return true;
    return false;
}

char *destination_choose(const char *given, const char *program)
{
    bool is_directory =
        given && (g_str_has_suffix(given, "/") || g_file_test(given, G_FILE_TEST_IS_DIR));
    g_autofree char *pattern = is_directory ? g_build_filename(given, TRACE_PATH_DEFAULT, NULL)
                                            : g_strdup(given ? given : TRACE_PATH_DEFAULT);

    char path[PATH_MAX];
    long rank = trace_path_rank();
    g_autofree char *tag = g_strdup_printf("rank%ld", rank);
    if (!trace_path_expand(path, sizeof path, pattern, basename(program)) ||
        (rank >= 0 && !mentions_rank(pattern) && !trace_path_tag(path, sizeof path, tag))) {
        message_error("cannot write the trace to %s: %s", pattern, g_strerror(ENAMETOOLONG));
        return NULL;
    }
    g_autofree char *here = g_get_current_dir();
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(here, path, NULL);
}

static enum occupant occupant_of(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return OCCUPANT_NONE;
    if (!S_ISREG(file.st_mode))
        return OCCUPANT_OTHER;
    if (!file.st_size)
        return OCCUPANT_EMPTY;
    char magic[sizeof FORMAT_MAGIC] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_trace =
        fd >= 0 && read(fd, magic, sizeof magic - 1) > 0 && g_str_equal(magic, FORMAT_MAGIC);
    if (fd >= 0)
        close(fd);
    return is_trace ? OCCUPANT_TRACE : OCCUPANT_OTHER;
}

static bool refuse(const char *path, const char *reason)
{
    message_error("cannot write the trace to %s: %s; choose another path with -o", path, reason);
    return false;
}

static bool set_aside(const char *path)
{
    g_autofree char *old = g_strconcat(path, ".old", NULL);
    if (occupant_of(old) == OCCUPANT_OTHER)
        return refuse(path, "it holds an earlier trace, and its name with .old is taken by "
                            "something that is not a trace");
    return rename(path, old) == 0 || refuse(path, g_strerror(errno));
}

/* The file itself is the library's to make, so that a run without OpenCL leaves none. */
static bool can_create(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno == EEXIST || refuse(path, g_strerror(errno));
    close(fd);
    unlink(path);
    return true;
}

bool destination_clear(const char *path)
{
    switch (occupant_of(path)) {
    case OCCUPANT_NONE:
        return can_create(path);
    case OCCUPANT_EMPTY:
        return access(path, R_OK | W_OK) == 0 || refuse(path, g_strerror(errno));
    case OCCUPANT_TRACE:
        return set_aside(path);
    default:
        return refuse(path, access(path, R_OK) == 0 ? "it holds something that is not a trace"
                                                    : g_strerror(errno));
    }
}

char *destination_pattern(const char *path)
{
    GString *pattern = g_string_new(path);
    g_string_replace(pattern, "%", "%%", 0);
    return g_string_free(pattern, FALSE);
}

#include "trace/writers.h"

#include <signal.h>
#include <string.h>

static bool is_held(struct source *source, int64_t start, int64_t length, pid_t *pid)
{
    return !source->pack && source_has_checksums(source) &&
           file_is_held(source->file, start, length, pid);
}

bool writers_exist(struct source *source)
{
    pid_t pid;
    return is_held(source, format_writer_lock(0), 0, &pid);
}

bool writers_has_one(struct source *source, uint64_t process)
{
    pid_t pid;
    return source->has_writers && is_held(source, format_writer_lock(process), 1, &pid);
}

/* A process of a namespace inside ours has a number in each. One of any other has none here. */
bool writers_has_distant_one(struct source *source, uint64_t process)
{
    pid_t pid;
    if (!source->has_writers || !is_held(source, format_writer_lock(process), 1, &pid))
        return false;
    g_autofree char *path = g_strdup_printf("/proc/%d/status", (int)pid);
    g_autofree char *status = NULL;
    const char *key = "\nNSpid:\t";
    const char *line = g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, key) : NULL;
    return pid <= 0 || (line && line[strlen(key) + strcspn(line + strlen(key), "\t\n")] == '\t');
}

/* The kernel names the holder, not the trace, and any other process ignores this signal. */
bool writers_prod(struct source *source, uint64_t process)
{
    pid_t pid;
    return is_held(source, format_writer_lock(process), 1, &pid) && pid && kill(pid, SIGURG) == 0;
}

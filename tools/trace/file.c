#include "trace/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_refuse(struct ocltrace_error *error, const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *complaint = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_snprintf(error->text, sizeof error->text, "%.800s: %s", path, complaint);
    return false;
}

/* Without O_NONBLOCK, a FIFO that is named like a trace would hang the reader. */
static int open_regular(const char *path, struct stat *status)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor >= 0 && (fstat(descriptor, status) != 0 || !S_ISREG(status->st_mode))) {
        close(descriptor);
        errno = ESPIPE;
        return -1;
    }
    return descriptor;
}

static void leave_pool(struct file **place)
{
    if (!*place)
        return;
    close((*place)->descriptor);
    (*place)->descriptor = -1;
    *place = NULL;
}

static void enter_pool(struct file *file, int descriptor)
{
    struct file **place = &file->pool->open[file->pool->next++ % FILE_POOL_SIZE];
    leave_pool(place);
    *place = file;
    file->descriptor = descriptor;
}

struct file *file_open(struct file_pool *pool, const char *path, struct ocltrace_error *error)
{
    struct stat status;
    int descriptor = open_regular(path, &status);
    if (descriptor < 0) {
        file_refuse(error, path, "%s",
                    errno == ESPIPE ? "not a regular file; save the trace to one first"
                                    : g_strerror(errno));
        return NULL;
    }
    struct file *file = g_new(struct file, 1);
    *file = (struct file){g_strdup(path), pool, status.st_dev, status.st_ino, -1};
    enter_pool(file, descriptor);
    return file;
}

void file_close(struct file *file)
{
    for (size_t i = 0; i < FILE_POOL_SIZE; i++)
        if (file->pool->open[i] == file)
            leave_pool(&file->pool->open[i]);
    g_free(file->path);
    g_free(file);
}

static bool reopen(struct file *file)
{
    if (file->descriptor >= 0)
        return true;
    struct stat status;
    int descriptor = open_regular(file->path, &status);
    if (descriptor < 0)
        return false;
    if (status.st_dev != file->device || status.st_ino != file->inode) {
        close(descriptor);
        return false;
    }
    enter_pool(file, descriptor);
    return true;
}

uint64_t file_size(struct file *file)
{
    struct stat status;
    return reopen(file) && fstat(file->descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;
}

size_t file_read(struct file *file, uint64_t offset, void *buffer, size_t size)
{
    size_t done = 0;
    while (done < size && reopen(file)) {
        ssize_t got =
            pread(file->descriptor, (char *)buffer + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            break;
    }
    return done;
}

bool file_is_held(struct file *file, int64_t start, int64_t length, pid_t *pid)
{
    enum { MOMENT_S = 2 };
    struct flock lock = {.l_type = F_WRLCK, .l_start = start, .l_len = length};
    struct stat status;
    *pid = 0;
    if (!reopen(file))
        return false;
    bool can_tell = fcntl(file->descriptor, F_GETLK, &lock) == 0;
    if (can_tell && lock.l_type == F_UNLCK)
        return false;
    if (can_tell && lock.l_start >= start && lock.l_len == 1) {
        *pid = MAX(lock.l_pid, 0);
        return true;
    }
    return fstat(file->descriptor, &status) == 0 &&
           status.st_mtime + MOMENT_S > g_get_real_time() / G_USEC_PER_SEC;
}

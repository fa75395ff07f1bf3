#include "os/small_file.h"

#include "os/errno_guard.h"
#include "os/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

size_t small_file_read(const char *path, char *text, size_t room)
{
    return small_file_read_at(AT_FDCWD, path, text, room);
}

size_t small_file_read_at(int directory, const char *path, char *text, size_t room)
{
    int fd = openat(directory, path, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? 0 : read(fd, text, room - 1);
    size_t length = got < 0 ? 0 : (size_t)got;
    if (fd >= 0)
        close(fd);
    text[length] = '\0';
    return length;
}

/* Merely opening a device or a pipe may have an effect. */
char *small_file_load(const char *path, size_t most, size_t *size)
{
    struct errno_guard guard = errno_guard_begin();
    struct stat status;
    bool fits = !stat(path, &status) && S_ISREG(status.st_mode) && (uint64_t)status.st_size <= most;
    int fd = fits ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    *size = fits ? (size_t)status.st_size : 0;
    char *text = fd < 0 ? NULL : calloc(*size + 1, 1);
    if (text && !files_read(fd, 0, text, *size)) {
        free(text);
        text = NULL;
    }
    if (fd >= 0)
        close(fd);
    errno_guard_end(guard);
    return text;
}

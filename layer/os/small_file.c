#include "os/small_file.h"

#include <fcntl.h>
#include <unistd.h>

size_t small_file_read(const char *path, char *text, size_t room)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t got = fd < 0 ? 0 : read(fd, text, room - 1);
    size_t length = got < 0 ? 0 : (size_t)got;
    if (fd >= 0)
        close(fd);
    text[length] = '\0';
    return length;
}

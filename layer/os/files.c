#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

static int stand_in = -1; /* for a lock that the file cannot give */

char *files_absolute(const char *path)
{
    return realpath(path, NULL);
}

int files_open_parent(const char *path)
{
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%.*s.", (int)(basename(path) - path), path);
    return open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

int files_open(int directory, const char *name, enum files_trust trust)
{
    static const int guards[] = {[FILES_ANY] = 0, [FILES_OWN] = O_NOFOLLOW, [FILES_NEW] = O_EXCL};
    int flags = O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | guards[trust];
    int fd = openat(directory, name, flags, 0600);
    struct stat found;
    if (fd < 0 || trust != FILES_OWN ||
        (fstat(fd, &found) == 0 && found.st_uid == geteuid() && found.st_nlink == 1))
        return fd;
    close(fd);
    errno = EPERM;
    return -1;
}

void files_publish(int directory, const char *name, uint64_t nonce, const void *bytes, size_t size)
{
    char draft[32];
    snprintf(draft, sizeof draft, ".ocltrace.%016" PRIx64, nonce);
    int fd =
        faccessat(directory, name, F_OK, 0) == 0 ? -1 : files_open(directory, draft, FILES_NEW);
    if (fd < 0)
        return;
    bool is_written = files_write(fd, 0, bytes, size);
    if (close(fd) == 0 && is_written)
        (void)!linkat(directory, draft, directory, name, 0);
    unlinkat(directory, draft, 0);
}

void files_close(int fd)
{
    close(fd);
}

bool files_status(int fd, struct file_status *status)
{
    struct stat found;
    if (fstat(fd, &found) != 0)
        return false;
    *status =
        (struct file_status){(uint64_t)found.st_size, S_ISREG(found.st_mode), !found.st_nlink};
    return true;
}

bool files_read(int fd, uint64_t offset, void *bytes, size_t size)
{
    return pread(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* A short write gives no cause, so the rest is tried. */
bool files_write(int fd, uint64_t offset, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t part = pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (part <= 0)
            return false;
        done += (size_t)part;
    }
    return true;
}

bool files_write_zeros(int fd, struct extent extent)
{
    static char zeros[64 << 10];
    for (uint64_t done = 0; done < extent.size; done += sizeof zeros) {
        uint64_t left = extent.size - done;
        if (!files_write(fd, extent.offset + done, zeros,
                         left < sizeof zeros ? (size_t)left : sizeof zeros))
            return false;
    }
    return true;
}

bool files_resize(int fd, uint64_t size)
{
    return ftruncate(fd, (off_t)size) == 0;
}

static bool set_lock(int fd, int64_t byte, short type)
{
    return fcntl(fd, F_SETLK, &(struct flock){.l_type = type, .l_start = byte, .l_len = 1}) == 0;
}

bool files_mark(int fd, int64_t byte)
{
    return set_lock(fd, byte, F_WRLCK);
}

/* A name in the abstract socket namespace has one owner, and is free again when that one dies.
 * Nothing listens on it. */
static bool take_stand_in(int fd)
{
    struct stat file;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (fstat(fd, &file) != 0 || (stand_in = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) < 0)
        return false;
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "ocltrace-lock %jx %jx",
             (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
    if (bind(stand_in, (struct sockaddr *)&address, sizeof address) == 0)
        return true;
    close(stand_in);
    stand_in = -1;
    return false;
}

bool files_try_lock(int fd, int64_t byte)
{
    struct flock other = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
    if (files_mark(fd, byte))
        return true;
    bool is_contended = (errno == EAGAIN || errno == EACCES) && fcntl(fd, F_GETLK, &other) == 0 &&
                        (other.l_type == F_UNLCK || other.l_start == byte);
    return !is_contended && take_stand_in(fd);
}

void files_unlock(int fd, int64_t byte)
{
    int error = errno;
    if (stand_in >= 0)
        close(stand_in);
    else
        set_lock(fd, byte, F_UNLCK);
    stand_in = -1;
    errno = error;
}

uint64_t files_size_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

bool files_disk(int fd, uint64_t *size, uint64_t *available)
{
    struct statvfs disk;
    if (fstatvfs(fd, &disk) != 0 || !disk.f_blocks)
        return false;
    *size = disk.f_blocks * disk.f_frsize;
    *available = disk.f_bavail * disk.f_frsize;
    return true;
}

const char *files_temporary_directory(void)
{
    const char *named = getenv("TMPDIR");
    return named && *named == '/' ? strdup(named) : P_tmpdir;
}

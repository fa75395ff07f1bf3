#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { OPEN_FLAGS = O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK };

char *files_absolute(const char *path)
{
    return realpath(path, NULL);
}

int files_create(const char *path, bool must_be_new)
{
    return open(path, OPEN_FLAGS | O_CREAT | (must_be_new ? O_EXCL : 0), 0600);
}

bool files_status(int fd, struct file_status *status)
{
    struct stat found;
    if (fstat(fd, &found) != 0)
        return false;
    *status = (struct file_status){found.st_dev, found.st_ino, (uint64_t)found.st_size,
                                   S_ISREG(found.st_mode)};
    return true;
}

static int open_if_same(const char *path, const struct file_status *status)
{
    struct file_status found;
    int fd = open(path, OPEN_FLAGS);
    if (fd < 0 || (files_status(fd, &found) && found.device == status->device &&
                   found.inode == status->inode))
        return fd;
    close(fd);
    errno = ENOENT;
    return -1;
}

int files_reopen(const char *path, const struct file_status *status, const void *mapped)
{
    int fd = open_if_same(path, status);
    if (fd >= 0 || errno != ENOENT)
        return fd;
    char link[64], moved[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR, (uintptr_t)mapped,
             (uintptr_t)mapped + (uintptr_t)getpagesize());
    return readlink(link, moved, sizeof moved - 1) < 0 ? -1 : open_if_same(moved, status);
}

bool files_read(int fd, uint64_t offset, void *bytes, size_t size)
{
    return pread(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

bool files_write(int fd, uint64_t offset, const void *bytes, size_t size)
{
    return pwrite(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

bool files_lock(int fd)
{
    while (flock(fd, LOCK_EX) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

void files_unlock(int fd)
{
    flock(fd, LOCK_UN);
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

bool files_allocate(int fd, struct extent extent)
{
    do
        errno = posix_fallocate(fd, (off_t)extent.offset, (off_t)extent.size);
    while (errno == EINTR);
    return !errno;
}

void files_write_zeros(int fd, struct extent extent)
{
    static char zeros[1 << 20];
    for (uint64_t done = 0, left; done < extent.size; done += sizeof zeros) {
        left = extent.size - done;
        if (!files_write(fd, extent.offset + done, zeros,
                         left < sizeof zeros ? (size_t)left : sizeof zeros))
            return;
    }
}

void *files_map(int fd, struct extent extent, bool populates)
{
    size_t lead = (size_t)(extent.offset % (uint64_t)getpagesize());
    size_t length = lead + (size_t)extent.size;
    char *pages =
        mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)(extent.offset - lead));
    if (pages == MAP_FAILED)
        return NULL;
    if (populates)
        madvise(pages, length, MADV_POPULATE_WRITE);
    return pages + lead;
}

void files_unmap(void *bytes, size_t size)
{
    size_t lead = (uintptr_t)bytes % (size_t)getpagesize();
    munmap((char *)bytes - lead, lead + size);
}

void files_evict(void *bytes, size_t size)
{
    size_t page = (size_t)getpagesize(), lead = -(uintptr_t)bytes % page;
    if (size > lead)
        madvise((char *)bytes + lead, (size - lead) / page * page, MADV_DONTNEED);
}

/* Files on disk, of which only a few are open at a time. They are read and not mapped, so one that
 * shrinks cannot crash the reader, and a large one takes no memory. */
#pragma once

#include "ocltrace.h"

#include <sys/types.h>

enum { FILE_POOL_SIZE = 16 };

struct file_pool {
    struct file *open[FILE_POOL_SIZE];
    unsigned next;
};

struct file {
    char *path;
    struct file_pool *pool;
    dev_t device;
    ino_t inode;
    int descriptor; /* -1 while it is out of the pool */
};

struct file *file_open(struct file_pool *pool, const char *path, struct ocltrace_error *error);
void file_close(struct file *file);

/* Both give less, or 0, for a file that has become unreadable. */
uint64_t file_size(struct file *file);
size_t file_read(struct file *file, uint64_t offset, void *buffer, size_t size);

/* Whether a lock of ours lies on one of those bytes. `*pid` is its holder, or 0 if that is out of
 * sight. Where locks cannot tell, that counts as such a holder if the file changed a moment ago. */
bool file_is_held(struct file *file, int64_t start, int64_t length, pid_t *pid);

/* Fills in the error with the path and then the complaint, and returns false. */
__attribute__((format(printf, 3, 4))) bool file_refuse(struct ocltrace_error *error,
                                                       const char *path, const char *format, ...);

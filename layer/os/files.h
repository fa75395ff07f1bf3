/* Files that several processes grow and map at once. Failure leaves its cause in errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct extent {
    uint64_t offset, size;
};

struct file_status {
    uint64_t device, inode, size;
    bool is_regular;
};

/* A new string, or NULL. A relative path is taken from the working directory. */
char *files_absolute(const char *path);

/* Creates the file, for its owner alone, if it is not there. With `must_be_new` it must not be. */
int files_create(const char *path, bool must_be_new);

/* Opens the file of `status` by `path`, or by the present name of what `mapped` is a page of. */
int files_reopen(const char *path, const struct file_status *status, const void *mapped);

bool files_status(int fd, struct file_status *status);
bool files_read(int fd, uint64_t offset, void *bytes, size_t size);
bool files_write(int fd, uint64_t offset, const void *bytes, size_t size);

/* Waits for other processes' locks. Closing is no way to unlock: a fork may copy the descriptor. */
bool files_lock(int fd);
void files_unlock(int fd);

/* RLIMIT_FSIZE. Growing a file past it would kill the program. */
uint64_t files_size_limit(void);

/* The size of the file's disk, and what is free of it. */
bool files_disk(int fd, uint64_t *size, uint64_t *available);

/* With its blocks allocated first, a full disk is an error here and not a SIGBUS later. */
bool files_allocate(int fd, struct extent extent);

/* Brings pages into the cache in bulk. That costs a third of what faults on fresh pages do, and
 * unlike them it does not slow down with more threads. */
void files_write_zeros(int fd, struct extent extent);

/* The extent need not start at a page. NULL is failure. */
void *files_map(int fd, struct extent extent, bool populates);
void files_unmap(void *bytes, size_t size);

/* Takes mapped bytes out of our memory. The file keeps what they hold. */
void files_evict(void *bytes, size_t size);

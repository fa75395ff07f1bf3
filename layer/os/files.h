/* Files that several processes write at once. Failure leaves its cause in errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct extent {
    uint64_t offset, size;
};

struct file_status {
    uint64_t size;
    bool is_regular, is_removed;
};

/* A new string without links or dots, or NULL if nothing is there. */
char *files_absolute(const char *path);

/* A descriptor for the directory that the path's last name is in. */
int files_open_parent(const char *path);

/* What may be there already: anything, a file of this user's that is no link, or nothing. */
enum files_trust { FILES_ANY, FILES_OWN, FILES_NEW };

/* Creates the file, for its owner alone, if it is not there. */
int files_open(int directory, const char *name, enum files_trust trust);

/* Makes a file appear whole, unless the name is taken. That is atomic between hosts too. */
void files_publish(int directory, const char *name, uint64_t nonce, const void *bytes, size_t size);

void files_close(int fd);
bool files_status(int fd, struct file_status *status);
bool files_read(int fd, uint64_t offset, void *bytes, size_t size);
bool files_write(int fd, uint64_t offset, const void *bytes, size_t size);
bool files_write_zeros(int fd, struct extent extent);
bool files_resize(int fd, uint64_t size);

/* An advisory lock on one byte, which lasts until the file is closed. It never waits. */
bool files_mark(int fd, int64_t byte);

/* The same, among those who lock the file in this way, whatever other locks it has and whether or
 * not its file system has any. False means that one of them has it. */
bool files_try_lock(int fd, int64_t byte);
void files_unlock(int fd, int64_t byte);

/* RLIMIT_FSIZE. */
uint64_t files_size_limit(void);

/* The size of the file's disk, and what is free of it. */
bool files_disk(int fd, uint64_t *size, uint64_t *available);

/* A copy that outlasts any change to the environment. NULL if memory ran out. */
const char *files_temporary_directory(void);

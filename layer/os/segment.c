#include "os/segment.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct segment segment_create(size_t size)
{
    int id = shmget(IPC_PRIVATE, size, SHM_NORESERVE | 0600);
    if (id < 0)
        return (struct segment){0};
    struct segment segment = segment_attach(id);
    shmctl(id, IPC_RMID, NULL);
    return segment;
}

struct segment segment_attach(int id)
{
    struct shmid_ds status;
    void *bytes = shmctl(id, IPC_STAT, &status) == 0 ? shmat(id, NULL, 0) : MAP_FAILED;
    return bytes == MAP_FAILED ? (struct segment){0}
                               : (struct segment){id, bytes, status.shm_segsz};
}

void segment_detach(struct segment segment)
{
    shmdt(segment.bytes);
}

void segment_disown(struct segment segment)
{
    (void)mmap(segment.bytes, segment.size, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
}

unsigned segment_users(struct segment segment)
{
    struct shmid_ds status;
    return shmctl(segment.id, IPC_STAT, &status) == 0 ? (unsigned)status.shm_nattch : 0;
}

void segment_wait(_Atomic uint32_t *word, uint32_t value, uint64_t ns)
{
    struct timespec longest = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
    syscall(SYS_futex, word, FUTEX_WAIT, value, &longest, NULL, 0);
}

void segment_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

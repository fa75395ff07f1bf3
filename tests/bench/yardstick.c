/* Prints the yardstick for the cost of recording one call, in nanoseconds: two reads of the cycle
 * counter and a 16-byte record stored in a mapped file. */
#include "os/clock.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 20, CHUNKS = 64, RECORDS_PER_CHUNK = CHUNK_BYTES / 16 };

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(void)
{
    static const char scratch[] = "yardstick.scratch";
    int fd = open(scratch, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (fd < 0) {
        perror(scratch);
        return 2;
    }
    unlink(scratch);

    double start = now_ns();
    for (off_t offset = 0; offset < (off_t)CHUNKS * CHUNK_BYTES; offset += CHUNK_BYTES) {
        if (posix_fallocate(fd, offset, CHUNK_BYTES) != 0)
            return 1;
        uint64_t *words = mmap(NULL, CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
        if (words == MAP_FAILED)
            return 1;
        for (int i = 0; i < 2 * RECORDS_PER_CHUNK; i++)
            words[i] = clock_cycles();
        munmap(words, CHUNK_BYTES);
    }
    printf("%.1f\n", (now_ns() - start) / ((double)CHUNKS * RECORDS_PER_CHUNK));
    return 0;
}

#include "os/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

void *pages_map(size_t size)
{
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

void pages_unmap(void *bytes, size_t size)
{
    munmap(bytes, size);
}

void pages_discard(void *bytes, size_t size)
{
    size_t page = (size_t)getpagesize(), lead = -(uintptr_t)bytes % page;
    if (size > lead)
        madvise((char *)bytes + lead, (size - lead) / page * page, MADV_DONTNEED);
}

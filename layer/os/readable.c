#include "os/readable.h"

#include "os/checkers.h"

#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096, KERNEL_SIGSET_BYTES = 8, NO_SUCH_OPERATION = -1 };

/* rt_sigprocmask reads the mask before it refuses the operation, and sandboxes allow it. */
static bool probe_as_mask(uintptr_t page)
{
    return syscall(SYS_rt_sigprocmask, NO_SUCH_OPERATION, page, NULL, KERNEL_SIGSET_BYTES) &&
           errno == EINVAL;
}

/* Valgrind checks the arguments of system calls, but not memory that could be another process's. */
static bool probe_as_remote(uintptr_t page)
{
    char byte;
    const struct iovec to = {&byte, 1}, from = {(void *)page, 1};
    return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1;
}

static bool readable_page(uintptr_t address)
{
    uintptr_t page = address & ~(uintptr_t)(SMALLEST_PAGE - 1);
    int saved = errno;
    bool readable =
        page && (checkers_have_valgrind() ? probe_as_remote(page) : probe_as_mask(page));
    errno = saved;
    return readable;
}

static size_t rest_of_page(const void *address)
{
    return SMALLEST_PAGE - (uintptr_t)address % SMALLEST_PAGE;
}

bool readable_bytes(const void *data, size_t size)
{
    const char *bytes = data;
    for (size_t checked = 0; checked < size; checked += rest_of_page(bytes + checked))
        if (!bytes || !readable_page((uintptr_t)bytes + checked))
            return false;
    return checkers_allow(data, size);
}

size_t readable_count(const void *list, uint64_t count)
{
    bool is_sound = count <= UINT16_MAX && readable_bytes(list, (size_t)count * sizeof(void *));
    return is_sound ? (size_t)count : 0;
}

bool readable_text(const char *text)
{
    for (const char *at = text;; at++) {
        bool opens_page = at == text || rest_of_page(at) == SMALLEST_PAGE;
        if ((opens_page && !readable_page((uintptr_t)at)) || !checkers_allow(at, 1))
            return false;
        if (!*at)
            return true;
    }
}

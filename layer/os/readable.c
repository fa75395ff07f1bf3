#include "os/readable.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096, KERNEL_SIGSET_BYTES = 8, NO_SUCH_OPERATION = -1 };

/* rt_sigprocmask reads the mask before it refuses the operation, and sandboxes allow it. */
static bool readable_page(uintptr_t address)
{
    uintptr_t page = address & ~(uintptr_t)(SMALLEST_PAGE - 1);
    int saved = errno;
    bool readable =
        page && syscall(SYS_rt_sigprocmask, NO_SUCH_OPERATION, page, NULL, KERNEL_SIGSET_BYTES) &&
        errno == EINVAL;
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
    return true;
}

bool readable_text(const char *text)
{
    for (; readable_page((uintptr_t)text); text += rest_of_page(text))
        if (strnlen(text, rest_of_page(text)) < rest_of_page(text))
            return true;
    return false;
}

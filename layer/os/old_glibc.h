/* What the headers of glibc 2.17 lack. old_glibc.cmake puts this before every file of the library.
 * The kernel may be as old as they are, so a caller must be ready for each of these to fail. */
#pragma once

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif
#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#ifndef CLOSE_RANGE_UNSHARE
#define CLOSE_RANGE_UNSHARE (1U << 1)
#endif

#if !__GLIBC_PREREQ(2, 30)
pid_t gettid(void);
#endif

/* What the headers of glibc 2.17 lack. old_glibc.cmake puts this before every file of the library.
 * The kernel may be as old as they are, so a caller must be ready for each of these to fail. */
#pragma once

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

#if !__GLIBC_PREREQ(2, 30)
pid_t gettid(void);
#endif

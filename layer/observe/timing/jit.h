/* NVIDIA's compiler hangs if it is used after its own exit handler has run, and a program may
 * launch kernels from a later one. So no copy is made once the process is exiting. */
#pragma once

#include <stdbool.h>

/* From now on, notices the program's builds. */
void jit_follow(void);

/* After anything that may have loaded the compiler. */
void jit_expect_exit(void);

/* Our own use of it lies between these two. If the first returns false, there must be none. */
bool jit_enter(void);
void jit_leave(void);

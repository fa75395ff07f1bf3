/* Tells of another process's end as it begins: before its memory is freed, and so before its parent
 * can collect it, or a container that ends with it can kill this one. */
#pragma once

#include <stdint.h>

/* Calls `on_end` once, from a new thread, when the process's first thread exits, is killed or calls
 * exec. Where the system cannot tell, it never does. */
void death_watch_start(uint64_t pid, void (*on_end)(void));

/* Names for the code that a runtime such as Python, Java or Node generates. They come from its perf
 * map, which is gone or stale by the time a trace is read, and so they go into the trace. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* At the first call. */
void generated_code_begin(void);

/* Whether the runtime was asked to be profiled, so that its frames form a chain. */
bool generated_code_keeps_frame_pointers(void);

/* The id of the `code` note that names the code before a return address, or 0. The note may come
 * only at exit, or never. */
uint32_t generated_code_identify(uintptr_t return_address);

/* At exit, when Java has written its map. */
void generated_code_finish(void);

void generated_code_enter_child(void);

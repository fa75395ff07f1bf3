/* The process's link to its writer. Once it is made, only waiting takes a system call. */
#pragma once

#include "writer/spool.h"

/* Finds how to run a writer. It asks the dynamic linker, so no lock may be held. */
void link_prepare(void);

/* Makes a spool and starts its writer. After a failure, which it reports, it returns NULL. */
struct spool *link_open(uint64_t process, size_t *size);

/* In a forked child. */
void link_forget(void);

const char *link_trace_path(void);

/* How many bytes of this process's blobs the trace can keep, with those that it has. */
uint64_t link_blob_allowance(void);

/* Wakes the writer, and waits until it has taken a step since `beat`. Returns false if it is stuck
 * or dead: after three seconds the first time, and then at once for as long as that lasts. */
bool link_await(uint32_t beat);

/* Says, once, what the writer has had to leave out. */
void link_report(void);

/* As the process exits: lets the writer store all that there is. */
void link_flush(void);

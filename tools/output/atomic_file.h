/* An output file that appears whole or not at all, and never in the place of a trace. It is
 * written under another name and then renamed. A pipe, a device, or "-" for stdout, is written
 * directly. A process has one open at a time. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct atomic_file {
    const char *name; /* as the user gave it */
    char *target;
    char *path; /* its temporary name; NULL if it is written directly */
    int descriptor;
    GString *buffer; /* append here, and call atomic_file_drain() often */
    /* The kernel's share of a large export is as long as ours, so it gets a thread of its own. */
    GThreadPool *writer;
    GAsyncQueue *emptied; /* buffers that the writer is done with */
};

/* If they cannot go on, these say why, remove the temporary file and exit with status 2. */
struct atomic_file *atomic_file_open(const char *name);
void atomic_file_flush(struct atomic_file *output);
void atomic_file_publish(struct atomic_file *output); /* frees it */
G_GNUC_NORETURN void atomic_file_abandon(struct atomic_file *output, const char *reason);

enum { ATOMIC_FILE_BUFFER_SIZE = 1 << 20 };

static inline void atomic_file_drain(struct atomic_file *output)
{
    if (output->buffer->len >= ATOMIC_FILE_BUFFER_SIZE)
        atomic_file_flush(output);
}

#include "output/atomic_file.h"

#include "common/format/format.h"
#include "common/format/pack_format.h"
#include "output/message.h"
#include "output/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SPARE_BUFFERS = 4 };

void atomic_file_abandon(struct atomic_file *output, const char *reason)
{
    if (output->path)
        temporary_remove(output->path);
    message_progress_end();
    message_error("%s: %s", output->name, reason);
    _exit(2);
}

static void require(struct atomic_file *output, bool holds)
{
    if (!holds)
        atomic_file_abandon(output, g_strerror(errno));
}

/* Opening it for writing too keeps a read-only file from being replaced. */
static void refuse_trace(struct atomic_file *output)
{
    char magic[sizeof FORMAT_MAGIC] = "";
    int descriptor = open(output->name, O_RDWR | O_CLOEXEC);
    require(output, descriptor >= 0 && read(descriptor, magic, sizeof magic - 1) >= 0);
    close(descriptor);
    if (g_str_equal(magic, FORMAT_MAGIC) || g_str_equal(magic, PACK_MAGIC))
        atomic_file_abandon(output,
                            "this is a trace, and is never overwritten; name another with -o");
}

static bool is_stdout(const struct stat *file)
{
    struct stat out;
    return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == file->st_dev &&
           out.st_ino == file->st_ino;
}

/* Its mode is 0600, like that of the traces whose contents it gets. */
static int create_beside_target(struct atomic_file *output)
{
    if (g_str_has_suffix(output->name, ".oclt"))
        atomic_file_abandon(output, "*.oclt is the name of a trace; name another with -o");
    char *resolved = realpath(output->name, NULL);
    output->target = g_strdup(resolved ? resolved : output->name);
    free(resolved);
    g_autofree char *directory = g_path_get_dirname(output->target);
    output->path = g_build_filename(directory, ".ocltrace-XXXXXX", NULL);
    temporary_adopt(output->path);
    return mkostemp(output->path, O_CLOEXEC);
}

static void write_out(void *full, void *context)
{
    GString *buffer = full;
    struct atomic_file *output = context;
    for (size_t done = 0; done < buffer->len;) {
        ssize_t written = write(output->descriptor, buffer->str + done, buffer->len - done);
        require(output, written >= 0 || errno == EINTR);
        done += (size_t)MAX(written, 0);
    }
    g_async_queue_push(output->emptied, g_string_truncate(buffer, 0));
}

static void free_buffer(void *buffer)
{
    g_string_free(buffer, TRUE);
}

struct atomic_file *atomic_file_open(const char *name)
{
    struct atomic_file *output = g_new0(struct atomic_file, 1);
    output->name = name;
    output->buffer = g_string_sized_new(ATOMIC_FILE_BUFFER_SIZE);
    signal(SIGXFSZ, SIG_IGN);

    struct stat file;
    bool is_dash = g_str_equal(name, "-");
    bool exists = !is_dash && stat(name, &file) == 0;
    if (exists && S_ISREG(file.st_mode))
        refuse_trace(output);
    if (is_dash || (exists && is_stdout(&file)))
        output->descriptor = dup(STDOUT_FILENO);
    else if (exists && !S_ISREG(file.st_mode))
        output->descriptor = open(name, O_WRONLY | O_CLOEXEC);
    else
        output->descriptor = create_beside_target(output);
    require(output, output->descriptor >= 0);

    output->emptied = g_async_queue_new_full(free_buffer);
    for (int i = 0; i < SPARE_BUFFERS; i++)
        g_async_queue_push(output->emptied, g_string_new(NULL));
    output->writer = g_thread_pool_new(write_out, output, 1, TRUE, NULL);
    return output;
}

/* Contents trade places, so that callers can keep their pointer to the buffer. */
void atomic_file_flush(struct atomic_file *output)
{
    GString *spare = g_async_queue_pop(output->emptied), full = *output->buffer;
    *output->buffer = *spare;
    *spare = full;
    g_thread_pool_push(output->writer, spare, NULL);
}

void atomic_file_publish(struct atomic_file *output)
{
    atomic_file_flush(output);
    g_thread_pool_free(output->writer, FALSE, TRUE);
    g_async_queue_unref(output->emptied);
    require(output, close(output->descriptor) == 0);
    require(output, !output->path || rename(output->path, output->target) == 0);
    if (output->path)
        temporary_keep(output->path);
    g_string_free(output->buffer, TRUE);
    g_free(output->path);
    g_free(output->target);
    g_free(output);
}

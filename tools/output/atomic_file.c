#include "output/atomic_file.h"

#include "common/format/format.h"
#include "common/format/pack_format.h"
#include "output/message.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SPARE_BUFFERS = 4 };

static const char *volatile unpublished;

static void remove_unpublished(void)
{
    if (unpublished)
        unlink(unpublished);
}

static void remove_and_die(int number)
{
    remove_unpublished();
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_if_interrupted(const char *path)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE};
    unpublished = path;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (signal(numbers[i], remove_and_die) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
}

void draft_abandon(struct draft *draft, const char *reason)
{
    remove_unpublished();
    message_progress_end();
    message_error("%s: %s", draft->name, reason);
    _exit(2);
}

static void require(struct draft *draft, bool holds)
{
    if (!holds)
        draft_abandon(draft, g_strerror(errno));
}

/* Opening it for writing too keeps a read-only file from being replaced. */
static void refuse_trace(struct draft *draft)
{
    char magic[sizeof FORMAT_MAGIC] = "";
    int descriptor = open(draft->name, O_RDWR | O_CLOEXEC);
    require(draft, descriptor >= 0 && read(descriptor, magic, sizeof magic - 1) >= 0);
    close(descriptor);
    if (g_str_equal(magic, FORMAT_MAGIC) || g_str_equal(magic, PACK_MAGIC))
        draft_abandon(draft, "this is a trace, and is never overwritten; name another with -o");
}

static bool is_stdout(const struct stat *file)
{
    struct stat out;
    return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == file->st_dev &&
           out.st_ino == file->st_ino;
}

/* Its mode is 0600, like that of the traces whose contents it gets. */
static int create_beside_target(struct draft *draft)
{
    if (g_str_has_suffix(draft->name, ".oclt"))
        draft_abandon(draft, "*.oclt is the name of a trace; name another with -o");
    char *resolved = realpath(draft->name, NULL);
    draft->target = g_strdup(resolved ? resolved : draft->name);
    free(resolved);
    g_autofree char *directory = g_path_get_dirname(draft->target);
    draft->path = g_build_filename(directory, ".ocltrace-XXXXXX", NULL);
    remove_if_interrupted(draft->path);
    return mkostemp(draft->path, O_CLOEXEC);
}

static void write_out(void *full, void *context)
{
    GString *buffer = full;
    struct draft *draft = context;
    for (size_t done = 0; done < buffer->len;) {
        ssize_t written = write(draft->descriptor, buffer->str + done, buffer->len - done);
        require(draft, written >= 0 || errno == EINTR);
        done += (size_t)MAX(written, 0);
    }
    g_async_queue_push(draft->emptied, g_string_truncate(buffer, 0));
}

static void free_buffer(void *buffer)
{
    g_string_free(buffer, TRUE);
}

struct draft *draft_open(const char *name)
{
    struct draft *draft = g_new0(struct draft, 1);
    draft->name = name;
    draft->buffer = g_string_sized_new(DRAFT_BUFFER_SIZE);
    signal(SIGXFSZ, SIG_IGN);

    struct stat file;
    bool is_dash = g_str_equal(name, "-");
    bool exists = !is_dash && stat(name, &file) == 0;
    if (exists && S_ISREG(file.st_mode))
        refuse_trace(draft);
    if (is_dash || (exists && is_stdout(&file)))
        draft->descriptor = dup(STDOUT_FILENO);
    else if (exists && !S_ISREG(file.st_mode))
        draft->descriptor = open(name, O_WRONLY | O_CLOEXEC);
    else
        draft->descriptor = create_beside_target(draft);
    require(draft, draft->descriptor >= 0);

    draft->emptied = g_async_queue_new_full(free_buffer);
    for (int i = 0; i < SPARE_BUFFERS; i++)
        g_async_queue_push(draft->emptied, g_string_new(NULL));
    draft->writer = g_thread_pool_new(write_out, draft, 1, TRUE, NULL);
    return draft;
}

/* Contents trade places, so that callers can keep their pointer to the buffer. */
void draft_flush(struct draft *draft)
{
    GString *spare = g_async_queue_pop(draft->emptied), full = *draft->buffer;
    *draft->buffer = *spare;
    *spare = full;
    g_thread_pool_push(draft->writer, spare, NULL);
}

void draft_publish(struct draft *draft)
{
    draft_flush(draft);
    g_thread_pool_free(draft->writer, FALSE, TRUE);
    g_async_queue_unref(draft->emptied);
    require(draft, close(draft->descriptor) == 0);
    require(draft, !draft->path || rename(draft->path, draft->target) == 0);
    unpublished = NULL;
    g_string_free(draft->buffer, TRUE);
    g_free(draft->path);
    g_free(draft->target);
    g_free(draft);
}

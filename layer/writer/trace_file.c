#include "writer/trace_file.h"

#include "common/format/checksum.h"
#include "common/settings/trace_path.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/task.h"

#include <errno.h>
#include <string.h>

enum {
    LOCK_PAUSE_NS = 50 * 1000,
    LOCK_WAIT_NS = 20 * 1000 * 1000,
    LAST_LOCK_WAIT_NS = 1000 * 1000 * 1000,
    REFILL_NS = 100 * 1000 * 1000,
    SMALLEST_TRACE = 4 << 10
};

enum occupant { OCCUPANT_NONE, OCCUPANT_OURS, OCCUPANT_OTHER_HOST, OCCUPANT_OLD, OCCUPANT_FOREIGN };

bool trace_file_fail(struct trace_file *file, enum process_loss cause)
{
    file->error = cause == LOSS_SYSTEM_ERROR ? errno : 0;
    file->failure = file->error == ENOSPC || file->error == EDQUOT ? LOSS_DISK_FULL : cause;
    return false;
}

const char *trace_file_explain(const struct trace_file *file)
{
    switch (file->failure) {
    case LOSS_DISK_FULL:
        return "the disk is nearly full";
    case LOSS_FILE_SIZE_LIMIT:
        return "it has reached the file size limit (ulimit -f)";
    case LOSS_MAX_SIZE:
        return "it has reached OCLTRACE_MAX_SIZE";
    case LOSS_DISK_SHARE:
        return "it is full, at a quarter of the disk's free space (see OCLTRACE_MAX_SIZE)";
    case LOSS_FILE_REPLACED:
        return "it was truncated, removed or overwritten";
    case LOSS_WRITER_STUCK:
        return "a process that has it locked is stopped";
    default:
        return strerror(file->error);
    }
}

static struct file_header fresh_header(const struct trace_file *file)
{
    struct file_header header = {
        .version = FORMAT_VERSION,
        .size = sizeof header,
        .allocated = sizeof header,
        .host_hash = file->setup.host_hash,
        .boot_hash = file->setup.boot_hash,
        .id = (file->setup.process + clock_ns(CLOCK_REALTIME)) | 1,
    };
    memcpy(header.magic, FORMAT_MAGIC, sizeof header.magic);
    header.checksum = checksum_of_file(&header);
    return header;
}

bool trace_file_write_header(struct trace_file *file)
{
    file->header.checksum = checksum_of_file(&file->header);
    return files_write(file->fd, 0, &file->header, sizeof file->header) ||
           trace_file_fail(file, LOSS_SYSTEM_ERROR);
}

/* A write that came just after a truncation leaves zeros ahead of it. A reboot keeps the host's
 * name, and a container keeps the boot id. */
static enum occupant read_header(const struct trace_file *file, struct file_header *found,
                                 struct file_status *status)
{
    static const struct file_header blank;
    bool is_whole = files_read(file->fd, 0, found, sizeof *found);
    if (!files_status(file->fd, status))
        return OCCUPANT_FOREIGN;
    if (!status->size || (file->epoch && is_whole && !memcmp(found, &blank, sizeof blank)))
        return OCCUPANT_NONE;
    if (!is_whole || memcmp(found->magic, FORMAT_MAGIC, sizeof found->magic) != 0)
        return OCCUPANT_FOREIGN;
    if (found->version != FORMAT_VERSION)
        return OCCUPANT_OLD;
    return found->host_hash == file->setup.host_hash || found->boot_hash == file->setup.boot_hash
               ? OCCUPANT_OURS
               : OCCUPANT_OTHER_HOST;
}

static bool open_path(struct trace_file *file, enum files_trust trust)
{
    struct file_header header = fresh_header(file);
    const char *name = basename(file->setup.path);
    if (trust != FILES_NEW)
        files_publish(file->directory, name, header.id, &header, sizeof header);
    int fd = files_open(file->directory, *name ? name : ".", trust);
    if (fd < 0)
        return trace_file_fail(file, LOSS_SYSTEM_ERROR);
    if (file->fd >= 0)
        files_close(file->fd);
    file->fd = fd;
    files_mark(fd, format_writer_lock(file->setup.process));
    return true;
}

/* With privileges, we must not be led through a link to somebody else's file. The same goes for any
 * later time, when the program may have lost some that we keep. */
static enum files_trust first_trust(const struct trace_file *file)
{
    return file->setup.is_privileged ? FILES_NEW : FILES_ANY;
}

static bool move_aside(struct trace_file *file)
{
    errno = ENAMETOOLONG;
    return trace_path_tag(file->setup.path, sizeof file->setup.path, file->setup.host)
               ? open_path(file, first_trust(file))
               : trace_file_fail(file, LOSS_SYSTEM_ERROR);
}

/* A later pass can try again, but at exit it is worth waiting for a neighbour that is only slow. */
static bool take_lock(struct trace_file *file)
{
    while (!files_try_lock(file->fd, FORMAT_LOCK_SPACE)) {
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        if (!file->locked_out_ns)
            file->locked_out_ns = now;
        if (now - file->locked_out_ns > (file->is_hurried ? LAST_LOCK_WAIT_NS : LOCK_WAIT_NS))
            return trace_file_fail(file, LOSS_WRITER_STUCK);
        task_sleep(LOCK_PAUSE_NS);
    }
    file->locked_out_ns = 0;
    return true;
}

void trace_file_unlock(struct trace_file *file)
{
    files_unlock(file->fd, FORMAT_LOCK_SPACE);
}

static enum occupant peek(struct trace_file *file, struct file_status *status)
{
    struct file_header found;
    enum occupant occupant = read_header(file, &found, status);
    /* Another writer may have been half-way through the first header. */
    if (occupant != OCCUPANT_OURS && status->is_regular && take_lock(file)) {
        occupant = read_header(file, &found, status);
        trace_file_unlock(file);
    }
    return occupant;
}

static bool open_anew(struct trace_file *file, enum files_trust trust)
{
    file->directory = files_open_parent(file->setup.path);
    return file->directory < 0 ? trace_file_fail(file, LOSS_SYSTEM_ERROR) : open_path(file, trust);
}

/* A service has often become another user by its first call, or runs in a read-only directory.
 * Anyone can write to the spare path's directory, so only a file of our own will do there. */
static bool open_spare(struct trace_file *file)
{
    int error = file->error;
    if ((error != EACCES && error != EPERM && error != EROFS) || !*file->setup.spare_path)
        return false;
    if (file->directory >= 0)
        files_close(file->directory);
    memcpy(file->setup.path, file->setup.spare_path, sizeof file->setup.spare_path);
    *file->setup.census = '\0'; /* the trace that `run` reads does lack this process */
    if (open_anew(file, FILES_OWN))
        return true;
    file->error = error;
    return false;
}

const char *trace_file_open(struct trace_file *file)
{
    struct file_status status = {0};
    file->fd = -1;
    if (files_size_limit() < SMALLEST_TRACE)
        return strerror(EFBIG);
    if (!open_anew(file, first_trust(file)) && !open_spare(file))
        return strerror(file->error);
    enum occupant occupant = peek(file, &status);
    if (occupant == OCCUPANT_OTHER_HOST) {
        if (!move_aside(file))
            return strerror(file->error);
        occupant = peek(file, &status);
    }
    file->is_nameless = status.is_removed;
    if (!status.is_regular)
        return "it is not a regular file";
    if (occupant == OCCUPANT_OLD)
        return "it is a trace in another version of the format";
    return occupant > OCCUPANT_OURS ? "it holds something other than a trace that can be added to"
                                    : NULL;
}

static bool begin_again(struct trace_file *file, struct file_header *header)
{
    *header = fresh_header(file);
    if (files_resize(file->fd, 0) && files_write(file->fd, 0, header, sizeof *header))
        return true;
    trace_file_fail(file, LOSS_SYSTEM_ERROR);
    files_resize(file->fd, 0);
    return false;
}

/* Whoever has emptied the file may be about to put something else there. */
static bool may_be_refilled(struct trace_file *file)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (!file->emptied_ns)
        file->emptied_ns = now;
    return file->epoch && !file->is_hurried && now - file->emptied_ns < REFILL_NS;
}

/* A trace that was cut before we came is added to as it is. What lies past `allocated` was left by
 * a writer that was killed as it claimed room. */
static bool adopt(struct trace_file *file)
{
    struct file_header found;
    struct file_status status;
    enum occupant occupant = read_header(file, &found, &status);
    if (occupant > OCCUPANT_OURS)
        return trace_file_fail(file, LOSS_FILE_REPLACED);
    bool is_cut =
        occupant == OCCUPANT_OURS && found.id == file->header.id && status.size < found.allocated;
    if ((occupant == OCCUPANT_NONE || is_cut || found.id != file->header.id) && file->is_final)
        return trace_file_fail(file, LOSS_FILE_REPLACED);
    if ((occupant == OCCUPANT_NONE || is_cut) && may_be_refilled(file))
        return trace_file_fail(file, LOSS_FILE_REPLACED);
    file->emptied_ns = 0;
    if ((occupant == OCCUPANT_NONE || is_cut) && !begin_again(file, &found))
        return false;
    if (occupant == OCCUPANT_OURS && !is_cut) {
        if (found.checksum != checksum_of_file(&found))
            found.allocated = format_align(status.size);
        if (found.allocated != status.size && !files_resize(file->fd, found.allocated))
            return trace_file_fail(file, LOSS_SYSTEM_ERROR);
    }
    file->epoch += found.id != file->header.id;
    file->header = found;
    return true;
}

bool trace_file_lock(struct trace_file *file)
{
    if (!take_lock(file))
        return false;
    if (adopt(file))
        return true;
    trace_file_unlock(file);
    return false;
}

bool trace_file_is_current(struct trace_file *file)
{
    uint64_t id;
    return (files_read(file->fd, offsetof(struct file_header, id), &id, sizeof id) &&
            id == file->header.id) ||
           trace_file_fail(file, LOSS_FILE_REPLACED);
}

bool trace_file_count_unrecorded(struct trace_file *file, int change)
{
    uint64_t epoch = file->epoch;
    if (!trace_file_lock(file))
        return false;
    file->header.unrecorded += file->epoch == epoch ? (uint32_t)change : 0;
    bool is_counted = file->epoch == epoch && trace_file_write_header(file);
    trace_file_unlock(file);
    return is_counted;
}

bool trace_file_check(struct trace_file *file)
{
    struct file_header found;
    struct file_status status = {0};
    enum occupant occupant = read_header(file, &found, &status);
    if (status.is_removed && !file->is_final) {
        /* Its directory may have gone with it. Nobody could read what went into the old file. */
        if (!open_path(file, FILES_OWN) && !file->is_nameless)
            return trace_file_fail(file, LOSS_FILE_REPLACED);
    } else if (occupant == OCCUPANT_OURS && found.id == file->header.id &&
               status.size >= found.allocated) {
        return true;
    }
    if (!trace_file_lock(file))
        return false;
    trace_file_unlock(file);
    return true;
}

#include "record/trace_file.h"

#include "common/settings/trace_path.h"
#include "os/descriptors.h"
#include "os/message.h"
#include "os/shared.h"
#include "os/small_file.h"
#include "record/config.h"
#include "record/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIXED_HEADER_BYTES = offsetof(struct file_header, claimed) };

static char path[PATH_MAX];
static struct stat identity;
static struct file_header *header;

const char *trace_file_path(void)
{
    return path;
}

struct file_header *trace_file_header(void)
{
    return header;
}

uint64_t trace_file_size_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

static bool choose_path(void)
{
    const char *pattern = config.settings.output ? config.settings.output : TRACE_PATH_DEFAULT;
    size_t used = 0;
    if (pattern[0] != '/' && config.directory)
        used = (size_t)snprintf(path, sizeof path, "%s/", config.directory);
    return used < sizeof path && trace_path_expand(path + used, sizeof path - used, pattern,
                                                   program_invocation_short_name);
}

/* Processes that find the file empty at the same moment all write the same first bytes, and the
 * rest of the header starts as zeros, so they need no lock. Returns what went wrong, or NULL. */
static const char *adopt(int fd)
{
    static const struct file_header fresh = {
        .magic = {'O', 'C', 'L', 'T', 'R', 'A', 'C', 'E'},
        .version = FORMAT_VERSION,
        .size = sizeof fresh,
    };
    struct file_header found;
    if (fstat(fd, &identity) != 0)
        return strerror(errno);
    if (!S_ISREG(identity.st_mode))
        return "it is not a regular file";
    if (trace_file_size_limit() < sizeof fresh)
        return strerror(EFBIG);
    if (identity.st_size == 0 && pwrite(fd, &fresh, FIXED_HEADER_BYTES, 0) < 0)
        return strerror(errno);
    if (pread(fd, &found, FIXED_HEADER_BYTES, 0) != FIXED_HEADER_BYTES ||
        memcmp(found.magic, FORMAT_MAGIC, sizeof found.magic) != 0)
        return "it holds something other than a trace that can be added to";
    if (memcmp(&found, &fresh, FIXED_HEADER_BYTES) != 0)
        return "it is a trace in another version of the format";

    int error = posix_fallocate(fd, 0, sizeof fresh);
    if (error)
        return strerror(error);
    void *mapped = mmap(NULL, sizeof fresh, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (mapped == MAP_FAILED)
        return strerror(errno);
    header = mapped;
    return NULL;
}

static int open_or_create(void)
{
    /* A privileged program must not be led through a link to somebody else's file. */
    int fresh_only = config.privileged ? O_EXCL : 0;
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | fresh_only, 0600);
}

static void try_adopting(int fd, void *problem)
{
    *(const char **)problem = adopt(fd);
}

static const char *join_path(void)
{
    const char *problem = NULL;
    int error =
        descriptors_run((struct descriptor_task){open_or_create, try_adopting, (void *)&problem});
    return error ? strerror(error) : problem;
}

static bool claim_or_match(uint32_t *field, const char *text)
{
    uint32_t ours = (uint32_t)hash_text(text) | 1, found = 0;
    return atomic_compare_exchange_strong(shared_half(field), &found, ours) || found == ours;
}

/* A reboot keeps the host's name, and a container keeps the boot id. */
static bool is_this_machines(const char *host)
{
    char boot[64];
    small_file_read("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    bool same_host = claim_or_match(&header->host_hash, host);
    return claim_or_match(&header->boot_hash, boot) || same_host;
}

bool trace_file_join(void)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    const char *problem = choose_path() ? join_path() : strerror(ENAMETOOLONG);
    if (!problem && !is_this_machines(host)) {
        munmap(header, sizeof *header);
        problem = trace_path_tag(path, sizeof path, host) ? join_path() : strerror(ENAMETOOLONG);
    }
    if (problem)
        message_say("cannot write the trace to %s: %s. The program runs untraced.", path, problem);
    return !problem;
}

static int open_if_ours(const char *name)
{
    struct stat found;
    int fd = open(name, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (fd < 0 || (fstat(fd, &found) == 0 && found.st_dev == identity.st_dev &&
                   found.st_ino == identity.st_ino))
        return fd;
    close(fd);
    errno = ENOENT;
    return -1;
}

int trace_file_open(void)
{
    int fd = open_if_ours(path);
    if (fd >= 0 || errno != ENOENT)
        return fd;

    /* The kernel knows the present name of the file that our header is mapped from. */
    char link[64], moved[PATH_MAX] = "";
    uintptr_t start = (uintptr_t)header;
    snprintf(link, sizeof link, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR, start,
             start + (uintptr_t)getpagesize());
    return readlink(link, moved, sizeof moved - 1) < 0 ? -1 : open_if_ours(moved);
}

#include "record/trace_file.h"

#include "common/settings/trace_path.h"
#include "os/descriptors.h"
#include "os/files.h"
#include "os/message.h"
#include "os/shared.h"
#include "os/small_file.h"
#include "record/config.h"
#include "record/hash.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { FIXED_HEADER_BYTES = offsetof(struct file_header, claimed) };

static char path[PATH_MAX];
static struct file_status identity;
static struct file_header *header;

const char *trace_file_path(void)
{
    return path;
}

struct file_header *trace_file_header(void)
{
    return header;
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
    if (!files_status(fd, &identity))
        return strerror(errno);
    if (!identity.is_regular)
        return "it is not a regular file";
    if (files_size_limit() < sizeof fresh)
        return strerror(EFBIG);
    if (identity.size == 0 && !files_write(fd, 0, &fresh, FIXED_HEADER_BYTES))
        return strerror(errno);
    if (!files_read(fd, 0, &found, FIXED_HEADER_BYTES) ||
        memcmp(found.magic, FORMAT_MAGIC, sizeof found.magic) != 0)
        return "it holds something other than a trace that can be added to";
    if (memcmp(&found, &fresh, FIXED_HEADER_BYTES) != 0)
        return "it is a trace in another version of the format";

    struct extent start = {0, sizeof fresh};
    header = files_allocate(fd, start) ? files_map(fd, start, false) : NULL;
    return header ? NULL : strerror(errno);
}

static int open_or_create(void)
{
    /* A privileged program must not be led through a link to somebody else's file. */
    return files_create(path, config.privileged);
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

bool trace_file_join(const char *host)
{
    const char *problem = choose_path() ? join_path() : strerror(ENAMETOOLONG);
    if (!problem && !is_this_machines(host)) {
        files_unmap(header, sizeof *header);
        problem = trace_path_tag(path, sizeof path, host) ? join_path() : strerror(ENAMETOOLONG);
    }
    if (problem)
        message_say("cannot write the trace to %s: %s. The program runs untraced.", path, problem);
    return !problem;
}

int trace_file_open(void)
{
    return files_reopen(path, &identity, header);
}

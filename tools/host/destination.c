#include "host/destination.h"

#include "common/format/checksum.h"
#include "common/settings/trace_path.h"
#include "host/earlier.h"
#include "ocltrace.h"
#include "output/message.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static bool mentions_rank(const char *pattern)
{
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == 'r')
            return true;
    return false;
}

char *destination_choose(const char *given, const char *program)
{
    bool is_directory =
        given && (g_str_has_suffix(given, "/") || g_file_test(given, G_FILE_TEST_IS_DIR));
    g_autofree char *pattern = is_directory ? g_build_filename(given, TRACE_PATH_DEFAULT, NULL)
                                            : g_strdup(given ? given : TRACE_PATH_DEFAULT);

    char path[PATH_MAX];
    long rank = trace_path_rank();
    g_autofree char *tag = g_strdup_printf("rank%ld", rank);
    if (!trace_path_expand(path, sizeof path, pattern, basename(program)) ||
        (rank >= 0 && !mentions_rank(pattern) && !trace_path_tag(path, sizeof path, tag))) {
        message_error("cannot write the trace to %s: %s", pattern, g_strerror(ENAMETOOLONG));
        return NULL;
    }
    g_autofree char *here = g_get_current_dir();
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(here, path, NULL);
}

static bool refuse(const char *path, const char *reason)
{
    message_error("cannot write the trace to %s: %s; choose another path with -o", path, reason);
    return false;
}

static bool set_aside(const char *path, bool is_quiet)
{
    const char *problem = earlier_set_aside(path, is_quiet);
    return !problem || refuse(path, problem);
}

/* The file itself is the library's to make, so that a run without OpenCL leaves none. */
static bool can_create(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno == EEXIST || refuse(path, g_strerror(errno));
    close(fd);
    unlink(path);
    return true;
}

enum user { USER_NONE, USER_HERE, USER_ELSEWHERE };

/* Not every network file system shows one host the locks of another. */
static enum user user_of(const char *path)
{
    enum { LATELY_S = 10 };
    struct flock lock = {.l_type = F_WRLCK, .l_start = format_writer_lock(0)};
    struct stat file;
    int fd = earlier_occupant(path) == OCCUPANT_TRACE ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return USER_NONE;
    bool may_be_live = (fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK) ||
                       (fstat(fd, &file) == 0 && file.st_mtime + LATELY_S > time(NULL));
    close(fd);
    struct ocltrace *trace =
        may_be_live ? ocltrace_open(&path, 1, &(struct ocltrace_error){""}) : NULL;
    enum user user = USER_NONE;
    for (size_t i = 0; trace && i < ocltrace_process_count(trace); i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        if (ocltrace_is_running(process))
            user = USER_HERE;
        else if (!user && !process->complete && !g_str_equal(process->host, g_get_host_name()))
            user = USER_ELSEWHERE;
    }
    ocltrace_close(trace);
    return user;
}

static char *path_of_this_host(const char *path)
{
    char tagged[PATH_MAX];
    g_strlcpy(tagged, path, sizeof tagged);
    trace_path_tag(tagged, sizeof tagged, g_get_host_name());
    return g_strdup(tagged);
}

/* A run's file is not there until its first OpenCL call, so the run holds a name in the abstract
 * socket namespace instead. Nothing listens on it. */
int destination_new_claim(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

static bool claim_path(int claim, const char *path)
{
    struct stat parent = {0};
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA1, basename(path), -1);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (stat(directory, &parent) != 0)
        return true;
    g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "ocltrace-run %jx %jx %s",
               (uintmax_t)parent.st_dev, (uintmax_t)parent.st_ino, name);
    return bind(claim, (struct sockaddr *)&address, sizeof address) == 0 || errno != EADDRINUSE;
}

bool destination_clear(char **chosen, int claim, bool is_quiet)
{
    enum user user = user_of(*chosen);
    if (user == USER_ELSEWHERE) {
        g_autofree char *shared = *chosen;
        user = user_of(*chosen = path_of_this_host(shared));
    }
    const char *path = *chosen;
    if (user == USER_HERE || !claim_path(claim, path))
        return refuse(path, "another run is still writing there");
    switch (earlier_occupant(path)) {
    case OCCUPANT_NONE:
        return can_create(path);
    case OCCUPANT_EMPTY:
        return access(path, R_OK | W_OK) == 0 || refuse(path, g_strerror(errno));
    case OCCUPANT_TRACE:
        return set_aside(path, is_quiet);
    default:
        return refuse(path, access(path, R_OK) == 0 ? "it holds something that is not a trace"
                                                    : g_strerror(errno));
    }
}

char *destination_pattern(const char *path)
{
    GString *pattern = g_string_new(path);
    g_string_replace(pattern, "%", "%%", 0);
    return g_string_free(pattern, FALSE);
}

char *destination_locate(const char *path, int64_t since_us)
{
    struct stat file;
    char *tagged = path_of_this_host(path);
    if (stat(tagged, &file) == 0 && file.st_mtime >= since_us / G_USEC_PER_SEC - 1) {
        struct ocltrace *trace = ocltrace_open(&path, 1, &(struct ocltrace_error){""});
        const struct ocltrace_process *first = trace ? ocltrace_process(trace, 0) : NULL;
        bool is_ours = first && g_str_equal(first->host, g_get_host_name());
        ocltrace_close(trace);
        if (!is_ours)
            return tagged;
    }
    g_free(tagged);
    return g_strdup(path);
}

bool destination_count_unrecorded(const char *path, unsigned count)
{
    enum { TRIES = 1000, PAUSE_US = 1000 };
    struct flock lock = {.l_type = F_WRLCK, .l_start = FORMAT_LOCK_SPACE, .l_len = 1};
    struct file_header header;
    int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return false;
    for (int i = 0;
         i < TRIES && fcntl(fd, F_SETLK, &lock) != 0 && (errno == EAGAIN || errno == EACCES); i++)
        g_usleep(PAUSE_US);
    bool is_counted = pread(fd, &header, sizeof header, 0) == sizeof header &&
                      header.checksum == checksum_of_file(&header);
    if (is_counted) {
        header.unrecorded += MIN(count, UINT32_MAX - header.unrecorded);
        header.checksum = checksum_of_file(&header);
        is_counted = pwrite(fd, &header, sizeof header, 0) == sizeof header;
    }
    close(fd);
    return is_counted;
}

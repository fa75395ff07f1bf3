#include "host/earlier.h"

#include "common/format/format.h"
#include "output/message.h"
#include "output/words.h"
#include "trace/containers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The numbered ones take at most one part in so many of the room that there is without them. */
enum { MOST_NUMBERED = 8, SHARE_OF_ROOM = 10 };

struct numbered {
    uint64_t number, bytes;
    const char *path;
    bool is_trace; /* and no link to one */
};

enum occupant earlier_occupant(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return OCCUPANT_NONE;
    if (!S_ISREG(file.st_mode))
        return OCCUPANT_OTHER;
    if (!file.st_size)
        return OCCUPANT_EMPTY;
    char magic[sizeof FORMAT_MAGIC] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool is_trace =
        fd >= 0 && read(fd, magic, sizeof magic - 1) > 0 && g_str_equal(magic, FORMAT_MAGIC);
    if (fd >= 0)
        close(fd);
    return is_trace ? OCCUPANT_TRACE : OCCUPANT_OTHER;
}

static struct numbered describe(const char *path, uint64_t number)
{
    struct stat file = {0};
    struct numbered one = {number, .path = words_intern("%s.old.%" PRIu64, path, number)};
    one.is_trace = lstat(one.path, &file) == 0 && S_ISREG(file.st_mode) &&
                   earlier_occupant(one.path) == OCCUPANT_TRACE;
    one.bytes = (uint64_t)file.st_size;
    return one;
}

static int newest_first(const void *a, const void *b)
{
    return ORDER(((const struct numbered *)b)->number, ((const struct numbered *)a)->number);
}

/* Whatever has such a name. A number as long as a date is the user's own. */
static GArray *list_numbered(const char *path)
{
    enum { LARGEST = 999999 };
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct numbered));
    g_autofree char *directory = g_path_get_dirname(path);
    const char *prefix = words_intern("%s.old.", basename(path));
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        guint64 number;
        if (!g_str_has_prefix(name, prefix) || name[strlen(prefix)] == '0' ||
            !g_ascii_string_to_unsigned(name + strlen(prefix), 10, 1, LARGEST, &number, NULL))
            continue;
        struct numbered one = describe(path, number);
        g_array_append_val(all, one);
    }
    g_array_sort(all, newest_first);
    return all;
}

static uint64_t room_for(const char *path, const GArray *all)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0 || !disk.f_blocks)
        return UINT64_MAX;
    uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize;
    EACH_VAL(const struct numbered, one, all)
        room += one->is_trace ? MIN(one->bytes, (uint64_t)disk.f_blocks * disk.f_frsize) : 0;
    return room / SHARE_OF_ROOM;
}

/* One that is too large does not take smaller ones with it. */
static void prune(const char *path, const GArray *all)
{
    uint64_t room = room_for(path, all);
    size_t kept = 0;
    EACH_VAL(const struct numbered, one, all) {
        if (!one->is_trace)
            continue;
        if (kept < MOST_NUMBERED && one->bytes <= room) {
            kept++;
            room -= one->bytes;
        } else if (unlink(one->path) == 0) {
            message_note("removed the earlier trace %s, since %s", basename(one->path),
                         kept < MOST_NUMBERED ? "the disk has too little room to keep it"
                                              : "only the nine newest stay");
        }
    }
}

/* A directory that cannot be listed may hold names that `all` lacks. */
static struct numbered next_free(const char *path, const GArray *all)
{
    uint64_t number = all->len ? g_array_index(all, struct numbered, 0).number : 0;
    struct numbered next;
    do
        next = describe(path, ++number);
    while (lstat(next.path, &(struct stat){0}) == 0);
    return next;
}

const char *earlier_set_aside(const char *path, bool is_quiet)
{
    const char *old = words_intern("%s.old", path), *also = "";
    enum occupant occupant = earlier_occupant(old);
    if (occupant == OCCUPANT_OTHER)
        return "it holds an earlier trace, and its name with .old is taken by something that is "
               "not a trace";
    g_autoptr(GArray) all = NULL;
    if (occupant == OCCUPANT_TRACE) {
        all = list_numbered(path);
        struct numbered next = next_free(path, all);
        if (rename(old, next.path) != 0)
            return g_strerror(errno);
        next = describe(path, next.number);
        g_array_prepend_val(all, next);
        also = words_intern(", and the one before it %s", basename(next.path));
    }
    if (rename(path, old) != 0)
        return g_strerror(errno);
    if (!is_quiet)
        message_note("the earlier %s is now %s%s", basename(path), basename(old), also);
    if (all)
        prune(old, all);
    return NULL;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat left, right;
    return stat(a, &left) == 0 && stat(b, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

bool earlier_may_displace(const char *path, const char *file)
{
    g_autoptr(GArray) all = list_numbered(path);
    EACH_VAL(const struct numbered, one, all)
        if (is_same_file(file, one->path))
            return true;
    return is_same_file(file, path) || is_same_file(file, words_intern("%s.old", path));
}

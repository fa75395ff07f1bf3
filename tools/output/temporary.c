#include "output/temporary.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A signal handler reads the list, so entries are emptied and never freed. */
static struct entry {
    const char *_Atomic path;
    pid_t owner; /* a forked child inherits the list */
    struct entry *next;
} * _Atomic entries;

static void empty_directory(int directory)
{
    _Alignas(struct dirent64) char names[4096];
    lseek(directory, 0, SEEK_SET);
    for (long size; (size = syscall(SYS_getdents64, directory, names, sizeof names)) > 0;)
        for (long at = 0; at < size; at += ((struct dirent64 *)(names + at))->d_reclen)
            unlinkat(directory, ((struct dirent64 *)(names + at))->d_name, 0);
}

/* Fit for a signal handler. A trace's writer may make its file anew before the directory goes. */
static void remove_path(const char *path)
{
    enum { ATTEMPTS = 3 };
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (directory < 0) {
        unlink(path);
        return;
    }
    for (int i = 0; rmdir(path) != 0 && i < ATTEMPTS; i++)
        empty_directory(directory);
    close(directory);
}

static void remove_all_and_die(int number)
{
    for (const struct entry *entry = entries; entry; entry = entry->next) {
        const char *path = entry->path;
        if (path && entry->owner == getpid())
            remove_path(path);
    }
    signal(number, SIG_DFL);
    raise(number);
}

void temporary_adopt(const char *path)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGXFSZ};
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){path, getpid(), entries};
    entries = entry;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction now;
        if (sigaction(numbers[i], NULL, &now) == 0 && now.sa_handler == SIG_DFL)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = remove_all_and_die}, NULL);
    }
}

void temporary_keep(const char *path)
{
    for (struct entry *entry = entries; entry; entry = entry->next)
        if (g_strcmp0(entry->path, path) == 0)
            entry->path = NULL;
}

void temporary_remove(const char *path)
{
    remove_path(path);
    temporary_keep(path);
}

char *temporary_directory(GError **error)
{
    char *path = g_dir_make_tmp("ocltrace-XXXXXX", error);
    if (path)
        temporary_adopt(path);
    return path;
}

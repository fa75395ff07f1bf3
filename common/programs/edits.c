#include "common/programs/edits.h"

#include "common/programs/directives.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

uint64_t edits_parse_key(const char *text)
{
    return strspn(text, "0123456789abcdefABCDEF") == EDITS_KEY_DIGITS ? strtoull(text, NULL, 16)
                                                                      : 0;
}

static const char *read_whole(int descriptor, struct edit_file *file)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return "it is not a regular file";
    if (status.st_size > (off_t)EDITS_MOST_MIB << 20)
        return "it is larger than 256 MiB";
    size_t room = (size_t)status.st_size;
    char *text = calloc(1, room + 1);
    ssize_t got = text ? 0 : -1;
    while (text && file->size < room &&
           (got = read(descriptor, text + file->size, room - file->size)) > 0)
        file->size += (size_t)got;
    if (got < 0) {
        free(text);
        return strerror(errno);
    }
    file->text = text;
    return NULL;
}

struct edit_file edits_read(const char *path)
{
    struct edit_file file = {.path = path};
    const char *dot = strrchr(path, '.');
    if (dot && dot - path >= EDITS_KEY_DIGITS)
        file.key = edits_parse_key(dot - EDITS_KEY_DIGITS);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    file.problem = descriptor < 0 ? strerror(errno) : read_whole(descriptor, &file);
    if (descriptor >= 0)
        close(descriptor);
    return file;
}

void edits_list(const char *directory, const char *ending,
                void (*visit)(struct edit_file file, void *context), void *context)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name, *dot = strrchr(name, '.');
        char path[PATH_MAX + sizeof entries[i]->d_name];
        /* Hidden files are those of editors and of macOS. */
        if (*name != '.' && dot && strcasecmp(dot, ending) == 0) {
            snprintf(path, sizeof path, "%s/%s", directory, name);
            visit(edits_read(path), context);
        }
        free(entries[i]);
    }
    free(entries);
}

void edits_clean(struct edit_file *file)
{
    if (!file->text)
        return;
    /* Programs often count the final NUL in a source's length. */
    size_t length = strlen(file->text);
    for (size_t i = length; i < file->size; i++) {
        if (file->text[i] && !strchr("\r\n", file->text[i])) {
            free(file->text);
            file->text = NULL;
            file->problem = "it holds NUL bytes, as UTF-16 does; save it as UTF-8";
            return;
        }
    }
    char *to = file->text;
    for (const char *from = directives_skip_mark(to); *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    file->size = (size_t)(to - file->text);
}

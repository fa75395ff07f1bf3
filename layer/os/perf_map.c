#include "os/perf_map.h"

#include "os/clock.h"
#include "os/files.h"
#include "os/task.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SECOND INT64_C(1000000000)

enum { BLOCK_BYTES = 64 << 10, MOST_LINES = 1 << 20, FILE_CLOCK_LAG_NS = 20 * 1000 * 1000 };

struct perf_map_line {
    uintptr_t start;
    uint32_t size, name_length;
    uint64_t name_offset;
};

static int64_t process_began_ns(void)
{
    int64_t since_boot_ns = (int64_t)task_process().started * (SECOND / sysconf(_SC_CLK_TCK));
    return (int64_t)(clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME)) + since_boot_ns;
}

static int open_own(int64_t *written_ns)
{
    char path[48];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | O_NOFOLLOW;
    int file = task_is_privileged() ? -1 : open(path, flags);
    if (file < 0)
        return -1;
    struct stat found;
    if (fstat(file, &found) == 0 && S_ISREG(found.st_mode) && found.st_uid == geteuid() &&
        found.st_nlink == 1) {
        *written_ns = found.st_mtim.tv_sec * SECOND + found.st_mtim.tv_nsec + FILE_CLOCK_LAG_NS;
        if (*written_ns >= process_began_ns())
            return file;
    }
    close(file);
    return -1;
}

bool perf_map_exists(void)
{
    int64_t written_ns;
    int file = open_own(&written_ns);
    if (file >= 0)
        close(file);
    return file >= 0;
}

/* `text` is the line at `bytes_read`. Returns false if there is no room for it. */
static bool add_line(struct perf_map *map, const char *text)
{
    char *rest;
    uintptr_t start = (uintptr_t)strtoull(text, &rest, 16);
    uint32_t size = (uint32_t)strtoul(rest, &rest, 16);
    if (!size || *rest++ != ' ')
        return true;
    if (map->count == map->room) {
        size_t room = map->room ? 2 * map->room : 256;
        void *lines = room <= MOST_LINES ? realloc(map->lines, room * sizeof *map->lines) : NULL;
        if (!lines)
            return false;
        map->lines = lines;
        map->room = room;
    }
    map->lines[map->count++] =
        (struct perf_map_line){start, size, (uint32_t)strnlen(rest, PERF_MAP_LONGEST_NAME),
                               map->bytes_read + (size_t)(rest - text)};
    return true;
}

/* A line with no end yet is left for the next time. */
static bool read_lines(struct perf_map *map, char *block)
{
    for (ssize_t size = BLOCK_BYTES; size == BLOCK_BYTES;) {
        size = pread(map->file, block, BLOCK_BYTES, (off_t)map->bytes_read);
        if (size < 0)
            return false;
        char *line = block;
        for (char *end; (end = memchr(line, '\n', (size_t)(block + size - line))); line = end + 1) {
            *end = '\0';
            if (!add_line(map, line))
                return false;
            map->bytes_read += (size_t)(end + 1 - line);
        }
        if (line == block && size == BLOCK_BYTES)
            return false;
    }
    return true;
}

bool perf_map_open(struct perf_map *map)
{
    map->file = open_own(&map->written_ns);
    if (map->file < 0)
        return false;
    char *block = malloc(BLOCK_BYTES);
    bool is_whole = block && read_lines(map, block); /* a line that is not read may overrule any */
    free(block);
    if (!is_whole)
        perf_map_close(map);
    return is_whole;
}

void perf_map_close(struct perf_map *map)
{
    close(map->file);
}

size_t perf_map_find(const struct perf_map *map, uintptr_t address, size_t after)
{
    for (size_t line = map->count; line > after; line--)
        if (address - map->lines[line - 1].start < map->lines[line - 1].size)
            return line;
    return 0;
}

bool perf_map_name(const struct perf_map *map, size_t line, char name[PERF_MAP_LONGEST_NAME + 1])
{
    const struct perf_map_line *found = &map->lines[line - 1];
    name[found->name_length] = '\0';
    return files_read(map->file, found->name_offset, name, found->name_length);
}

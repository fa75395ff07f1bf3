/* /tmp/perf-PID.map, in which a runtime names the code that it generates: a line for each piece,
 * with its address and its size in hexadecimal, and then its name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PERF_MAP_LONGEST_NAME = 1000 };

/* Zero is one that has not been read. */
struct perf_map {
    struct perf_map_line *lines;
    size_t count, room;
    uint64_t bytes_read;
    int64_t written_ns; /* on CLOCK_REALTIME */
    int file;
};

/* Opens the file and reads its new lines. Anyone may write to /tmp, and pids come round again, so
 * this fails unless the file is this user's own and has been written since the process began. */
bool perf_map_open(struct perf_map *map);
void perf_map_close(struct perf_map *map);

bool perf_map_exists(void);

/* The last line that covers an address, of those after line `after`. Lines count from 1, and 0
 * means none. */
size_t perf_map_find(const struct perf_map *map, uintptr_t address, size_t after);

/* Only while the file is open. */
bool perf_map_name(const struct perf_map *map, size_t line, char name[PERF_MAP_LONGEST_NAME + 1]);

#include "os/jiffy.h"

#include "os/checkers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const uint32_t never;
const volatile uint32_t *jiffy = &never;

/* The page that the kernel shares with clock_gettime(). Only its first is always there to read, and
 * Valgrind takes even that for unmapped. */
static const volatile uint64_t *find_page(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[256];
    uintptr_t start = 0;
    while (maps && !start && fgets(line, sizeof line, maps))
        if (strstr(line, " r--p ") && strstr(line, "  [vvar]\n"))
            start = (uintptr_t)strtoull(line, NULL, 16);
    if (maps)
        fclose(maps);
    return (const volatile uint64_t *)start;
}

/* The page's layout changes between kernels, but it always holds the coarse clock's reading. */
void jiffy_find(void)
{
    enum { WORDS = 4096 / sizeof(uint64_t), TRIES = 3 };
    const volatile uint64_t *page = checkers_have_valgrind() ? NULL : find_page();
    struct timespec now;
    for (int try = 0; page && try < TRIES && !clock_gettime(CLOCK_REALTIME_COARSE, &now); try++) {
        for (size_t i = 1; i < WORDS; i++) {
            if (page[i - 1] == (uint64_t)now.tv_sec && page[i] == (uint64_t)now.tv_nsec) {
                jiffy = (const volatile uint32_t *)&page[i];
                return;
            }
        }
    }
}

bool jiffy_is_found(void)
{
    return jiffy != &never;
}

#include "host/census.h"

#include "common/format/census.h"

#include <glib.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/shm.h>

/* A process that the command has left running may be between its two steps. */
enum { PAUSE_US = 10 * 1000, PAUSES = 10 };

static struct census *census;

const char *census_open(void)
{
    static char address[48];
    int id = shmget(IPC_PRIVATE, sizeof *census, 0666);
    void *bytes = id < 0 ? MAP_FAILED : shmat(id, NULL, 0);
    if (id >= 0)
        shmctl(id, IPC_RMID, NULL);
    if (bytes == MAP_FAILED)
        return NULL;
    census = bytes;
    census->cookie = (uint64_t)g_random_int() << 24 ^ g_random_int();
    g_snprintf(address, sizeof address, "%d:%" PRIu64, id, census->cookie);
    return address;
}

struct census_result census_close(void)
{
    if (!census)
        return (struct census_result){0};
    for (int i = 0; i < PAUSES && census->accounted < census->joined; i++)
        g_usleep(PAUSE_US);
    unsigned joined = census->joined, accounted = census->accounted;
    shmdt(g_steal_pointer(&census));
    return (struct census_result){joined, joined - MIN(accounted, joined)};
}

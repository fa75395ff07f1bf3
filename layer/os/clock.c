#include "os/clock.h"

#include "os/shared.h"
#include "os/small_file.h"

#include <string.h>

#ifdef __aarch64__
#define CYCLE_COUNTER "arch_sys_counter "
#else
#define CYCLE_COUNTER "tsc "
#endif

enum { PAIRING_TRIES = 3, PAIRING_DOUBT_NS = 20000 };

struct instant {
    uint64_t cycles, ns;
};

bool clock_counts_cycles;
_Atomic uint64_t clock_next_calibration;
static struct instant origin;
static atomic_bool is_calibrating;   /* guards the two below */
static struct instant latest, awake; /* the last calibration; the sum of the stretches that count */

uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* Keeps the tightest of a few tries, since the thread may be interrupted between the two. */
static struct instant read_both(void)
{
    struct instant best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int i = 0; i < PAIRING_TRIES; i++) {
        uint64_t before = clock_cycles();
        uint64_t ns = clock_ns(CLOCK_MONOTONIC_RAW);
        uint64_t width = clock_cycles() - before;
        if (width < tightest) {
            tightest = width;
            best = (struct instant){before + width / 2, ns};
        }
    }
    return best;
}

void clock_mark_origin(void)
{
    origin = latest = read_both();
    awake = (struct instant){0};
    is_calibrating = false;
}

void clock_choose(void)
{
    /* The kernel takes the counter off this list when it finds it unstable. */
    char sources[256];
    small_file_read("/sys/devices/system/clocksource/clocksource0/available_clocksource", sources,
                    sizeof sources);
    clock_counts_cycles = strstr(sources, CYCLE_COUNTER) != NULL;
}

uint64_t clock_ns_since_origin(void)
{
    return clock_ns(CLOCK_MONOTONIC_RAW) - origin.ns;
}

void clock_describe(struct process_state *state)
{
    state->origin_ticks = state->load_ticks = clock_counts_cycles ? origin.cycles : origin.ns;
    state->origin_raw_ns = origin.ns;
    state->origin_realtime_ns = clock_ns(CLOCK_REALTIME) - clock_ns_since_origin();
    state->tick_ns = (uint64_t)1 << FORMAT_TICK_SHIFT;
    clock_calibrate(state);
}

/* The counter may run on while the machine sleeps and the clock stands still. Of two rates that
 * disagree, the lower has such a sleep in it. */
static void add_stretch(uint64_t cycles, uint64_t ns)
{
    double scale = awake.cycles ? (double)cycles / (double)awake.cycles : 0;
    double excess = (double)ns - (double)awake.ns * scale, doubt = PAIRING_DOUBT_NS * (1 + scale);
    if (excess > doubt)
        awake = (struct instant){cycles, ns};
    else if (excess >= -doubt)
        awake = (struct instant){awake.cycles + cycles, awake.ns + ns};
}

void clock_calibrate(struct process_state *state)
{
    if (atomic_exchange(&is_calibrating, true))
        return;
    struct instant now = read_both();
    if (clock_counts_cycles && now.cycles > latest.cycles) {
        add_stretch(now.cycles - latest.cycles, now.ns - latest.ns);
        latest = now;
        double rate = (double)awake.ns / (double)awake.cycles;
        *shared_word(&state->tick_ns) =
            (uint64_t)(rate * (double)((uint64_t)1 << FORMAT_TICK_SHIFT));
        clock_next_calibration = now.cycles + awake.cycles / 2;
    } else {
        clock_next_calibration = UINT64_MAX;
    }
    is_calibrating = false;
}

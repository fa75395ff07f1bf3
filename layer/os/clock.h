/* The clock of the records: the cycle counter where the kernel trusts it, or else nanoseconds. */
#pragma once

#include "common/format/format.h"
#include "os/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

extern INTERNAL bool clock_counts_cycles;
extern INTERNAL _Atomic uint64_t clock_next_calibration; /* in ticks */

uint64_t clock_ns(clockid_t clock);

static inline uint64_t clock_cycles(void)
{
#if defined(__x86_64__) || defined(__i386__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t cycles;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(cycles));
    return cycles;
#endif
}

static inline uint64_t clock_ticks(void)
{
    return LIKELY(clock_counts_cycles) ? clock_cycles() : clock_ns(CLOCK_MONOTONIC_RAW);
}

/* Marks the beginning of the process. It makes no system call. */
void clock_mark_origin(void);

/* Once, before the first clock_ticks(). */
void clock_choose(void);

uint64_t clock_ns_since_origin(void);

/* Fills in the state's origin, and measures its rate. */
void clock_describe(struct process_state *state);

/* Measures the rate again, over all the time that the machine has been awake. */
void clock_calibrate(struct process_state *state);

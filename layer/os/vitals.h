/* What can be seen of another process from outside, without its noticing. Where the system does not
 * tell, the answers are zeros. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct vitals {
    int directory, handle; /* its place in /proc and a pidfd, which outlast the pid; or -1 */
    uint64_t pid;
};

/* `started` is as in task_process(), and proves that the pid means the same process here. */
struct vitals vitals_open(uint64_t pid, uint64_t started);

uint64_t vitals_cpu_ns(const struct vitals *vitals);

/* Whether the thread has a processor or wants one. */
bool vitals_is_awake(const struct vitals *vitals, uint32_t tid);

/* How many times it has gone to sleep. */
uint64_t vitals_sleeps(const struct vitals *vitals, uint32_t tid);

/* The signal that has killed it, is killing it or keeps it stopped. Before Linux 6.15, only until
 * its parent has collected it. */
struct vitals_signal {
    int number;
    bool is_fatal;
};
struct vitals_signal vitals_signal(const struct vitals *vitals);

/* Whether its first thread is known not to be ending. */
bool vitals_goes_on(const struct vitals *vitals);

/* The status that it exits or has exited with, or -1. A 0 may be of the first thread alone, and so
 * counts only with `is_gone`, when no thread has its memory any more. */
int vitals_exit_status(const struct vitals *vitals, bool is_gone);

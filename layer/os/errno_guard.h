/* Brackets our own system calls, which must neither change the program's errno nor become a
 * point at which its thread is cancelled. */
#pragma once

struct errno_guard {
    int error;
    int cancel_state;
};

struct errno_guard errno_guard_begin(void);
void errno_guard_end(struct errno_guard guard);

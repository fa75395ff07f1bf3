/* The traced command, as a child that the tool stands in for: signals that are sent to the tool
 * reach the child, and the tool ends as the child did. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct child {
    pid_t pid;
    bool has_ended;
    int wait_status;
};

/* Like fork(), with `pid` as its result. The child keeps the tool's inherited signal state. */
struct child child_fork(void);

bool child_is_running(struct child *child);
void child_wait(struct child *child);

/* Returns the ended child's exit status, or dies of the same signal. */
int child_mirror_end(const struct child *child);

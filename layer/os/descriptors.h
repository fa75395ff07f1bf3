/* Lends a descriptor for a moment, without getting in the way of the program's own. */
#pragma once

struct descriptor_task {
    int (*open)(void); /* -1 with errno set is failure */
    void (*use)(int fd, void *argument);
    void *argument;
};

/* Opens, uses and closes, perhaps on another thread. Returns 0, or why it could not open. */
int descriptors_run(struct descriptor_task task);

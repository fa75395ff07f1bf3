/* This process and this thread, as the kernel and the C library know them. */
#pragma once

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct task_process {
    uint64_t pid, parent_pid;
    uint64_t started; /* the kernel's start time, which exec keeps; 0 if it is not known */
    char host[HOST_NAME_MAX + 1];
};

struct task_process task_process(void);

/* Where a field starts in a line of /proc/PID/stat, counting from 1; or NULL. */
const char *task_stat_field(const char *line, int number);
enum { TASK_STARTED_FIELD = 22 };

/* Returns the thread's id. The name may lack its NUL. */
uint32_t task_thread(char name[16]);

/* The end of this thread's stack, or 0 if the address is not in that, as on a coroutine's. */
uintptr_t task_stack_end(uintptr_t address);

/* What this thread has done so far. It takes two system calls. */
struct task_usage {
    uint64_t cpu_ns, sleeps;
};
struct task_usage task_usage(void);

/* Whether the program is setuid or the like. */
bool task_is_privileged(void);

void task_once(pthread_once_t *once, void (*run)(void));
void task_on_fork(void (*in_child)(void));
void task_on_exit(void (*run)(void));

/* Has `end` run, with `value`, when this thread ends. All threads give the same function. */
void task_on_thread_end(void (*end)(void *), void *value);

void task_sleep(long ns);

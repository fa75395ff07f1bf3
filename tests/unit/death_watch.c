#include "os/death_watch.h"

#include "support/harness.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static sem_t told;

static void tell(void)
{
    sem_post(&told);
}

static void *linger(void *unused)
{
    pause();
    return unused;
}

/* The kernel marks the word once somebody waits for it, and the watch has the only shared page. */
static bool is_watching(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    bool has_waiter = false;
    for (char line[512]; fgets(line, sizeof line, maps);) {
        void *word;
        if (strstr(line, "/dev/zero") && sscanf(line, "%p", &word) == 1)
            has_waiter |= *(volatile uint32_t *)word >> 31;
    }
    fclose(maps);
    return has_waiter;
}

/* With a second thread alive there is nothing to collect, so a pidfd would not tell. */
TEST(the_end_of_the_first_thread_is_told_while_the_process_is_still_there)
{
    int cue[2];
    ck_assert_int_eq(pipe(cue), 0);
    pid_t child = fork();
    if (!child) {
        pthread_t second;
        pthread_create(&second, NULL, linger, NULL);
        syscall(SYS_exit, read(cue[0], &(char){0}, 1));
    }
    sem_init(&told, 0, 0);
    death_watch_start((uint64_t)child, tell);
    while (!is_watching())
        usleep(1000);
    ck_assert_int_ne(sem_trywait(&told), 0);

    ck_assert_int_eq(write(cue[1], "", 1), 1);
    sem_wait(&told);
    ck_assert_int_eq(waitpid(child, NULL, WNOHANG), 0);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

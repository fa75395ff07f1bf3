#include "model/follow.h"

#include "trace/process.h"

enum { EVENTS_A_STEP = 1 << 14 };

/* A process says who it is a moment after it appears, so one that has not is given that moment. */
static void take_new_processes(struct follower *follower, bool may_wait)
{
    size_t count = ocltrace_process_count(follower->trace);
    for (; follower->known < count; follower->known++) {
        const struct ocltrace_process *process = ocltrace_process(follower->trace, follower->known);
        if (!process->note && may_wait) {
            g_usleep(FOLLOW_PAUSE_US);
            ocltrace_refresh(follower->trace);
            may_wait = false;
        }
        if (follower->takes(follower->context, process)) {
            struct followed one = {.process = process};
            g_queue_push_tail(&follower->open, g_memdup2(&one, sizeof one));
            follower->taken++;
        }
    }
}

/* Returns whether it has all been read. */
static bool catch_up(const struct follower *follower, struct followed *one, int64_t deadline_us)
{
    while (g_get_monotonic_time() <= deadline_us) {
        if (!one->walk) {
            one->consumer = follower->consumer(follower->context, one->process);
            one->walk = walk_open(one->process, &one->consumer, 1);
        }
        if (!walk_advance(one->walk, EVENTS_A_STEP))
            return true;
    }
    return false;
}

static void let_go(struct follower *follower, GList *link)
{
    struct followed *one = link->data;
    g_queue_delete_link(&follower->open, link);
    if (one->walk)
        walk_close(one->walk);
    g_free(one);
}

bool follow_update(struct follower *follower, int64_t most_us)
{
    take_new_processes(follower, true);
    for (GList *link = follower->open.head; link; link = link->next) {
        struct followed *one = link->data;
        one->is_running = process_is_alive(one->process);
    }
    /* After that check, so that all that an ended process wrote is seen. */
    ocltrace_refresh(follower->trace);

    int64_t deadline_us = g_get_monotonic_time() + most_us;
    bool has_more = !follower->known || follower->known < ocltrace_process_count(follower->trace);
    for (GList *link = follower->open.head, *next; link; link = next) {
        struct followed *one = link->data;
        next = link->next;
        one->is_behind = !catch_up(follower, one, deadline_us);
        /* One that did not exit stays open: it may only be out of sight, in another namespace. */
        if (one->is_running || one->is_behind)
            has_more = true;
        else if (one->process->exited || one->process->successor)
            let_go(follower, link);
    }
    return has_more;
}

void follow_finish(struct follower *follower, bool reads_rest)
{
    take_new_processes(follower, false);
    while (follower->open.head) {
        if (reads_rest)
            catch_up(follower, follower->open.head->data, INT64_MAX);
        let_go(follower, follower->open.head);
    }
}

uint64_t follow_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

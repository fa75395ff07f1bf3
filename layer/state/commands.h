/* The commands in flight that some feature must hear the end of.
 *
 * We never wait for one. A command is settled when the program learns that it is over, or that
 * one is which had to come after it. Each queue numbers its commands, and a *mark* stands for all
 * of them up to that number. The work done is in proportion to what is settled. */
#pragma once

#include "state/events.h"
#include "state/outcome.h"

struct command;

struct command_client {
    /* Runs once, under the queue's lock, so it must not call the driver. */
    void (*settle)(const struct command *command, struct thread *thread,
                   const struct outcome *outcome);
    /* Runs after that, with no lock held. It may be NULL. */
    void (*forget)(const struct command *command);
};

/* Further parties that hear of a command's end, before the program does and whoever its client is.
 */
struct command_rider {
    struct command_rider *next;
    /* Runs once, perhaps under the queue's lock, so it must not call the driver. */
    void (*settle)(struct command_rider *rider, struct thread *thread, bool has_run);
};

void commands_settle_riders(struct command_rider *riders, struct thread *thread, bool has_run);

/* The events of a wait list that may tell of further commands, each with a use. */
struct waits {
    struct waits *next;
    size_t count;
    struct event *at[];
};

void commands_drop_waits(struct waits *waits);

struct command {
    struct queue *queue;
    const struct command_client *client; /* NULL for one that is kept only for its waits */
    cl_event event;                      /* with a reference that is ours; may be NULL */
    uint64_t id;                         /* the client's... */
    void *data;                          /* ...and so is this */
    uint64_t mark;                       /* what must end before it does */
    struct waits *waits;                 /* may be NULL */
    struct event *entry;                 /* of the program's event, with a use; may be NULL */
    struct command_rider *riders;        /* may be NULL */
    bool may_be_long;                    /* the client's as well */
    bool is_watched;                     /* the driver is to call back when it is over */
};

/* What has just been learnt. */
struct completion {
    uint64_t mark;       /* these are complete */
    struct event *event; /* this, or else... */
    uint64_t sequence;   /* ...the command of this number, is over too, unless both are zero... */
    cl_int status;       /* ...with this status */
    uint64_t ticks;      /* when */
    bool is_fatal;       /* the marked ones are over, but may have failed with that status */
    bool is_last_chance; /* the event must go now, with its stamps or without */
};

/* Everything that has been added so far. */
static inline uint64_t commands_mark(const struct queue *queue)
{
    return atomic_load_explicit(&queue->flight.added, memory_order_relaxed);
}

/* Takes over all that the command holds. Returns its number, or 0 if memory ran out. */
uint64_t commands_add(const struct command *command, struct thread *thread);

/* Settles what the news covers, and all that those commands had waited for. */
void commands_complete(struct queue *queue, struct thread *thread, struct completion news);

/* How often the program may have learnt more than we did, through ties that we do not follow. That
 * concerns only the commands that a poll cannot ask after. */
uint64_t commands_doubts(void);

/* What a poll does where the driver does not answer freely. */
enum poll_manner { POLL_OR_SKIP, POLL_OR_WATCH, POLL_ANYWAY };

/* Asks after commands that the program has not seen finish, and settles those that have. Here and
 * below, a NULL queue stands for all. */
void commands_poll(struct queue *queue, struct thread *thread, enum poll_manner manner);

/* Has the driver tell us when the rest are over, for when the program may make no further call. */
void commands_watch(struct queue *queue, struct thread *thread);

/* Whether a wait list could tie a command to more than what is ahead of it in its queue. */
bool commands_may_tie(const struct queue *queue);

/* Whether we hold a reference to the event. */
bool commands_hold(const struct event *event);

/* In a forked child: the commands are the parent's. */
void commands_forget(void);

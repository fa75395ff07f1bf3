/* The lines that tell how enqueued commands ended. */
#ifndef CMD_DUMP_COMMANDS_H
#define CMD_DUMP_COMMANDS_H

#include "cmd/dump/entry.h"

struct commands;

struct commands *commands_new(struct entries *entries);
void commands_free(struct commands *commands);

/* Remembers an enqueue until its times come. `kernel` and `queue` may be NULL. */
void commands_expect(struct commands *commands, const struct ocltrace_event *enqueue,
                     const struct object *kernel, const struct object *queue);
void commands_show_end(struct commands *commands, const struct ocltrace_event *times);
void commands_show_unfinished(struct commands *commands);

#endif

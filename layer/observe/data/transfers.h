/* Reads, writes and maps: what their host memory holds, at a moment when that is settled. */
#pragma once

#include "observe/data/contents.h"
#include "state/commands.h"

/* These take a call that has succeeded and is not recorded yet. */
void transfers_create(struct call *call, struct content content);
void transfers_write(struct call *call, struct rows rows, struct command_rider **riders);
void transfers_read(struct call *call, struct rows rows, struct command_rider **riders);

/* What is mapped of one memory object or allocation is a list of these. */
struct transfer;
void transfers_map(struct call *call, struct rows rows, cl_map_flags flags, bool is_in_place,
                   struct transfer **mappings, struct command_rider **riders);
/* This one lets the call proceed. */
void transfers_unmap(struct call *call, const void *pointer, struct transfer **mappings,
                     struct command_rider **riders);
/* Stores by their address those of the rows that lie in a map for writing. */
void transfers_take_mapped(const struct call *call, struct rows rows, struct transfer **mappings);
void transfers_drop_mappings(struct transfer **mappings);

/* Before a command that may change those bytes, though not as a read does. */
void transfers_overwrite(struct rows rows);

/* Before a user event is set: the program may have filled the memory of commands that wait. */
void transfers_look_again(struct thread *thread);

/* In a forked child. */
void transfers_forget(void);

/* How one command ended: read from its event, and written as a RECORD_TIMES. */
#ifndef STATE_STAMPS_H
#define STATE_STAMPS_H

#include "record/loader.h"
#include "record/stream.h"

enum { STAMP_QUEUED, STAMP_SUBMIT, STAMP_START, STAMP_END, STAMP_COUNT };

struct stamps {
    enum command_end end;
    cl_int status; /* unless it is stamped */
    cl_ulong at[STAMP_COUNT];
    uint64_t seen_ticks;
};

/* False while the command is not over. `reported` is what a callback or a wait said, or NULL. */
bool stamps_read(struct loader *loader, cl_event event, const cl_int *reported,
                 struct stamps *stamps);

/* For a command that was over at `ticks`. It spares a query, unless the stamps hint at a failure:
 * then it returns false, and stamps_read() must decide. */
bool stamps_read_finished(struct loader *loader, cl_event event, uint64_t ticks,
                          struct stamps *stamps);

/* For a command that is over with this status, and whose event cannot be asked. */
struct stamps stamps_unread(cl_int status);

void stamps_write(struct stream *stream, uint64_t command, const struct stamps *stamps);

/* END minus START, or UINT64_MAX if that is not known. */
uint64_t stamps_duration(const struct stamps *stamps);

#endif

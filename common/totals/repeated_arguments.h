/* Most calls that set a kernel's argument change nothing that the totals follow: they give the same
 * memory again, or one plain value for another. Those need only be counted, which lets a writer
 * keep up with a program that does little else. */
#pragma once

#include "common/model/objects.h"
#include "common/totals/streams.h"

enum { REPEATED_ARGUMENTS = 256, REPEATED_LONGEST = 64 };

/* The latest clSetKernelArg of one kernel and index, by any thread. */
struct repeated_argument {
    uint64_t kernel, epoch, thread;
    uint64_t word; /* its value, if that has a handle's size */
    uint8_t index, size;
    bool is_plain; /* the value is no object's handle, and not NULL */
};

struct repeated_arguments {
    struct repeated_argument latest[REPEATED_ARGUMENTS];
    unsigned kind; /* of clSetKernelArg, once it has been seen */
    unsigned pointer_bytes;
    uint64_t
        epoch; /* the caller raises it when an object is made or released, and for its own needs */
};

/* Takes in a call that was decoded. With `is_notable`, its like must be decoded too. */
void repeated_arguments_note(struct repeated_arguments *arguments, struct objects *objects,
                             const struct ocltrace_event *event, bool is_notable);

/* If the stream's next record is a call that changes nothing, counts it and the like ones of its
 * run. */
bool repeated_arguments_count(const struct repeated_arguments *arguments, struct objects *objects,
                              struct stream *stream, struct durations *sums);

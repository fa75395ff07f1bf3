/* What one process's calls and commands add up to. A meter makes these from a walk or as the trace
 * is written, and the reports cannot tell which. Rows name things by the ids of their notes, and
 * several rows may have one key. The totals store these structures member by member, so all their
 * numbers have 64 bits, and new ones go last. */
#pragma once

#include "common/model/compiles.h"
#include "common/model/object.h"
#include "common/model/tally.h"

struct function_figures {
    uint64_t kind, count, errors, total_ns, longest_ns;
    uint64_t unmeasured; /* `total_ns` includes an estimate for these */
};

struct transfer_figures {
    uint64_t bytes;
    uint64_t accounted_bytes; /* of the commands that were timed, or that sampling stands for */
    uint64_t blocking;        /* how many of the calls were */
    uint64_t blocked_ns;      /* in those calls... */
    uint64_t waiting_ns;      /* ...of which before the copy started, where that is known */
    uint64_t copying_ns;
};

/* The row is also that of all later kernels with the same name. */
enum { FIGURES_MORE_KERNELS = 1 << 30 };

struct command_key {
    uint64_t function; /* its kind */
    uint64_t kind;     /* enum work_kind */
    uint64_t direction, device_id;
    uint64_t kernel_id;                       /* may have FIGURES_MORE_KERNELS added */
    uint64_t dimensions, global[3], local[3]; /* none: sizes are not told apart, or are too many */
};

static inline struct work_size figures_size(const struct command_key *key)
{
    return (struct work_size){key->dimensions < 3 ? (unsigned)key->dimensions : 3,
                              {key->global[0], key->global[1], key->global[2]},
                              {key->local[0], key->local[1], key->local[2]}};
}

/* Like commands. The launches inside a command buffer have a row of the kind WORK_KERNEL, with the
 * replay's function, in which only `replayed` and the two times are set. */
struct command_figures {
    struct command_key key;
    uint64_t number; /* which its samples name it by */
    uint64_t replayed;
    uint64_t added_events;     /* for timing alone */
    int64_t first_ns, last_ns; /* of the enqueues' starts */
    struct transfer_figures transfer;
    struct tally tally;
};

struct sample_figures {
    struct {
        uint64_t row_number, group;
    } key;
    struct sample sample;
};

/* When a root device was at work. */
struct lane_figures {
    uint64_t root_id;
    struct coverage_result busy;
};

struct process_figures {
    uint64_t peak_memory;        /* in buffers, images, SVM and USM at once */
    uint64_t has_untimed_kernel; /* other than by sampling */
    struct coverage_result phases;
    struct holdings held; /* at the last record */
};

/* The lists hold addresses. */
struct figures {
    struct process_figures process;
    struct array functions, commands, samples, lanes;
    struct compile_lists compiles;
};

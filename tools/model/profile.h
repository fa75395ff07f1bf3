/* Where the time went, over all the processes of a trace. Each of the machines' devices is one row,
 * and so are the kernels of one name on one device, with a variant for each program.
 *
 *     struct profile *profile = profile_new(trace, false);
 *     struct consumer consumer = profile_consumer(profile);
 *     walk_trace(trace, &consumer, 1, NULL);
 *     profile_finish(profile);
 */
#pragma once

#include "model/build_groups.h"
#include "model/ending/ending.h"
#include "model/loop/loop.h"
#include "model/machine.h"
#include "model/sampling.h"
#include "model/time_range.h"
#include "model/time_split.h"

/* The name of the row that stands for all of them. */
#define PROFILE_COMMAND_BUFFERS "(command buffers)"

struct idle_gap {
    const struct ocltrace_process *process;
    struct span span; /* from the process's start */
};

/* This and the next three rows open with the tally by which they are sorted.
 *
 * A root device, with the work of its sub-devices. */
struct device_row {
    struct tally kernels, transfers;         /* a command buffer is one of `kernels` */
    const struct machine_device *identity;   /* NULL if the trace does not describe it */
    const struct device *device;             /* as the first process to use it saw it, or NULL */
    const char *name, *platform, *id, *host; /* the host is NULL without an identity */
    const char *label;                       /* the id, with the host if there are several */
    uint64_t launches;
    uint64_t busy_ns;   /* with at least one command running; includes sampling's estimate */
    uint64_t active_ns; /* from its first command to its last */
    uint64_t wall_ns;   /* of the processes that used it */
    struct idle_gap gaps[COVERAGE_GAPS];
};

struct size_row {
    struct tally tally;
    struct work_size size; /* no dimensions: all the sizes beyond the first few hundred */
};

/* A kernel, all command buffers, or the other commands of one function. */
struct command_row {
    struct tally tally;
    const char *name;
    const struct device_row *device;
    uint64_t replayed;     /* launches inside command buffers, which have no times of their own */
    struct kernel_use use; /* the greatest, of all kernels of this name */
    GPtrArray *sizes;      /* of struct size_row, if asked for */
    GHashTable *size_index;
    const char *copy_problem;  /* why one of them could not be timed from inside, or NULL */
    GPtrArray *variants;       /* a kernel's: of struct command_row, one for each code */
    const char *code;          /* a variant's: catalog_code_word(), or "others" */
    const struct build *build; /* the first that gave that, or NULL */
};

struct transfer_row {
    struct tally tally;
    enum work_direction direction;
    const struct device_row *device;
    uint64_t bytes;
    uint64_t accounted_bytes; /* of the commands that tally_estimate_ns() covers */
    uint64_t blocking;        /* how many of the calls were */
    uint64_t blocked_ns;      /* in those calls... */
    uint64_t waiting_ns;      /* ...of which before the copy started, where that is known */
    uint64_t copying_ns;
};

struct call_row {
    const char *name;
    uint64_t count, errors, total_ns, longest_ns;
    uint64_t unmeasured; /* `total_ns` includes an estimate for these */
    bool is_quick;       /* so frequent and cheap, as a rule, that its time counts as PHASE_HOST */
};

/* A call that never returned. */
struct open_call {
    unsigned thread;
    const char *thread_name, *function;
    int64_t since_ns; /* from the process's start */
};

struct process_row {
    const struct ocltrace_process *process;
    struct catalog *catalog;
    struct span recorded;
    struct time_split split;
    uint64_t calls, commands, launches;
    uint64_t peak_memory; /* in buffers, images, SVM and USM at once */
    size_t threads;
    GPtrArray *open_calls;
    struct ending ending;
    const struct loop *loop; /* or NULL */
};

/* All the processes of one rank, under MPI or Slurm. */
struct rank_row {
    int64_t rank;
    const char *host;
    uint64_t wall_ns;   /* of its longest process */
    uint64_t device_ns; /* with a kernel or a transfer running */
    uint64_t launches;
};

/* By what they are known to cost. */
enum event_kind { EVENT_ON_CPU, EVENT_PADDED, EVENT_ELSEWHERE, EVENT_KIND_COUNT };

struct profile {
    struct machines *machines;
    const struct time_range *range; /* NULL for the whole run. Set it before profile_consumer(). */
    bool skips_busy_time;           /* of the devices and ranks, to be quicker. Likewise. */
    bool skips_loops;               /* likewise */
    uint64_t zero_realtime_ns; /* that words tell instants from; 0 for each process's own start */

    /* Of pointers to the rows above. profile_finish() sorts all but the processes by cost. */
    GPtrArray *processes, *devices, *transfers, *calls, *ranks;
    GPtrArray *kernels, *command_buffers, *other_commands; /* of struct command_row */
    GArray *builds;                                        /* of struct build_cost, in order */
    struct build_groups build_groups;                      /* by code */
    GHashTable *shared_codes; /* of the variants of names that have several */

    /* The sum over the processes that enqueued work; if none did, over all. */
    struct time_split split;
    size_t processes_in_split;
    uint64_t elapsed_ns;     /* from the first process's start to the last one's end */
    const struct loop *loop; /* the longest of the processes' main loops, or NULL */

    uint64_t mean_rank_ns; /* of the ranks' device time */
    double imbalance;      /* how far the busiest rank lies above that: 0.5 is half as much again */
    bool made_context;
    bool is_partial; /* calls are missing, or one never returned, so its length is unknown */

    struct holdings held; /* by the processes that have not ended, and lack no calls */
    uint64_t call_count, launches, peak_memory;
    uint64_t build_count, failed_builds;
    uint64_t rebuilds_ns;                    /* of the time in builds; see struct build_group */
    uint64_t outcomes[WORK_OUTCOME_COUNT];   /* of all commands */
    uint64_t estimated_count;                /* of the unwatched ones */
    uint64_t added_events[EVENT_KIND_COUNT]; /* for timing alone */

    /* While it is being filled in. */
    bool by_size;
    GHashTable *rows;
    GPtrArray *tallies; /* all that are in use */
    struct pool *pool;
    struct process_reading *reading; /* the process that is being walked */
};

struct profile *profile_new(const struct ocltrace *trace, bool by_size);
struct consumer profile_consumer(struct profile *profile);
void profile_finish(struct profile *profile);
void profile_free(struct profile *profile);

/* Each of these finds a row, or adds it. Names are interned. */
struct device_row *profile_device_row(struct profile *profile, const struct device *device);
struct command_row *profile_command_row(struct profile *profile, GPtrArray *list, const char *name,
                                        const struct device_row *device);
struct transfer_row *profile_transfer_row(struct profile *profile, enum work_direction direction,
                                          const struct device_row *device);
struct call_row *profile_call_row(struct profile *profile, const char *name);
struct command_row *profile_variant_row(struct profile *profile, struct command_row *kernel,
                                        const char *code);
struct size_row *profile_size_row(struct profile *profile, struct command_row *kernel,
                                  const struct work_size *size);

/* The process whose end the verdict leads with, or NULL: a crash before a hang, which it may have
 * caused. */
const struct ending *profile_sickest(const struct profile *profile);

/* Sorts rows by their uint64_t member at `offset`, the greatest first. */
void profile_sort(GPtrArray *rows, size_t offset);

/* The counts and times of all devices' kernels together, without histograms. */
struct tally profile_all_kernels(const struct profile *profile);
struct tally profile_all_work(const struct profile *profile); /* with the transfers */

/* Whether the row's maps or unmaps were too quick to have moved their bytes. */
bool profile_copied_nothing(const struct transfer_row *row);

static inline uint64_t profile_busy_error_ns(const struct device_row *device)
{
    return tally_error_ns(&device->kernels) + tally_error_ns(&device->transfers);
}

/* Whether the kernels of this name come from more than one program. */
static inline bool profile_has_variants(const struct command_row *kernel)
{
    return kernel->variants && kernel->variants->len > 1;
}

/* When it was entered, on its process's clock. */
static inline int64_t profile_open_call_ns(const struct process_row *row,
                                           const struct open_call *call)
{
    return (int64_t)((uint64_t)call->since_ns + (uint64_t)row->process->start_ns);
}

static inline uint64_t profile_launches(const struct command_row *kernel)
{
    return kernel->tally.count + kernel->replayed;
}

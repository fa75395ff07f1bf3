/* The rows of a timeline of bounded size. Slices stay as they are while there is room. Beyond that,
 * time is cut into cells of one `grain_ns`, and a row's short slices that start in one cell become
 * one piece. The grain doubles whenever room runs out again. Commands have a grain of their own,
 * and calls give way to them. Long slices stay exact throughout. */
#pragma once

#include "cmd/report/in_flight.h"
#include "model/symbols/stacks.h"
#include "output/timeline/sink.h"

/* The page's --shade-N colours. The most expensive kernels have one each. */
enum shade {
    SHADE_OTHER_KERNEL = 7,
    SHADE_TRANSFER,
    SHADE_COMMAND,
    SHADE_CALL,
    SHADE_WAIT,
    SHADE_BUILD,
    SHADE_FAILED,
    SHADE_TRACER,
};

/* All that the page can tell of one slice. It is one allocation. */
struct portrait {
    int64_t start_ns;
    const char *details; /* lines of key=value */
    struct stack *stack;
    const struct kernel *kernel;
    struct argument_list *arguments;
    bool lacks_arguments, lacks_waits;

    bool is_command;     /* which alone has the rest */
    unsigned wait_count; /* as in struct enqueue_facts */
    const struct piece_row *enqueuer;
    int64_t enqueued_ns;
    struct awaited waits[]; /* with the timeline's times */
};

/* The slices of one name on one device. The longest of them is never merged. */
struct piece_name {
    const char *text; /* interned, as the trace has it */
    const struct machine_device *device;
    struct piece_name *next; /* for another device */
    bool keeps_longest;
    uint64_t longest_ns;
    const struct portrait *longest;
    unsigned number, kernel_shade; /* for whoever writes it out */
};

/* In a memory row, `longest` is the most bytes held and `total` the bytes held at the end. */
struct piece {
    int64_t start_ns, end_ns;
    uint64_t count, total, longest;
    uint32_t failed;
    bool is_kept; /* from being merged */

    /* Of the longest slice. Merged calls have no portrait. */
    uint8_t shade;
    struct piece_name *name;
    struct portrait *portrait;
};

struct piece_row {
    enum track_kind kind;
    const struct ocltrace_process *process;
    uint64_t rank;                            /* among its process's rows of that kind */
    unsigned index;                           /* among all, once the timeline is finished */
    const char *process_name, *name, *device; /* interned; the last is an id, or "" */
    GArray *pieces;
    bool is_shuffled;
};

struct piece_class {
    uint64_t grain_ns; /* 0 while nothing is merged */
    size_t count, most;
};

struct pieces {
    GPtrArray *rows;
    struct piece_class commands, others;
};

struct pieces pieces_new(void);
void pieces_clear(struct pieces *pieces);
struct piece_row *pieces_add_row(struct pieces *pieces, struct piece_row model);

/* `piece` is one slice, with no portrait. Returns the piece that now needs its portrait, or NULL.
 */
struct piece *pieces_add(struct pieces *pieces, struct piece_row *row, const struct piece *piece);

/* Drops empty rows, and puts the rest and their pieces in order. */
void pieces_finish(struct pieces *pieces);

static inline bool pieces_is_exempt(const struct piece *piece)
{
    return piece->is_kept || (piece->portrait && piece->portrait == piece->name->longest);
}

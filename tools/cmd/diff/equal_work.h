/* How much of B's work matches A's. Two runs of one program may differ in how often their loop ran,
 * as when they stop at a deadline, and B is then taken as if it had run as often as A. */
#pragma once

#include "cmd/diff/amounts.h"

enum work_basis {
    BASIS_RUN,       /* the whole of each */
    BASIS_ITERATION, /* the same number of iterations, and all that lies outside the loops */
    BASIS_UNEQUAL,   /* the iterations differ in number and in kind, so whole runs are shown */
};

/* What B's loops did beyond A's number of iterations. It is negative if they did less. */
struct surplus {
    double count, bytes, ns;
};

struct equal_work {
    enum work_basis basis;
    bool has_loops;   /* both runs have one, and they are the same loop */
    double ratio;     /* of B's iterations to A's; 1 unless there is a surplus */
    bool b_did_less;  /* it launched A's most expensive kernel less often, or smaller */
    const char *unit; /* the command that measures the loops' work, or NULL */
    struct amount_change amount;
    bool has_less_amount;        /* that makes B's work less, or may */
    bool has_lighter_iterations; /* they are as many, but have that, or fewer work-items */
    GHashTable *kernels;         /* of struct surplus, by name */
    struct surplus transfers[DIRECTION_COUNT];
    double wall_ns;
};

/* The profiles are split by size. */
struct equal_work equal_work_of(const struct profile *a, const struct profile *b,
                                struct amount_change amount, bool whole_runs);
void equal_work_clear(struct equal_work *work);

/* B's count of something over A's, without the surplus. */
double equal_work_ratio(const struct equal_work *work, double a, double b, double surplus);

/* The work-items of a kernel's most frequent size. */
double equal_work_items(const struct command_row *kernel);

const char *equal_work_word(enum work_basis basis); /* such as "iteration" */

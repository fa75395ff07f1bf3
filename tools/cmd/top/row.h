/* A row of top's tables, and each process's share of it. Where the trace dropped calls before they
 * were read, that process's totals make up the difference. */
#pragma once

#include "cmd/top/recent.h"
#include "common/model/figures.h"

/* One kernel on one device, or one direction of transfer. */
struct activity_row {
    const char *name;
    const struct activity_device *device; /* NULL for a transfer */
    struct recent commands, bytes;        /* by the time of the enqueue */
    struct recent timed, device_ns;       /* by the time of the end, with sampled ones weighted */
    uint64_t doubt_ns;                    /* of `device_ns`, over all time */
    bool is_sampled;
    /* A variant's, as in model/profile.h. */
    const char *code;
    uint32_t key;         /* the same as a number */
    bool is_rest;         /* it has all that came after too many others */
    GPtrArray *variants;  /* of a kernel: its rows for each code */
    struct share *latest; /* that was added to, or NULL */
};

void row_clear(struct activity_row *row);

/* One process's shares. They are freed before the rows, which keep what they were given. */
GHashTable *row_shares_new(void);

void row_add_commands(struct activity_row *row, GHashTable *shares, int64_t time_ns, uint64_t count,
                      uint64_t bytes);
void row_add_time(struct activity_row *row, GHashTable *shares, int64_t end_ns,
                  const struct work *work);

/* Each row of the process's totals is given to the rows that it belongs in. Settling then raises
 * those by what was not read, in the place of any earlier such amount. */
void row_take_figures(struct activity_row *row, GHashTable *shares,
                      const struct command_figures *figures);
void row_settle(GHashTable *shares, const struct figures *figures);

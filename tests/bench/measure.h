/* Runs a command in one of the modes that the benchmark compares, in a scratch directory. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { MAX_ROUNDS = 1001 };

enum mode {
    MODE_BARE,
    MODE_SELF_TIMED,
    MODE_PRELOAD,
    MODE_LAYER,
    MODE_BOTH, /* as `ocltrace run` sets it up */
    MODE_SAMPLED,
    MODE_TIMING_OFF,
    MODE_PEER_COUNTERS,
    MODE_PEER_FULL,
    MODE_COUNT
};

extern const char *const mode_names[MODE_COUNT];

struct measurement {
    bool succeeded;
    double printed; /* the number that the command printed first */
    double wall_ns;
    double peak_bytes;
    double written_bytes; /* the size of all that is in the scratch directory afterwards */
};

struct series {
    int count;
    double values[MAX_ROUNDS];
};

void measure_begin(void);
void measure_end(void);

/* `command` is split as a shell would, and may start with variables. $WORKLOAD, $YARDSTICK, $SOAK,
 * $HARDSHIPS, $FAKE_DRIVER and $OCLTRACE are the build's. It runs in $SCRATCH, and a trace goes to
 * trace.oclt. Output is dropped unless `output` is given, to be freed. */
struct measurement measure(enum mode mode, const char *command, char **output);

/* Empties the scratch directory. */
void measure_clean(void);

void series_add(struct series *series, double value);
double series_median(struct series *series);

/* The distance between the quartiles, as a share of the median. */
double series_spread(struct series *series);

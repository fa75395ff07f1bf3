/* Reads ocltrace's traces. docs/reader-api.md is the guide to this header.
 *
 *   trace -> processes -> facts (notes, functions) -> events (calls, device times, notes)
 *
 * Times are nanoseconds since their process's origin. Text is NUL-terminated and never NULL, but
 * is whatever the trace holds: escape it before showing it. A trace and all that is opened from it
 * belong to one thread at a time, and are closed innermost first. */
#ifndef OCLTRACE_H
#define OCLTRACE_H

#include "ocltrace/vocabulary.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Notes: named lists of keyed fields. docs/format.md lists them. ---- */

struct ocltrace_field {
    const char *key;
    uint64_t number;  /* cast it for a signed field; 0 for bytes */
    const char *text; /* "" for a number */
    size_t length;    /* of the text, which may hold NULs */
    bool is_text, is_signed;
};

struct ocltrace_note {
    const char *name;
    int64_t time_ns;
    size_t field_count;
    const struct ocltrace_field *fields;
};

/* The first field with that key that follows `after` (NULL: the start), or NULL. These three take
 * a NULL note, and the last two give 0 and "" for a missing field. */
const struct ocltrace_field *ocltrace_field(const struct ocltrace_note *note, const char *key,
                                            const struct ocltrace_field *after);
uint64_t ocltrace_number(const struct ocltrace_note *note, const char *key);
const char *ocltrace_text(const struct ocltrace_note *note, const char *key);

/* ---- A set of traces, and its processes ---- */

struct ocltrace;

struct ocltrace_error {
    char text[1024]; /* one line that names the file */
};

/* One image of a process: a fork or an exec starts another. */
struct ocltrace_process {
    size_t index;                     /* in its trace */
    const char *path;                 /* of its file */
    const struct ocltrace_note *note; /* its `process` note; NULL if that was lost */
    const char *program, *host;
    uint64_t pid, parent_pid;
    int64_t rank;           /* -1 without one */
    unsigned pointer_bytes; /* 4 or 8 */

    uint64_t origin_realtime_ns, origin_raw_ns; /* time 0 on the system's clocks */
    int64_t start_ns;                           /* when the library entered it */
    int64_t exit_ns;                            /* if it `exited`; calls may follow */
    bool exited;                                /* this very image ran exit() */
    const struct ocltrace_process *successor;   /* the image that replaced it by exec */
    bool complete;                              /* it, or its last successor, exited */

    bool damaged;           /* its file is cut or damaged, so anything may be missing */
    uint64_t lost_calls;    /* made, but never recorded */
    uint64_t lost_records;  /* the same for notes, blobs and device times */
    const char *loss_cause; /* such as "the disk was full"; "" without loss */
    uint64_t skipped_calls; /* outside the window or the classes that the user chose */
    uint64_t
        overwritten_calls; /* recorded, but dropped since: by the cap, the ring or a full disk */
    bool cut_off; /* the file lacks its end: the writer was killed, or it is a copy of a live one */
    /* As its writer saw it from outside; 0 if that is not known. */
    int64_t seen_ns; /* when it was last seen alive, or was found dead */
    uint64_t cpu_ns; /* of all its threads */
    int signal;      /* that killed it */
};

/* Opens files, and the *.oclt files of directories. Returns NULL if one cannot be read at all.
 * Of a live trace it first asks the writers for all that they have, and waits briefly for that. */
struct ocltrace *ocltrace_open(const char *const *paths, size_t count,
                               struct ocltrace_error *error);
void ocltrace_close(struct ocltrace *trace);

/* Processes are in order of rank, then of start. Those that a refresh finds come last. */
size_t ocltrace_process_count(const struct ocltrace *trace);
const struct ocltrace_process *ocltrace_process(const struct ocltrace *trace, size_t index);

/* How many processes used OpenCL and could put nothing in the files. */
uint64_t ocltrace_unrecorded_processes(const struct ocltrace *trace);

/* Lines that say where a file is cut or damaged. Reading facts and events can add more. */
size_t ocltrace_warning_count(const struct ocltrace *trace);
const char *ocltrace_warning(const struct ocltrace *trace, size_t index);

/* Takes in what writers have added. Processes, open facts and open events all stay valid and move
 * on, so ocltrace_next() may give more after it gave NULL. */
void ocltrace_refresh(struct ocltrace *trace);

/* Writes the whole set as one compressed file, which ocltrace_open() reads. The level is zstd's. */
bool ocltrace_pack(struct ocltrace *trace, FILE *out, int level, uint64_t *unpacked_size,
                   struct ocltrace_error *error);

/* Whether the process is still alive on this machine. */
bool ocltrace_is_running(const struct ocltrace_process *process);

/* The value of a variable that the process started with, if it was recorded, or NULL. */
const char *ocltrace_variable(const struct ocltrace_process *process, const char *name);

/* Converts a span of ticks, such as a `built` note's. */
int64_t ocltrace_duration_ns(const struct ocltrace_process *process, uint64_t ticks);

/* Blobs are sources, binaries, logs and captured buffers. The first returns false for a blob that
 * is missing or not whole; the second returns how many bytes it read. */
bool ocltrace_blob_size(const struct ocltrace_process *process, uint64_t id, uint64_t *size);
size_t ocltrace_blob_read(const struct ocltrace_process *process, uint64_t id, uint64_t offset,
                          void *buffer, size_t size);

/* ---- A process's facts ---- */

struct ocltrace_facts;

enum { OCLTRACE_MAX_FUNCTIONS = 512, OCLTRACE_MAX_ARGS = 32 };

struct ocltrace_param {
    const char *name;
    const char *group; /* the family of constants, or the type of object, or "none" */
    enum api_wire wire;
    enum api_style style;
    enum api_role role;
    bool out;
};

/* A function, as the trace itself describes it. Its names and groups are C identifiers. */
struct ocltrace_function {
    const char *name;
    unsigned kind; /* below OCLTRACE_MAX_FUNCTIONS, and unique within the process */
    enum api_class api_class;
    enum api_action action;
    unsigned param_count;
    const struct ocltrace_param *params;
    struct ocltrace_param result;
    int role_index[ROLE_COUNT]; /* the first parameter with each role, or -1 */
};

struct ocltrace_facts *ocltrace_facts_open(const struct ocltrace_process *process);
void ocltrace_facts_close(struct ocltrace_facts *facts);
const struct ocltrace_process *ocltrace_facts_process(const struct ocltrace_facts *facts);

/* The notes of one name in the order written, and the one with a given `id`; NULL if none. */
size_t ocltrace_note_count(const struct ocltrace_facts *facts, const char *name);
const struct ocltrace_note *ocltrace_note(const struct ocltrace_facts *facts, const char *name,
                                          size_t index);
const struct ocltrace_note *ocltrace_note_by_id(const struct ocltrace_facts *facts,
                                                const char *name, uint64_t id);

/* NULL for a kind that the trace does not describe. */
const struct ocltrace_function *ocltrace_function(const struct ocltrace_facts *facts,
                                                  unsigned kind);
/* The index of the parameter with that name, or -1. */
int ocltrace_param_index(const struct ocltrace_function *function, const char *name);

/* ---- A process's events ---- */

struct ocltrace_events;

enum ocltrace_pointee { OCLTRACE_NULL, OCLTRACE_UNREAD, OCLTRACE_READ };

/* An argument or a result. Its wire says which members are set; the others read as zeros. */
struct ocltrace_value {
    uint64_t number;                    /* a number or handle, or the first of `numbers` */
    enum ocltrace_pointee pointee;      /* for the three below */
    size_t count;                       /* of their elements */
    const uint64_t *numbers;            /* numbers or handles */
    const unsigned char *bytes;         /* not terminated */
    const struct ocltrace_value *texts; /* each has `bytes` */
};

struct ocltrace_extra {
    uint64_t tag, value;
};

struct ocltrace_call {
    const struct ocltrace_function *function;
    int64_t start_ns, end_ns; /* equal if the call's duration was not measured */
    int32_t status;
    bool failed; /* the status is not 0, or a creation returned NULL */
    struct ocltrace_value result;
    const struct ocltrace_value *args; /* one for each parameter */

    /* The first extra of each tag that docs/format.md lists, or 0; then all of them. */
    uint64_t command, device, kernel, program, build, bytes, group, period, stack, altered;
    size_t extra_count;
    const struct ocltrace_extra *extras;
};

enum ocltrace_command_end { OCLTRACE_STAMPED, OCLTRACE_FAILED, OCLTRACE_UNSTAMPED };

/* How the command of an earlier call ended. Stamps are on the device's clock, unchecked. */
struct ocltrace_times {
    uint64_t command;
    enum ocltrace_command_end outcome;
    int32_t status; /* of a failed command, or of the profiling query of an unstamped one */
    uint64_t queued, submit, start, end;
    bool is_inside; /* stamped by the kernel itself, not by an event: `queued` and `submit` are 0 */
};

struct ocltrace_thread {
    unsigned number; /* from 1, in order of first call; past 65,536 it leaves no gaps */
    uint32_t tid;
    char name[17];
    /* These cover what has been read, tallied calls too: all of it once the events run out. */
    uint64_t calls;
    int64_t first_ns, last_ns;
    const struct ocltrace_function *in_call; /* the call that has not returned, or NULL */
    int64_t in_call_since_ns;
    const struct ocltrace_call *unfinished; /* its inputs and `kernel`, if they were kept */
    uint64_t in_callback; /* the handle of the event whose callback has not returned, or 0 */
    int64_t in_callback_since_ns;
};

struct ocltrace_tally {
    uint64_t count;
    int64_t total_ns, longest_ns;
};

/* The calls of a polling loop, which the trace has folded into one record. Each succeeded, and had
 * the arguments and the answer of one of the few calls before. They count in ocltrace_tally(). */
struct ocltrace_repeats {
    const struct ocltrace_function *function;
    int64_t start_ns; /* of the loop, which ends at the event's time */
    struct ocltrace_tally calls;
};

/* A stretch in which the thread ran the tracer's code. These may overlap each other. */
struct ocltrace_own_time {
    int64_t start_ns, end_ns;
};

enum ocltrace_event_kind {
    OCLTRACE_CALL,
    OCLTRACE_TIMES,
    OCLTRACE_NOTE,
    OCLTRACE_GAP,
    OCLTRACE_REPEATS,
    OCLTRACE_OWN_TIME /* only after ocltrace_events_want_own_time() */
};

struct ocltrace_event {
    enum ocltrace_event_kind kind;
    int64_t time_ns; /* for a call, of its return */
    const struct ocltrace_thread *thread;
    union {
        struct ocltrace_call call;
        struct ocltrace_times times;
        struct ocltrace_note note;
        struct ocltrace_repeats repeats;
        struct ocltrace_own_time own_time;
        uint64_t missing_calls; /* a gap: the ring overwrote these, or they were damaged */
    };
};

/* Says whether to decode a function's successful calls. Failed ones are always decoded. */
typedef bool ocltrace_wanted(const struct ocltrace_function *function, void *context);

/* With NULL for `wanted`, every call is decoded. */
struct ocltrace_events *ocltrace_events_open(struct ocltrace_facts *facts, ocltrace_wanted *wanted,
                                             void *context);
void ocltrace_events_close(struct ocltrace_events *events);
void ocltrace_events_want_own_time(struct ocltrace_events *events);

/* The next event, valid until the next call, or NULL. Threads are merged by time, except that a
 * release or a free sorts by its start, since its address may be reused before it returns. So does
 * a call that sets an event's status or callback, which takes effect before it returns. */
const struct ocltrace_event *ocltrace_next(struct ocltrace_events *events);

/* The calls of one function that were not decoded; all of them once the events run out. The
 * total includes an estimate for those whose duration was not measured. */
struct ocltrace_tally ocltrace_tally(const struct ocltrace_events *events, unsigned kind);

/* Once the events run out: the calls that the ring overwrote and no gap told of, because nothing
 * later is left of their threads. */
uint64_t ocltrace_vanished_calls(const struct ocltrace_events *events);

size_t ocltrace_thread_count(const struct ocltrace_events *events);
const struct ocltrace_thread *ocltrace_thread(const struct ocltrace_events *events, size_t index);

/* An argument by index, role or name. One that the function lacks reads as all zeros. */
const struct ocltrace_value *ocltrace_arg(const struct ocltrace_call *call, int index);
const struct ocltrace_value *ocltrace_arg_by_role(const struct ocltrace_call *call,
                                                  enum api_role role);
const struct ocltrace_value *ocltrace_arg_by_name(const struct ocltrace_call *call,
                                                  const char *name);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif

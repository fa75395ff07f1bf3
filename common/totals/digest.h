/* A process's totals as the trace stores them: its figures, and all that the verdicts need besides.
 * As in figures.h, the numbers of a row have 64 bits, and new ones go last. */
#pragma once

#include "common/model/clashes.h"
#include "common/model/figures.h"
#include "common/model/meetings.h"

struct digest_run {
    uint64_t is_whole; /* no record came after these totals */
    uint64_t calls, threads;
    uint64_t folded_calls;     /* that a RECORD_REPEATS stands for */
    uint64_t unread_records;   /* malformed, or of a function that is not described */
    uint64_t unkept_faults;    /* of too many different kinds to have a landmark or a row */
    int64_t first_ns, last_ns; /* the first call's start and the last record's time */
    uint64_t build_notes;      /* `build` and `built` together */
    uint64_t unkept_builds;    /* whose notes or ending are not among the like builds */
    uint64_t unkept_meetings;  /* of too many different kinds to have a row */
};

/* The first of some like calls or notes. Each kind of failure has one, and so have each use of a
 * released object or of a bare handle, each message of the driver, and each way of asking for or
 * choosing a device. */
struct landmark {
    struct {
        uint64_t kind;            /* of the record */
        uint64_t likeness, place; /* hashes; the second is 0 once there are too many */
    } key;
    uint64_t count;
    uint64_t excused; /* see attempts.h */
    uint64_t thread;
    int64_t start_ns, end_ns;
    int64_t last_ns; /* the start of the last of them */
    uint64_t memory_bytes;
    struct array bytes; /* see example.h */
};

enum mishap_kind { MISHAP_FAILED_COMMAND, MISHAP_RELEASED_ARGUMENT };

/* Like faults that take more than one record to see. */
struct mishap {
    struct {
        uint64_t kind, function, kernel_id, stack;
        uint64_t status;         /* of a failed command */
        uint64_t argument, type; /* of a released argument */
    } key;
    uint64_t count;
    int64_t first_ns, last_ns;
    uint64_t object_number; /* of the first released argument */
};

enum { LEAK_EXAMPLES = 4 };

/* Like objects that the program held at the end. */
struct leak {
    struct {
        uint64_t creator, type, stack;
    } key;
    uint64_t count, bytes;
    int64_t first_ns;
    struct {
        uint64_t number, id;
    } examples[LEAK_EXAMPLES];
    int64_t last_ns;
    uint64_t created_ms; /* the sum of the times at which they were made */
};

static inline void leak_add(struct leak *leak, const struct object *object)
{
    if (!leak->count || object->created_ns > leak->last_ns)
        leak->last_ns = object->created_ns;
    if (!leak->count || object->created_ns < leak->first_ns)
        leak->first_ns = object->created_ns;
    if (leak->count < LEAK_EXAMPLES) {
        leak->examples[leak->count].number = object->number;
        leak->examples[leak->count].id = object->id;
    }
    leak->count++;
    leak->bytes += object->size;
    leak->created_ms += (uint64_t)(object->created_ns / 1000000);
}

/* Builds of one step that ended alike on the same devices. */
struct like_builds {
    struct {
        uint64_t ending;
        uint64_t code; /* a hash of that and of the options; 0 if the builds may differ in them */
    } key;
    uint64_t count, ticks; /* the count may have gone back to 0 */

    /* The first of them. */
    uint64_t build_id;
    int64_t start_ns;
    struct array
        bytes; /* the bodies of its `program`, `build` and `built` notes, each as `bytes` */
};

/* The lists hold addresses. */
struct digest {
    struct digest_run run;
    struct figures figures;
    struct array landmarks; /* in order of time */
    struct array mishaps, builds, meetings, clashes;
    struct array leaks; /* as of a recent moment, unless the totals are whole */
};

/* Both append to an array of bytes. The second adds more rows of commands to the first. */
void digest_encode(const struct digest *digest, struct array *bytes);
void digest_encode_commands(const struct figures *figures, struct array *bytes);

/* Returns NULL for bytes that are malformed. Kinds and directions are then safe as indexes, and no
 * sum of a few times can overflow; ids may name nothing. */
struct digest *digest_decode(const void *bytes, size_t size);
void digest_free(struct digest *digest);

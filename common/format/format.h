/* The bytes of a trace file. docs/format.md is the prose to this header.
 *
 *   file    = file header, chunk, chunk, ...
 *   chunk   = chunk header, `committed` bytes of content, unused space up to `size`
 *   content = records (CHUNK_CALLS, CHUNK_FACTS), a process state, totals, or part of a blob
 *
 * A chunk has one writer, who adds content and then rewrites the header, so the file holds only
 * whole records. All numbers are little-endian, and the layout is the same for 32-bit and 64-bit
 * writers. In version 1, the fields that are marked (2) are zero. */
#pragma once

#include <stdint.h>

#define FORMAT_MAGIC "OCLTRACE"
#define FORMAT_CHUNK_MAGIC 0x6b6e43f7u

enum {
    FORMAT_VERSION = 2,
    FORMAT_ALIGNMENT = 64, /* of every chunk's offset and size */
    FORMAT_TICK_SHIFT = 40,
};

struct file_header {
    char magic[8];
    uint32_t version;
    uint32_t size; /* of this header: the offset of the first chunk */
    union {
        uint64_t claimed; /* version 1: bytes after the header that were claimed for chunks */
        uint64_t kept;    /* version 2: bytes in chunks that are never reused */
    };
    uint64_t allocated; /* a size that the file once had: a shorter file has been cut */
    uint64_t ring_next; /* where the search for a chunk to reuse goes on; 0 before the first */
    uint32_t host_hash; /* only processes of one machine share a file */
    uint32_t boot_hash;
    uint64_t id;         /* (2) random; another one means that the file was begun again */
    uint32_t unrecorded; /* (2) processes that used OpenCL and could leave nothing here */
    uint32_t checksum;   /* (2) */
};

enum chunk_kind {
    CHUNK_PROCESS = 1, /* one struct process_state */
    CHUNK_FACTS = 2,   /* notes that give names to what the calls refer to */
    CHUNK_CALLS = 3,   /* one thread's records, in the order in which they were finished */
    CHUNK_BLOB = 4,    /* a source, a binary, a log or a buffer's contents, or (2) a part of one */
    CHUNK_TOTALS = 5,  /* (2) the whole run in figures; the highest `sequence` counts */
    CHUNK_FREE = 6,    /* (2) room for others */
};

/* The `stream` of a chunk of facts. A program can make builds, kernels and stacks without end, so
 * in a full trace their notes may have to give way, the last stream's first. */
enum facts_stream { FACTS_PROCESS, FACTS_NAMES, FACTS_BUILDS, FACTS_STREAMS };

enum chunk_closed {
    CHUNK_OPEN,
    CHUNK_CLOSED,
    CHUNK_COPY,   /* (2) a second copy, for use if the first is damaged */
    CHUNK_PARKED, /* (2) closed as its process ended, and opened again if an exit handler adds to it
                   */
};

struct chunk_header {
    uint32_t magic;
    uint32_t kind;
    uint64_t size;    /* with this header */
    uint64_t process; /* random; the same in all chunks of one process image */
    union {
        struct {
            uint32_t stream;       /* threads count from 1 in order of their first call */
            uint32_t sequence;     /* the stream's chunks count from 0; a ring leaves gaps */
            uint64_t base_ticks;   /* what the first record's time is relative to */
            uint64_t calls_before; /* calls in all the stream's earlier chunks */
            uint64_t in_call;      /* format_in_call(), or 0 between calls */
        };
        struct {
            uint64_t id;
            uint64_t length; /* of the whole blob */
            uint32_t whole;  /* version 1: 1 once all `length` bytes are there */
            uint32_t unused;
            uint64_t offset; /* (2) of this chunk's part */
        } blob;
    };
    uint32_t committed;
    uint16_t closed;  /* enum chunk_closed */
    uint16_t is_kept; /* (2) 1 if its room is never reused */
    uint32_t tid;
    char thread_name[16];      /* not always terminated */
    uint32_t calls;            /* in this chunk, once it is closed */
    uint32_t content_checksum; /* (2) */
    uint32_t checksum;         /* (2) */
};

/* Bytes of the file that have advisory locks on them. They lie beyond any content. */
#define FORMAT_LOCK_SPACE (INT64_C(1) << 62) /* held for a moment, to change the file's layout */

/* Held by a process's writer for as long as it lives. */
static inline int64_t format_writer_lock(uint64_t process)
{
    return FORMAT_LOCK_SPACE + 2 + (int64_t)(process >> 3);
}

static inline uint64_t format_align(uint64_t size)
{
    return (size + FORMAT_ALIGNMENT - 1) / FORMAT_ALIGNMENT * FORMAT_ALIGNMENT;
}

enum process_loss {
    LOSS_NONE,
    LOSS_DISK_FULL,
    LOSS_FILE_SIZE_LIMIT, /* RLIMIT_FSIZE */
    LOSS_MAX_SIZE,        /* OCLTRACE_MAX_SIZE */
    LOSS_SYSTEM_ERROR,    /* see loss_errno */
    LOSS_FILE_REPLACED,   /* (2) it was truncated, removed or overwritten */
    LOSS_DISK_SHARE,      /* (2) the default cap, on a disk with little room */
    LOSS_WRITER_STUCK,    /* (2) */
};

/* How a process left of its own accord, without exit(). */
enum process_departure {
    DEPARTURE_UNKNOWN, /* or it did not */
    DEPARTURE_EXIT,    /* _exit, or an exec whose program had exited before the writer looked */
    DEPARTURE_EXEC,
};

/* What a process's writer sees of it from outside. */
struct process_vitals {
    uint64_t seen_ns; /* since the origin: when it was last seen alive, or was found dead */
    uint64_t cpu_ns;
    uint64_t waited_ns, spun_ns; /* sampled: time in waits, and how much of that it stayed awake */
    uint32_t spinning_kind;      /* the function of the latest such wait */
    uint32_t signal;             /* that killed it */
};

/* The newest command that is over, of those whose EXTRA_LANE names this lane, and since when. */
struct process_lane {
    uint64_t command, ticks;
};
enum { PROCESS_LANES = 8 };

struct process_state {
    uint64_t origin_ticks;       /* one instant, on the clock of the records... */
    uint64_t origin_raw_ns;      /* ...on CLOCK_MONOTONIC_RAW... */
    uint64_t origin_realtime_ns; /* ...and on CLOCK_REALTIME */
    uint64_t tick_ns;            /* nanoseconds a tick, shifted left by FORMAT_TICK_SHIFT */
    uint64_t load_ticks;         /* when the library entered the process, or it was forked */
    uint64_t exit_ticks;         /* 0 unless exit() ran; calls may still follow it */
    uint64_t lost_calls;         /* made, but never recorded */
    uint64_t lost_records;       /* the same for notes, blobs and device times */
    uint64_t skipped_calls;      /* outside the window or the classes that the user chose */
    uint32_t loss;               /* enum process_loss: the first cause */
    uint32_t loss_errno;
    uint64_t closed_calls; /* in all the chunks ever closed, of which a ring keeps only some */
    /* Version 1 ends here. */
    uint64_t dropped_chunks; /* that the writer could not store, or that went with the file */
    uint32_t flushes;        /* how many times the writer has caught up at a reader's request */
    uint8_t finished;        /* 1 once all is stored of a process that ended without exit() */
    uint8_t departure;       /* enum process_departure, of such a process */
    uint8_t exit_status;     /* with DEPARTURE_EXIT */
    uint8_t unused;
    struct process_vitals vitals;
    struct process_lane lanes[PROCESS_LANES];
};

_Static_assert(sizeof(struct file_header) == 64, "the file header's layout is fixed");
_Static_assert(sizeof(struct chunk_header) == 96, "the chunk header's layout is fixed");
_Static_assert(sizeof(struct process_state) == 272, "the process state's layout is fixed");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers are not converted");

/* A record opens with 16 bits: its kind, a flag, and the length of its body. */
enum {
    RECORD_KIND_BITS = 9,
    RECORD_KIND_MASK = (1 << RECORD_KIND_BITS) - 1,
    RECORD_DEFINES = 1 << RECORD_KIND_BITS, /* fills a handle slot, so it cannot be skipped */
    RECORD_LENGTH_SHIFT = RECORD_KIND_BITS + 1,
    RECORD_LONG = 63, /* the length follows in 32 bits */
    RECORD_HEAD_SIZE = 2,
};

enum record_kind {
    RECORD_NOTE = 1,
    RECORD_TIMES = 2,
    RECORD_REPEATS = 3, /* stands for the like calls of a polling loop */
    RECORD_OWN_TIME = 4,
    RECORD_ENTERED = 5,     /* the arguments of a call that is about to be made */
    RECORD_CALLBACK = 6,    /* the thread enters or leaves one of the program's event callbacks */
    RECORD_DATA = 7,        /* a note with the program's data, which only a replay asks for */
    RECORD_FIRST_CALL = 16, /* from here on, a `function` note describes each kind */
};

/* A handle is one byte: the number of a slot, which starts as NULL in every chunk. With
 * HANDLE_DEFINE added, a varint follows and replaces the slot's value. */
enum { HANDLE_SLOTS = 128, HANDLE_DEFINE = 0x80 };

/* What a pointer leads to opens with one of these as a varint. */
enum { POINTEE_NULL, POINTEE_UNREAD, POINTEE_COUNT_BASE /* plus the number of elements */ };

/* Pairs of tag and varint after a call's arguments. */
enum call_extra {
    EXTRA_COMMAND = 1,     /* the id that this command's RECORD_TIMES will carry */
    EXTRA_DEVICE = 2,      /* a `device` note's id: where the command runs */
    EXTRA_KERNEL = 3,      /* a `kernel` note's id: the one launched, or one for each created */
    EXTRA_PROGRAM = 4,     /* a `program` note's id: the one created */
    EXTRA_BUILD = 5,       /* a `build` note's id */
    EXTRA_BYTES = 6,       /* what a transfer moves */
    EXTRA_GROUP = 7,       /* sampled timing: the set of like commands that this one belongs to */
    EXTRA_PERIOD = 8,      /* sampled timing: this command had one chance in so many to be timed */
    EXTRA_STACK = 9,       /* a `stack` note's id */
    EXTRA_ALTERED = 10,    /* 1: a setting changed what this call did */
    EXTRA_CUT = 11,        /* the index of an argument that had more elements than are kept */
    EXTRA_LANE = 12,       /* from 1: the process's lane that shows when this command is over */
    EXTRA_LOCAL_SIZE = 13, /* one for each dimension: what a setting put in the call's place */
    EXTRA_TRANSFER = 14,   /* the id by which records of data name the call's host memory */
    EXTRA_SLEPT = 15,      /* nanoseconds of the long pause that this call ends */
};

/* Data lies in its record if it is short, and otherwise in pieces that each fill one chunk. */
enum { DATA_LONGEST_INLINE = 128, DATA_PIECE = 252 << 10 };

static inline uint64_t format_piece_blob(uint32_t piece)
{
    return UINT64_C(0xda7ada7a) << 32 | piece;
}

/* Between one enqueue or wait and the next. */
enum { FORMAT_LONG_PAUSE_NS = 200 * 1000 };

enum note_field { FIELD_NUMBER = 1, FIELD_SIGNED = 2, FIELD_BYTES = 3 };

/* How a command ended, in a RECORD_TIMES. */
enum command_end {
    COMMAND_STAMPED = 0,        /* four stamps follow */
    COMMAND_FAILED = 1,         /* its negative status follows */
    COMMAND_UNSTAMPED = 2,      /* it finished; the error of the profiling query follows */
    COMMAND_STAMPED_INSIDE = 3, /* by the kernel itself; START and END follow */
};

static inline uint64_t format_in_call(unsigned kind, uint64_t start_ticks)
{
    return start_ticks << RECORD_KIND_BITS | kind;
}

static inline uint64_t format_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (uint64_t)(value >> 63);
}

static inline int64_t format_unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1) ^ -(int64_t)(value & 1);
}

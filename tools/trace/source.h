/* The bytes of one trace: a file, or a part of a pack. */
#pragma once

#include "common/format/format.h"
#include "trace/pack.h"

#include <glib.h>
#include <inttypes.h>

/* The bytes around the latest small reads of a source that is at rest. */
struct nearby_bytes {
    const struct source *source; /* of the latest read, or NULL if that was not such a one */
    uint64_t latest, start;
    size_t length;
    uint8_t *bytes;
};

/* What the sources that were opened together share. */
struct source_set {
    GPtrArray *sources;
    GPtrArray *warnings;
    uint64_t generation; /* counts refreshes */
    size_t note_bytes;   /* held by process notes and open facts */
    struct nearby_bytes nearby;
    uint8_t *piece; /* room to check a chunk in, which a low `ulimit -s` keeps off the stack */
    struct function_cache *functions;
};

struct hole {
    uint64_t start, end;
};

struct source {
    struct source_set *set;
    char *name; /* for messages */
    struct file *file;
    struct pack *pack; /* or NULL */
    uint64_t base;     /* where it starts in the pack's content */
    uint64_t size;
    struct file_header header;

    uint64_t scanned;     /* where the search for new chunks goes on */
    GArray *holes;        /* of struct hole: stretches before that which may yet become chunks */
    GPtrArray *chunks;    /* of struct chunk: all that may grow or go */
    GPtrArray *processes; /* of struct ocltrace_process, to be marked if it is damaged */
    bool is_cut, is_damaged, is_repeated; /* each is reported once */
    bool has_writers;                     /* as the latest scan began */
    bool had_writers;                     /* at any scan */
    bool is_replaced;                     /* it was begun again, so nothing more is read from it */
    bool is_at_rest; /* it had no writer at the latest scan, and its header is still the same */
    uint32_t resting_checksum; /* of that header */
};

/* Adds a source to the set, if there is a trace's header. `name` is taken over either way. */
bool source_open(struct source_set *set, char *name, struct file *file, struct pack *pack,
                 uint64_t base, uint64_t size, struct ocltrace_error *error);
void source_close(struct source *source);

size_t source_read(struct source *source, uint64_t offset, void *buffer, size_t size);

static inline bool source_has_checksums(const struct source *source)
{
    return source->header.version > 1;
}

/* A read may come in the middle of a write. Where that can be, this pauses and returns true, a few
 * times. `tries` starts at 0. */
bool source_retries(const struct source *source, unsigned *tries);

/* Whether writers are reusing its room, so that any offset may lie within some new chunk. */
bool source_is_shifting(const struct source *source);

/* False if no sound header is there. */
bool source_read_chunk_header(struct source *source, uint64_t offset, struct chunk_header *header);

/* Rereads the header and the size of a file that may have grown. */
void source_measure(struct source *source);
/* Does that as a scan begins, having looked for writers. */
void source_look_again(struct source *source, bool has_writers);

G_GNUC_PRINTF(2, 3) void source_warn(struct source *source, const char *format, ...);
void source_report_cut(struct source *source, uint64_t expected_size);
void source_report_damage(struct source *source, uint64_t offset, const char *what);

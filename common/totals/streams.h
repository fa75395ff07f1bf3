/* Holds the records that have been handed in, and gives them back merged by time. */
#pragma once

#include "common/containers/table.h"
#include "common/format/durations.h"
#include "common/format/record.h"
#include "common/model/attempts.h"

enum { STREAM_RECENT_QUERIES = 8, STREAM_LONGEST_QUERY = 32 };

/* A query that told nothing new. For as long as its epoch lasts, its like need only be counted. */
struct recent_query {
    uint64_t epoch;
    unsigned kind, size;
    uint8_t bytes[STREAM_LONGEST_QUERY];
};

/* One thread's records, or the facts. */
struct stream {
    /* Its next record. The body of a call starts after its duration. */
    struct cursor body;
    unsigned head;
    uint64_t ticks, duration;
    int64_t order; /* ticks since the origin */

    /* What decoding carries from record to record. The first three start afresh with each chunk. */
    uint64_t slots[HANDLE_SLOTS], queued;
    struct recent_query recent[STREAM_RECENT_QUERIES];
    unsigned next_recent;
    struct attempts attempts;

    uint64_t number;
    struct cursor rest; /* of its oldest run */
    struct run *oldest, *newest;
    uint32_t sequence; /* of the newest */
    bool is_facts, has_chunk, is_closed, is_abandoned;
};

struct streams {
    struct table by_number;
    struct stream facts[FACTS_STREAMS];
    struct array
        waiting; /* the addresses of the streams that have runs: a heap, once it is sorted */
    uint64_t pass;
    size_t old_runs, held_bytes;
    uint64_t unread_records;

    /* The caller keeps these two up to date. */
    struct ocltrace_function *const *functions;
    uint64_t origin_ticks;
};

void streams_init(struct streams *streams, struct ocltrace_function *const *functions);
void streams_clear(struct streams *streams);
void streams_add(struct streams *streams, const struct chunk_header *header, const void *bytes,
                 size_t size);

/* For a taker. Adds the stream's call to `sums`, and steps over and adds those that follow it, for
 * as long as they differ only in their times and no other stream's turn has come. */
void streams_count_repeats(const struct streams *streams, struct stream *stream,
                           struct durations *sums);

/* Each gives its records to `take`, which returns false for one that is malformed. The second ends
 * a pass, and with `takes_all` also gives the records of that pass. It stops early once no more
 * than `leaves` bytes are held. */
typedef bool streams_taker(void *context, struct stream *stream);
void streams_read_facts(struct streams *streams, streams_taker *take, void *context);
void streams_read_calls(struct streams *streams, bool takes_all, size_t leaves, streams_taker *take,
                        void *context);

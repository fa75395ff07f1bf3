#include "record/facts.h"

#include "os/locks.h"
#include "record/identity.h"
#include "record/process.h"

#include <stdlib.h>

struct lasting {
    struct lasting *next, **link; /* `link` is what points to it */
    struct lasting *next_of_owner;
    struct note note;
};

/* All under LOCK_FACTS. */
static struct stream streams[FACTS_STREAMS];
static struct lasting *first, **last = &first;
static struct lasting **unwritten = &first;

static struct stream *stream_for(const struct note *note)
{
    static const struct {
        const char *name;
        enum facts_stream stream;
    } places[] = {
        {"process", FACTS_PROCESS},  {"function", FACTS_PROCESS}, {"unrecorded", FACTS_PROCESS},
        {"loader", FACTS_PROCESS},   {"driver", FACTS_PROCESS},   {"platform", FACTS_PROCESS},
        {"device", FACTS_PROCESS},   {"choice", FACTS_PROCESS},   {"program", FACTS_BUILDS},
        {"build", FACTS_BUILDS},     {"built", FACTS_BUILDS},     {"source-key", FACTS_BUILDS},
        {"binaries", FACTS_BUILDS},  {"includes", FACTS_BUILDS},  {"data", FACTS_PROCESS},
        {"data-end", FACTS_PROCESS},
    };
    for (size_t i = 0; i < COUNT_OF(places) && !note->broken; i++)
        if (note->bytes[0] == strlen(places[i].name) &&
            !memcmp(note->bytes + 1, places[i].name, note->bytes[0]))
            return &streams[places[i].stream];
    return &streams[FACTS_NAMES];
}

static bool has_room(const struct note *note)
{
    struct stream *stream = stream_for(note);
    size_t bytes = note->size + STREAM_HEAD_BYTES;
    return process_is_recording() &&
           ((size_t)(stream->limit - stream->cursor) >= bytes || stream_refill(stream, bytes));
}

static bool write_lasting(void)
{
    for (; *unwritten && has_room(&(*unwritten)->note); unwritten = &(*unwritten)->next)
        note_write(&(*unwritten)->note, stream_for(&(*unwritten)->note));
    return !*unwritten;
}

void facts_begin(void)
{
    struct note identity = identity_describe();
    lock_take(LOCK_FACTS);
    for (uint32_t i = 0; i < FACTS_STREAMS; i++)
        stream_init(&streams[i], CHUNK_FACTS, i);
    note_write(&identity, stream_for(&identity));
    /* A fork may have come between the stores that add or drop a note. */
    for (last = &first; *last; last = &(*last)->next)
        (*last)->link = last;
    unwritten = &first;
    write_lasting();
    lock_drop(LOCK_FACTS);
    note_free(&identity);
}

void facts_add(struct note *note)
{
    lock_take(LOCK_FACTS);
    write_lasting();
    if (process_is_recording())
        note_write(note, stream_for(note));
    else
        process_count(&process_state()->lost_records);
    lock_drop(LOCK_FACTS);
    note_free(note);
}

void facts_add_owned(struct note *note, struct lasting **owned)
{
    struct lasting *kept = malloc(sizeof *kept);
    if (!kept) {
        facts_add(note);
        return;
    }
    *kept = (struct lasting){.note = *note};
    *note = (struct note){0};
    lock_take(LOCK_FACTS);
    if (owned) {
        kept->next_of_owner = *owned;
        *owned = kept;
    }
    kept->link = last;
    *last = kept;
    last = &kept->next;
    write_lasting();
    lock_drop(LOCK_FACTS);
}

void facts_add_lasting(struct note *note)
{
    facts_add_owned(note, NULL);
}

void facts_disown(struct lasting *owned)
{
    lock_take(LOCK_FACTS);
    /* What is not in the trace yet must stay, since calls that are there refer to it. */
    for (struct lasting *gone; (gone = owned) && write_lasting();) {
        owned = gone->next_of_owner;
        *gone->link = gone->next;
        if (gone->next)
            gone->next->link = gone->link;
        else
            unwritten = last = gone->link;
        note_free(&gone->note);
        free(gone);
    }
    lock_drop(LOCK_FACTS);
}

bool facts_catch_up(void)
{
    lock_take(LOCK_FACTS);
    bool whole = write_lasting();
    lock_drop(LOCK_FACTS);
    return whole;
}

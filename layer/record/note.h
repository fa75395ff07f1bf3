/* Records with named fields, for everything that is not a call. A note is built in memory, so
 * that no lock is held while the driver is asked for its contents. */
#pragma once

#include "record/stream.h"

struct note {
    uint8_t *bytes;
    size_t size, room;
    bool broken; /* memory ran out */
};

struct note note_new(const char *name);

void note_number(struct note *note, const char *key, uint64_t value);
void note_signed(struct note *note, const char *key, int64_t value);
void note_bytes(struct note *note, const char *key, const void *data, size_t size);

/* A NULL text leaves the field out. */
void note_text(struct note *note, const char *key, const char *text);

/* Writes the note, or counts it as lost. */
bool note_write(const struct note *note, struct stream *stream);

bool note_write_as(const struct note *note, struct stream *stream, enum record_kind kind,
                   uint64_t ticks);
void note_free(struct note *note);

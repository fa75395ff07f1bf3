#include "trace/note.h"

enum { MAX_NOTE_BYTES = 1 << 30 }; /* a million builds stay below this */

struct ocltrace_note *note_decode(struct window *window, const struct record *record,
                                  int64_t time_ns)
{
    struct ocltrace_note *note = note_parse(record->body, time_ns);
    if (!note)
        window_reject(window, record, "a note is malformed");
    return note;
}

struct ocltrace_note *note_keep(struct window *window, const struct record *record, int64_t time_ns,
                                size_t *held)
{
    struct source_set *set = window->chunk.source->set;
    if (set->note_bytes > MAX_NOTE_BYTES) {
        window_reject(window, record, "its notes take over 1 GiB");
        return NULL;
    }
    struct ocltrace_note *note = note_decode(window, record, time_ns);
    size_t size = note ? note_size(record->size, note->field_count) : 0;
    set->note_bytes += size;
    if (held)
        *held += size;
    return note;
}

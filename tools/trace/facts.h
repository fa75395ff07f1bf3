#pragma once

#include "trace/process.h"

struct ocltrace_facts {
    struct process *process;
    uint64_t generation; /* of the trace, when it was last read */
    GArray *windows;     /* of struct window: the place reached in each of the process's chunks */
    GByteArray *spill;
    GHashTable *notes; /* of struct note_list, by name */
    size_t note_bytes;
    struct ocltrace_function *functions[OCLTRACE_MAX_FUNCTIONS];
};

/* Reads what is new if the trace has been refreshed. */
void facts_catch_up(struct ocltrace_facts *facts);

/* For notes from elsewhere than the facts' chunks. The second takes over its note. */
void facts_forget_notes(struct ocltrace_facts *facts, const char *name);
void facts_add_note(struct ocltrace_facts *facts, struct ocltrace_note *note);

/* Unlike the public functions, these two do not make the notes stay in memory. The second shows
 * each from index `first` on for a moment, and returns the index at which to go on. */
size_t facts_count_notes(const struct ocltrace_facts *facts, const char *name);
size_t facts_visit_notes(const struct ocltrace_facts *facts, const char *name, size_t first,
                         void (*visit)(void *context, const struct ocltrace_note *note),
                         void *context);

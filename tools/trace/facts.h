#pragma once

#include "trace/process.h"

enum { FACTS_RECENT_LISTS = 16 };

struct ocltrace_facts {
    struct process *process;
    uint64_t generation; /* of the trace, when it was last read */
    GArray *chunks;      /* of struct fact_chunk */
    GByteArray *spill;
    GHashTable *notes;                                  /* of struct note_list, by name */
    struct note_list *recent_lists[FACTS_RECENT_LISTS]; /* which spare most notes the table */
    size_t note_bytes;
    GPtrArray *shared_functions; /* which own the next */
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

/* The notes that outlast the calls in a full trace, because they name what the calls refer to. */
#pragma once

#include "record/note.h"

/* Opens the process's facts with its identity and, in a forked child, the inherited notes. */
void facts_begin(void);

/* Writes the note and frees it. */
void facts_add(struct note *note);

/* The same, for a note that a forked child will need too. These stay in memory, so there must be
 * a bounded number of them. If there is no room now, they go out ahead of the next fact. */
void facts_add_lasting(struct note *note);

/* A lasting note about an object, which stays in memory until the object's list is given back. */
struct lasting;
void facts_add_owned(struct note *note, struct lasting **owned);
void facts_disown(struct lasting *owned);

/* Whether all the lasting notes are in the trace, after another try if they were not. */
bool facts_catch_up(void);

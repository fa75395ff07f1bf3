/* What of a trace is private: the program's command-line arguments, the values of more than 8 bytes
 * that it passed to calls, which may be keys, and its captured data. The report and a redacted pack
 * both ask here.
 */
#pragma once

#include "ocltrace.h"

/* Whether an argument of so many bytes is private. */
bool privacy_covers_value(const struct ocltrace_param *param, size_t size);

/* Takes what is private out of a note, in place. A `process` note that loses arguments counts them
 * in `redacted`. The note then needs no more bytes in a trace than it did. */
void privacy_redact_note(struct ocltrace_note *note);

/* The fields of notes that name code and logs. Every other blob is private. It ends with NULLs. */
extern const struct privacy_blob {
    const char *note, *key;
} privacy_public_blobs[];

/* From now on the processes' notes are redacted, and privacy_is_hidden() is true of them. */
void privacy_hide(struct ocltrace *trace);

/* Whether the process's private values must not be shown. Analyses may still read them. */
bool privacy_is_hidden(const struct ocltrace_process *process);

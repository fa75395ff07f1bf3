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

/* Whoever sets a process's title often gives it to the thread too, so a name ends at a blank. */
void privacy_cut_thread_name(char *name, size_t room);

/* The fields of notes that name code and logs. Every other blob is private. It ends with NULLs. */
extern const struct privacy_blob {
    const char *note, *key;
} privacy_public_blobs[];

enum privacy_hidden { PRIVACY_ARGUMENTS = 1, PRIVACY_SOURCES = 2 };

/* From now on privacy_hides() is true of what those bits name. With PRIVACY_ARGUMENTS, the
 * processes' notes are redacted too. */
void privacy_hide(struct ocltrace *trace, unsigned hidden);

bool privacy_hides_arguments(const struct ocltrace_process *process);

/* Whether a call's argument must not be shown. Analyses may still read it. */
bool privacy_hides(const struct ocltrace_process *process, const struct ocltrace_call *call,
                   const struct ocltrace_param *param, size_t size);

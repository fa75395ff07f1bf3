/* The ways in which a trace is less than, or other than, the program's whole untouched run. */
#pragma once

#include "common/settings/settings.h"
#include "ocltrace.h"

#include <glib.h>

struct warning {
    const char *id; /* stable: scripts rely on it */
    char *message;
};

#define WARNINGS_PARTIAL "this covers part of the run: " /* how some of the messages start */

/* An empty array of struct warning, which owns their messages. */
GArray *warnings_new(void);
G_GNUC_PRINTF(3, 4) void warnings_add(GArray *warnings, const char *id, const char *format, ...);

/* Each once, however many processes it concerns, as one line with no full stop. The ids are
 * damaged, lost, ring, window, classes and altered. */
GArray *warnings_of(const struct ocltrace *trace);

/* Whether the process started with the setting given, and not turned off. */
bool warnings_has_setting(const struct ocltrace_process *process, enum setting_id id);

/* Whether the warning `altered` says no more than that the choice of device was forced. */
bool warnings_only_choice_altered(const struct ocltrace *trace);

/* Whether any of the process's calls were skipped, overwritten, lost or damaged. */
bool warnings_lacks_calls(const struct ocltrace_process *process);

/* The same without the overwritten ones, which its totals have. */
bool warnings_lacks_totals(const struct ocltrace_process *process);

/* Whether the process's records start or end away from its own start or exit. */
bool warnings_starts_late(const struct ocltrace_process *process);
bool warnings_ends_early(const struct ocltrace_process *process);

/* A finished profile, in words, tables and JSON. */
#pragma once

#include "model/profile.h"
#include "model/warnings.h"
#include "output/json.h"
#include "output/units.h"

#include <jansson.h>
#include <stdio.h>

/* What ran, and the verdict: interned sentences, not yet made safe. */
const char *summary_subject(const struct profile *profile);
const char *summary_verdict(const struct profile *profile);

const char *summary_phase_title(enum phase phase);

/* Of struct warning, in whole sentences: crashes, missing times, distortion, imbalance. */
GArray *summary_warnings(const struct profile *profile);

/* The one of them that only explains the tables, for a profile with an `estimated_count`. */
const char *summary_estimates_note(const struct profile *profile);

/* People know a program by its kernels. */
const char *summary_build_label(const struct profile *profile, const struct build *build);

/* Cells of the tables: "" for what is not known, and an estimate opens with a tilde. */
struct unit_text summary_instant(const struct profile *profile,
                                 const struct ocltrace_process *process,
                                 int64_t ns); /* of its clock */
struct unit_text summary_total(const struct tally *tally);
struct unit_text summary_error(const struct tally *tally);
struct unit_text summary_duration(const struct tally *tally, double percent);
struct unit_text summary_queued(const struct tally *tally); /* the median */
struct unit_text summary_call_time(const struct call_row *row, uint64_t ns);
struct unit_text summary_bandwidth(const struct transfer_row *row);

/* A kernel's name, with the number of its programs if there are several; for a variant, its code.
 */
const char *summary_kernel_label(const struct command_row *row);

/* What the star after an error means, and why kernels were not timed from inside, for the first
 * rows of a table. Both are interned, and "" if no row has a star. */
const char *summary_kernels_footnote(const GPtrArray *kernels, size_t most_rows);
const char *summary_transfers_footnote(const GPtrArray *transfers, size_t most_rows);

struct page;
void summary_print(const struct page *page);

/* The verdict, the next step and the top kernels, as `run` shows them. A run that is not sound,
 * such as one that gave up its device, gets no verdict on its speed. */
void summary_print_brief(struct ocltrace *trace, struct page *page, bool is_sound);

/* The second prints what the first gave, then the kernels and the builds, and leaves it open. */
json_t *summary_json(const struct profile *profile);
struct json_stream summary_begin_json(FILE *out, json_t *report, const struct profile *profile);

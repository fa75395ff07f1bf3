/* A finished profile, in words, tables and JSON. */
#pragma once

#include "model/profile.h"
#include "model/warnings.h"
#include "output/units.h"

#include <jansson.h>
#include <stdio.h>

/* What ran, and the verdict: interned sentences, not yet made safe. */
const char *summary_subject(const struct profile *profile);
const char *summary_verdict(const struct profile *profile);

const char *summary_phase_title(enum phase phase);

/* Of struct warning, in whole sentences: crashes, missing times, distortion, imbalance. */
GArray *summary_warnings(const struct profile *profile);

/* People know a program by its kernels. */
const char *summary_build_label(const struct build *build);

/* Cells of the tables: "" for what is not known, and an estimate opens with a tilde. */
struct unit_text summary_total(const struct tally *tally);
struct unit_text summary_error(const struct tally *tally);
struct unit_text summary_percentile(const struct histogram *histogram, double percent);
struct unit_text summary_bandwidth(const struct transfer_row *row);

/* Tables show their `most_rows` most expensive rows. */
void summary_print(FILE *out, const struct profile *profile, size_t most_rows);

/* The verdict and the top kernels, as `run` shows them. */
void summary_print_brief(FILE *out, const struct profile *profile);

json_t *summary_json(const struct profile *profile);

/* The parts of an audit that draw conclusions. Each adds its findings and its advice. */
#pragma once

#include "cmd/audit/audit.h"

/* Finishes an audit, once its trace has been walked, by calling all the others. With `may_probe`, a
 * trace of this host that holds no inventory gets one taken now. */
void verdict_reach(audit *self, const struct ocltrace *trace, bool may_probe);

/* These two give the verdict, for a trace in which kernels ran and for one in which none did. */
void judge_work(audit *self);
void judge_no_work(audit *self);

/* Returns a sentence for the verdict if settings bore on what the programs were offered, or NULL.
 */
const char *judge_forcing(audit *self);

void judge_builds(audit *self);
void judge_drivers(audit *self, const struct machine *machine);

/* Returns a sentence for the verdict if ranks share a device while another is idle, or NULL. */
const char *judge_ranks(audit *self, const struct machine *machine);

/* These say what a program last read of what it did not use, and advise overrides. The first adds
 * to the verdict; the second returns its sentence, or NULL. */
void judge_refusal(audit *self, const struct usage *usage);
const char *judge_refused_device(audit *self, const struct usage *usage,
                                 const struct usage_device *use);

/* The same for a program that had built code, and then stopped at an answer. */
void judge_late_refusal(audit *self, const struct usage *usage);

/* The first device that the program's loader has, of one of the types; or NULL. */
const struct machine_device *judge_find_device(const struct machine *machine, uint64_t types);

/* The shortest lasting selector for that device: its type, its name or its id. */
const char *judge_selector(const struct machine_device *device);

/* Advises passing the device off as a GPU, unless there is a real one or that was tried. */
void judge_offer_as_gpu(audit *self, const struct usage *usage,
                        const struct machine_device *device);

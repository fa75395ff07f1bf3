/* The launches that make a NaN or an infinity from finite input. A launch's float outputs are read
 * after it, and its inputs before it only if something else has changed them since they were last
 * read. Launches are passed over while their large buffers would take most of the time. */
#pragma once

#include "cmd/verify/batch.h"
#include "cmd/verify/pass.h"

struct not_finite_account {
    uint64_t passed_over;
    uint64_t unjudged;   /* launches whose input held a NaN that no finding explains */
    uint64_t look_until; /* not 0: a launch up to this one was passed over, and may be guilty */
};

/* Up to the launch `exact_until`, none is passed over. */
struct not_finite *not_finite_new(const struct pass *pass, struct batch *batch,
                                  uint64_t exact_until);

/* For the two sides of every step. */
void not_finite_before(struct not_finite *self, const struct step *step);
void not_finite_after(struct not_finite *self, const struct step *step);

/* Before storage ends. It waits for the device. */
void not_finite_forget(struct not_finite *self, const struct resource *storage);

/* Once all storage has been forgotten. */
struct not_finite_account not_finite_conclude(struct not_finite *self);

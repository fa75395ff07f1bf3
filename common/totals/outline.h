/* Picks out what the verdicts need besides the figures: the landmarks, mishaps and leaks. It judges
 * nothing. A reader runs its own rules on the landmarks, as on the calls that they stand for. */
#pragma once

#include "common/format/cursor.h"
#include "common/model/attempts.h"
#include "common/totals/digest.h"

struct outline;

/* It adds to the lists of `digest`, and frees them with itself. */
struct outline *outline_new(struct digest *digest, struct objects *objects, unsigned pointer_bytes);
void outline_free(struct outline *outline);

/* Each object's start and end. */
void outline_created(struct outline *outline, const struct object *object,
                     const struct ocltrace_call *call);
void outline_forget(struct outline *outline, const struct object *object);

/* After objects_update(), with its thread's attempts. Returns whether a landmark counts the call.
 */
bool outline_add_call(struct outline *outline, const struct ocltrace_event *event,
                      struct attempts *attempts);

/* `body` is the record that the note came from. */
void outline_add_note(struct outline *outline, const struct ocltrace_event *event,
                      struct cursor body);
void outline_add_work(struct outline *outline, const struct work *work);

/* Lists the objects that are live now, in the place of any earlier list. */
void outline_list_leaks(struct outline *outline);

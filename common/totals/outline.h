/* Picks out what the verdicts need besides the figures: landmarks, mishaps, races and leaks. It
 * judges nothing. A reader runs its own rules on the landmarks, as on the calls that they stand
 * for. */
#pragma once

#include "common/format/cursor.h"
#include "common/model/attempts.h"
#include "common/totals/digest.h"
#include "common/totals/notebook.h"

struct outline;

/* It adds to the lists of `digest`, and frees them with itself. It raises `*epoch` when it needs to
 * see settings of arguments again that it had no need of. */
struct outline *outline_new(struct digest *digest, struct objects *objects,
                            const struct notebook *notebook, size_t most_meetings, uint64_t *epoch);
void outline_free(struct outline *outline);

/* Each object's start and end. */
void outline_created(struct outline *outline, const struct object *object,
                     const struct ocltrace_call *call);
void outline_released(struct outline *outline, const struct object *object);
void outline_forget(struct outline *outline, const struct object *object);

/* After objects_update(), with its thread's attempts. Returns whether it must see its like too. */
bool outline_add_call(struct outline *outline, const struct ocltrace_event *event,
                      struct attempts *attempts);

/* The command of that call, if it has one. */
void outline_add_enqueue(struct outline *outline, const struct work *work);

/* `body` is the record that the note came from. */
void outline_add_note(struct outline *outline, const struct ocltrace_event *event,
                      struct cursor body);
void outline_add_work(struct outline *outline, const struct work *work);

/* Lists the objects that are live now, in the place of any earlier list. */
void outline_list_leaks(struct outline *outline);

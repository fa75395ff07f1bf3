/* Writing steps. A resource ends, with a step of its own, when the last of its uses is dropped:
 * its maker's, its children's, and those of steps that have not been issued yet. */
#pragma once

#include "replay/steps.h"

struct steps_source {
    bool (*advance)(void *state); /* issues any number of steps; false at the end */
    void (*ending)(void *state, struct resource *resource); /* before its release; may be NULL */
    GDestroyNotify free;
    void *state;
};

struct steps *compose_stream(struct steps_source source);

/* Lets a stream that has ended go on. Returns its source's state. */
void *compose_resume(struct steps *steps);

/* Ends the stream after what has been issued. The first refusal counts. Returns false. */
G_GNUC_PRINTF(2, 3) bool compose_refuse(struct steps *steps, const char *format, ...);

/* It has one use, and its parent's context. */
struct resource *compose_resource(struct steps *steps, enum object_type type,
                                  struct resource *parent);
struct resource *compose_use(struct resource *resource);
void compose_drop(struct steps *steps, struct resource *resource);

/* Releases the driver's object now, so that the resource can be made again. */
void compose_unmake(struct steps *steps, struct resource *resource);

/* These keep the struct, and not the object, so check `has_ended`. Both take NULL. */
struct resource *compose_remember(struct resource *resource);
void compose_forget(struct resource *resource);

struct step *compose_step(enum step_kind kind, struct resource *context);

/* Its operands are zeros, except for the status. */
struct step *compose_call(enum call_id id, struct resource *context);

/* For another issue of a call. It has operands and a launch of its own. */
struct step *compose_copy(const struct step *call);

/* Gives the step something to destroy as it goes, or memory of its own. */
void compose_own(struct step *step, void *thing, GDestroyNotify destroy);
#define COMPOSE_OWN(step, thing, destroy) \
    compose_own(step, (void *)(thing), (GDestroyNotify)(destroy))
void *compose_space(struct step *step, const void *bytes, size_t size); /* NULL for zeros */

/* Operands. What they refer to is copied, or kept alive. */
void compose_keep(struct step *step, struct resource *resource);
void compose_number(struct step *step, int index, uint64_t number);
void compose_bytes(struct step *step, int index, const void *bytes, size_t size);
void compose_handle(struct step *step, int index, struct resource *resource, size_t offset);
/* Also sets the operand that counts them. */
void compose_handles(struct step *step, int index, struct resource *const *list, size_t count);
void compose_event(struct step *step, struct resource *event);

/* Either takes over the step. */
void compose_issue(struct steps *steps, struct step *step);
void compose_discard(struct steps *steps, struct step *step);

/* Each of these issues what it makes. */
void compose_context(struct steps *steps, struct resource *context);
void compose_queue(struct steps *steps, struct resource *queue, struct resource *context,
                   cl_command_queue_properties properties);
struct resource *compose_host(struct steps *steps, size_t size);
void compose_wait(struct steps *steps, struct resource *event);
void compose_finish(struct steps *steps, struct resource *queue);

/* A blocking write or read of a span, or of a whole image, with packed rows. */
struct step *compose_transfer(struct resource *queue, struct memory_span span,
                              struct resource *host, bool writes);

/* A store or a check. */
struct step *compose_access(enum step_kind kind, struct resource *place, size_t offset,
                            struct content content);

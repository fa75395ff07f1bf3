/* The parts of a step as C. Text from a trace reaches the code only through the first two. */
#pragma once

#include "replay/step.h"

/* A string literal, in which every byte that could mean something is escaped. */
void expression_text(GString *out, const char *text, size_t length);

/* For a comment: nothing but letters, digits and a few marks is kept. */
void expression_label(GString *out, const char *text);

/* Each kind of resource has an array, which its slot indexes. */
struct expression_array {
    const char *type, *name;
};
enum {
    ARRAY_CONTEXT,
    ARRAY_QUEUE,
    ARRAY_PROGRAM,
    ARRAY_KERNEL,
    ARRAY_BUFFER,
    ARRAY_IMAGE,
    ARRAY_SAMPLER,
    ARRAY_EVENT,
    ARRAY_MEMORY, /* the host's, a mapping, SVM or USM */
    ARRAY_COUNT
};
extern const struct expression_array expression_arrays[ARRAY_COUNT];
size_t expression_array_of(const struct resource *resource);

void expression_handle(GString *out, const struct resource *resource, uint64_t offset);
void expression_call(GString *out, const struct step *step);

/* The typedef that a call of an extension's function needs. */
void expression_function_type(GString *out, enum call_id id);

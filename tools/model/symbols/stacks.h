/* A trace's call stacks. Equal ones are one pointer, across processes too, and no file is opened
 * until a stack's frames are asked for. */
#pragma once

#include "model/pool.h"
#include "model/symbols/symbols.h"
#include "ocltrace.h"

#include <jansson.h>

struct stacks;
struct stack;

struct stacks *stacks_new(struct pool *pool);

/* NULL for id 0, or if the note is lost. */
struct stack *stacks_find(struct stacks *stacks, const struct ocltrace_facts *facts, uint64_t id);

/* Of struct frame, innermost first, without the C library's frames below main(). */
const GArray *stacks_frames(struct stack *stack);

/* The innermost that is the program's own, or else the innermost; NULL for no stack. */
const struct frame *stacks_own_frame(struct stack *stack);

/* "price (pricer.c:41)", "price (libmc.so+0x1a2b)" or "libmc.so+0x1a2b", as a new string. */
char *stacks_frame_text(const struct frame *frame);

/* These three take a NULL stack. The first appends lines such as "  at price (pricer.c:41)" for
 * `most` frames, and for the program's own first frame if those are all in the system's libraries
 * and headers. The second is equal for stacks that the first shows alike. */
void stacks_append(GString *text, struct stack *stack, size_t most);
uint64_t stacks_hash_top(struct stack *stack, size_t most);
json_t *stacks_json(struct stack *stack);

/* New sentences about the modules whose symbols were wanted and could not be read, and about
 * runtimes that were not asked to name their code. */
GPtrArray *stacks_problems(const struct stacks *stacks);

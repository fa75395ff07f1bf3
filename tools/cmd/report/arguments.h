/* What a command was given: a launch's arguments as they were at its enqueue, or the memory that a
 * transfer touches. Launches share one list until an argument changes, and a list becomes words
 * only if it reaches the page. */
#pragma once

#include "model/source/parameters.h"
#include "model/walk.h"

enum argument_kind {
    ARGUMENT_UNSET,
    ARGUMENT_SCALAR,   /* `bits`, of `size` bytes */
    ARGUMENT_OBJECT,   /* number `bits` of its `type`, which has `size` bytes */
    ARGUMENT_INTERIOR, /* `size` bytes into such an allocation */
    ARGUMENT_ADDRESS,  /* `bits`, in no allocation that is known */
    ARGUMENT_NO_VALUE, /* NULL, with a `size` */
    ARGUMENT_UNREAD,   /* of `size` bytes, which the trace lacks */
    ARGUMENT_PRIVATE,  /* of `size` bytes; see trace/privacy.h */
    ARGUMENT_LONG,     /* of `size` bytes, with the interned `text` */
    ARGUMENT_READ,     /* these three are like ARGUMENT_OBJECT, for a transfer */
    ARGUMENT_WRITTEN,
    ARGUMENT_TOUCHED,
};

/* It has no padding. */
struct argument {
    union {
        uint64_t bits;
        const char *text;
    };
    uint64_t size;
    enum argument_kind kind;
    enum object_type type;
};

struct argument_list {
    union {
        struct arguments *owner;
        struct argument_list *next_spare;
    };
    size_t references;
    unsigned count;
    unsigned number; /* for whoever writes it out; 0 until then */
    struct argument at[];
};

struct arguments *arguments_new(void);
void arguments_free(struct arguments *arguments); /* after all of its lists */
struct consumer arguments_consumer(struct arguments *arguments);

/* A reference to the list of the enqueue that is being read, failed or not; or NULL. */
struct argument_list *arguments_of_call(struct arguments *arguments);
struct argument_list *arguments_ref(struct argument_list *list); /* these two take NULL */
void arguments_unref(struct argument_list *list);

/* The memory that all lists take now. Their holders bound it. */
size_t arguments_bytes(const struct arguments *arguments);

/* Appends label=value. `parameter` may be NULL. */
void arguments_append(GString *out, const struct argument *argument, unsigned index,
                      const struct parameter *parameter);

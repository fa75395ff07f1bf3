/* Memory that processes share. A System V segment needs no descriptor, cannot be truncated, is not
 * bound by the limit on file sizes, and knows how many processes still have it. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

struct segment {
    int id;
    void *bytes; /* NULL after a failure, whose cause is in errno */
    size_t size;
};

/* Zeros, for this user alone, which last until nobody has them. */
struct segment segment_create(size_t size);
struct segment segment_attach(int id);
void segment_detach(struct segment segment);

/* Detaches it, but leaves private zeros for any pointer that still leads there. */
void segment_disown(struct segment segment);

/* How many address spaces have it. An exec or a death of any kind takes one away. */
unsigned segment_users(struct segment segment);

/* Sleeps while the word has that value, until it is woken, a signal comes or the time is up. */
void segment_wait(_Atomic uint32_t *word, uint32_t value, uint64_t ns);
void segment_wake(_Atomic uint32_t *word);

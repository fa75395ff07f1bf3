/* Copies chunks out of the spool. Each number there is read once, and checked before it is used. */
#pragma once

#include "writer/parcel.h"

/* A chunk that the process has open, or has closed since the last pass. */
struct inlet {
    struct inlet *next;
    struct parcel *parcel;
    uint16_t unit;
    uint32_t taken; /* bytes of its content */
    struct {
        uint64_t in_call;
        uint32_t committed, calls;
        uint16_t closed;
    } seen;
};

struct intake {
    struct spool *spool;
    size_t units;
    uint64_t process;
    uint32_t opened_count, returned_count;
    struct inlet *first, **end; /* in the order of opening */
    size_t open_units;
};

void intake_init(struct intake *intake, struct spool *spool, size_t size, uint64_t process);

/* Notes how far each chunk has got, such that all the facts and blobs that those calls need, and
 * all the blobs that those facts need, are within what it noted. */
void intake_survey(struct intake *intake);

/* Adds that much to the parcel. Returns how many bytes are new at its end. */
uint32_t intake_take(struct intake *intake, struct inlet *inlet);

/* Hands a closed chunk back to the process, and frees the inlet, but not its parcel. */
void intake_return(struct intake *intake, struct inlet **link);

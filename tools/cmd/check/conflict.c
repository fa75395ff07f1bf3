#include "cmd/check/conflict.h"

enum { USUAL_ELEMENT = 4 };

/* The place so many elements on, or the end if that comes first. */
static uint64_t advance(uint64_t start, uint64_t count, uint64_t size, uint64_t end)
{
    return count > (end - start) / size ? end : start + count * size;
}

static struct range range_of(const struct touch *touch)
{
    return (struct range){
        touch->offset,
        advance(touch->offset, touch->size ? touch->size : UINT64_MAX, 1, UINT64_MAX)};
}

static bool writes(const struct touch *touch)
{
    return touch->flags & TOUCH_WRITES;
}

static bool overlap(struct range a, struct range b)
{
    return MAX(a.start, b.start) < MIN(a.end, b.end);
}

static bool covers(struct range outer, struct range inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}

struct footprint conflict_transfer(const struct touch *touch)
{
    struct range range = range_of(touch);
    bool is_whole = touch->flags & TOUCH_WHOLE;
    return (struct footprint){range,
                              is_whole ? range : (struct range){0},
                              .is_transfer = true,
                              .may_write = writes(touch),
                              .uses = true,
                              .writes = writes(touch),
                              .is_dense = is_whole};
}

static void narrow(struct footprint *footprint, const struct parameter *parameter,
                   enum parameters_guard guard, const struct touch *touch)
{
    struct range *bounds = &footprint->bounds;
    bool by_id = parameter->reach == REACH_OWN_ID;
    if (by_id)
        bounds->start = advance(bounds->start, touch->first_item, parameter->size, bounds->end);
    bounds->end = advance(bounds->start, by_id ? touch->width : 1, parameter->size, bounds->end);
    footprint->is_dense = !by_id || guard <= GUARD_BOUND;
    if (footprint->uses && (guard == GUARD_NONE || !by_id))
        footprint->sure = *bounds;
    else if (footprint->uses && guard == GUARD_BOUND)
        footprint->sure =
            (struct range){bounds->start, advance(bounds->start, 1, parameter->size, bounds->end)};
}

struct footprint conflict_launch(const struct touch *touch, const struct parameters *parameters)
{
    const struct parameter *parameter =
        parameters && touch->argument < parameters->count ? &parameters->at[touch->argument] : NULL;
    uint64_t element = parameter && parameter->size ? parameter->size : USUAL_ELEMENT;
    struct footprint footprint = {range_of(touch), .may_write = writes(touch),
                                  .is_dense = touch->size && touch->items >= touch->size / element};
    if (!parameter) {
        footprint.writes = writes(touch) && !(touch->flags & TOUCH_READS);
        return footprint;
    }
    footprint.may_write &= parameter->may_write;
    footprint.writes = writes(touch) && parameter->is_written;
    footprint.uses = parameter->is_used && parameters->guard != GUARD_SWITCH;
    footprint.is_atomic = parameter->is_atomic;
    /* A pointer into shared memory, or an image, may start anywhere in its storage. */
    bool is_buffer = touch->type == OBJECT_BUFFER;
    if (is_buffer && parameter->size &&
        (parameter->reach == REACH_OWN_ID || parameter->reach == REACH_FIRST))
        narrow(&footprint, parameter, parameters->guard, touch);
    return footprint;
}

bool conflict_may_be_proved(const struct footprint *writer, const struct footprint *other)
{
    return writer->may_write && writer->writes && writer->uses && other->uses &&
           !(writer->is_atomic && other->is_atomic);
}

enum conflict conflict_between(const struct footprint *writer, const struct footprint *other)
{
    if (!writer->may_write || !overlap(writer->bounds, other->bounds) ||
        (writer->is_atomic && other->is_atomic))
        return CONFLICT_NONE;
    bool must_meet = overlap(writer->sure, other->sure) || covers(writer->sure, other->bounds) ||
                     covers(other->sure, writer->bounds);
    if (must_meet && conflict_may_be_proved(writer, other))
        return CONFLICT_PROVED;
    bool should_meet =
        (writer->is_dense && (other->is_dense || covers(writer->bounds, other->bounds))) ||
        (other->is_dense && covers(other->bounds, writer->bounds));
    return should_meet && (writer->writes || other->is_transfer) ? CONFLICT_LIKELY
                                                                 : CONFLICT_POSSIBLE;
}

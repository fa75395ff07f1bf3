#include "cmd/verify/trial.h"

#include "cmd/verify/poison.h"

static bool is_left_alone(const struct copy *before, const struct copy *after, size_t at,
                          size_t size)
{
    return memcmp(before->first + at, after->first + at, size) == 0 &&
           memcmp(before->second + at, after->second + at, size) == 0;
}

static bool is_computed(const struct copy *before, const struct copy *after, size_t at, size_t size)
{
    for (size_t i = at; i < at + size; i++)
        if (after->first[i] != after->second[i] &&
            !poison_is_unwritten(after->first[i], after->second[i]))
            return !is_left_alone(before, after, at, size);
    return false;
}

static const struct element_type *unit_of(const struct region *region)
{
    return region->is_typed || region->size % sizeof(uint32_t) ? region->type
                                                               : elements_of_declaration("uint");
}

/* The second's output with only what was computed left different, or NULL if nothing was. */
static uint8_t *computed_part(const struct copy *before, const struct copy *after)
{
    enum { BLOCK_BYTES = 512 };
    size_t size = after->region->size, step = unit_of(after->region)->size;
    uint8_t *part = NULL;
    for (size_t block = 0; block < size; block += BLOCK_BYTES) {
        size_t end = MIN(block + BLOCK_BYTES, size);
        if (is_left_alone(before, after, block, end - block))
            continue;
        for (size_t at = block; at + step <= end; at += step) {
            if (!is_computed(before, after, at, step))
                continue;
            part = part ? part : g_memdup2(after->first, size);
            memcpy(part + at, after->second + at, step);
        }
    }
    return part;
}

/* `before` is NULL if every difference counts. */
static struct difference difference_of(const snapshot *before, const snapshot *after)
{
    struct difference worst = {0};
    size_t places = 0;
    for (size_t i = 0; i < after->count; i++)
        places = MAX(places, after->at[i].region->size);
    for (size_t i = 0; i < after->count; i++) {
        const struct copy *copy = &after->at[i];
        if (copy->first == copy->second)
            continue;
        g_autofree uint8_t *part = before ? computed_part(&before->at[i], copy) : NULL;
        const uint8_t *second = before ? part : copy->second;
        enum variation variation = second ? variation_of(unit_of(copy->region), copy->first, second,
                                                         copy->region->size, places)
                                          : VARIATION_NONE;
        worst.has_order |= variation == VARIATION_ORDER || variation == VARIATION_PARTLY_ORDER;
        worst.has_exact_order |= variation == VARIATION_ORDER;
        if (variation <= worst.variation)
            continue;
        worst =
            (struct difference){variation, copy->region, 0, worst.has_order, worst.has_exact_order};
        while (second && copy->first[worst.at] == second[worst.at])
            worst.at++;
    }
    return worst;
}

struct difference trial_difference(const struct trial *self)
{
    return difference_of(self->before, self->after);
}

static snapshot *run_again(const struct trial *self)
{
    pass_run_alone(self->pass, self->before->players[0], self->step);
    pass_run_alone(self->pass, self->before->players[1], self->step);
    return snapshot_take(self->pass, self->before->players);
}

static struct difference run_both(const struct trial *self, const snapshot *before)
{
    g_autoptr(snapshot) after = run_again(self);
    return difference_of(before, after);
}

static void rewind_memory(const struct trial *self, bool aligns)
{
    snapshot_complete(self->before);
    snapshot_restore(self->before);
    if (aligns)
        snapshot_align(self->before);
}

static void put_back(const struct trial *self)
{
    snapshot_restore(self->before);
    snapshot_restore(self->after);
}

struct difference trial_with_same_input(const struct trial *self, unsigned runs)
{
    struct difference difference = {0};
    for (unsigned i = 0; i < runs && !difference.variation; i++) {
        rewind_memory(self, true);
        difference = run_both(self, NULL);
    }
    put_back(self);
    return difference;
}

enum variation trial_with_own_input(const struct trial *self, unsigned runs)
{
    enum variation least = VARIATION_VALUES;
    for (unsigned i = 0; i < runs && least; i++) {
        rewind_memory(self, false);
        enum variation variation = run_both(self, self->before).variation;
        least = MIN(least, variation);
    }
    put_back(self);
    return least;
}

bool trial_is_steady(const struct trial *self, unsigned runs)
{
    bool is_steady = true;
    for (unsigned i = 0; i < runs && is_steady; i++) {
        rewind_memory(self, false);
        g_autoptr(snapshot) after = run_again(self);
        is_steady = snapshot_equals(after, self->after);
    }
    put_back(self);
    return is_steady;
}

/* Runs with the same input, but for the poison in the elements of one region below `end`. */
static bool depends_on(const struct trial *self, const struct copy *copy, size_t end,
                       enum variation noise)
{
    g_autofree uint8_t *bytes = g_memdup2(copy->first, copy->region->size);
    for (size_t i = 0; i < MIN(end * copy->region->type->size, copy->region->size); i++)
        if (poison_is_unwritten(copy->first[i], copy->second[i]))
            bytes[i] = copy->second[i];
    if (memcmp(bytes, copy->first, copy->region->size) == 0)
        return false;
    rewind_memory(self, true);
    snapshot_put(self->before, copy, bytes);
    return run_both(self, self->before).variation > noise;
}

bool trial_find_unwritten(const struct trial *self, enum variation noise,
                          const struct region **region, size_t *at)
{
    snapshot_complete(self->before);
    *region = NULL;
    EACH_COPY(copy, self->before)
    {
        size_t low = 0, high = copy->region->size / copy->region->type->size;
        if (*region || copy->first == copy->second || !depends_on(self, copy, high, noise))
            continue;
        /* Most often it is the very first, so the steps start small. */
        for (size_t step = 1; high - low > 1; step *= 2) {
            size_t middle = low + MIN(step, (high - low) / 2);
            *(depends_on(self, copy, middle, noise) ? &high : &low) = middle;
            step = MIN(step, high);
        }
        /* It must hold once more, and not without the poison. */
        if (!depends_on(self, copy, high, noise) ||
            trial_with_same_input(self, 1).variation > noise)
            continue;
        *region = copy->region;
        *at = low * copy->region->type->size;
    }
    put_back(self);
    return *region;
}

void trial_settle(const struct trial *self)
{
    for (size_t i = 0; i < self->after->count; i++) {
        struct copy *after = &self->after->at[i];
        size_t size = after->region->size, step = MAX(after->region->type->size, sizeof(uint32_t));
        if (after->first == after->second)
            continue;
        for (size_t at = 0; at < size; at += step)
            if (!is_left_alone(&self->before->at[i], after, at, MIN(step, size - at)))
                memcpy(after->second + at, after->first + at, MIN(step, size - at));
        snapshot_put(self->after, after, after->second);
    }
}

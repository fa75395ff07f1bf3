#include "cmd/verify/bounds.h"

#include "output/json.h"
#include "output/words.h"
#include "replay/memory.h"

enum { BAND = PASS_GUARD_BYTES, SHIFTS = 4093, MARGIN_BYTES = 4096 };

/* Bytes that are small finite numbers as any float, for kernels that read a little too far. They
 * differ with the storage and the place, so that a copy from one band to another shows. */
static const uint8_t *pattern_of(const struct resource *storage)
{
    static uint8_t bytes[2 * BAND + SHIFTS];
    if (!bytes[0]) {
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)g_rand_int_range(random, 0x21, 0x35);
    }
    return bytes + storage->serial * 67 % SHIFTS;
}

static void arm(struct player *player, const struct resource *storage)
{
    player_write(player, storage, -BAND, BAND, pattern_of(storage));
    player_write(player, storage, (int64_t)storage->size, BAND, pattern_of(storage) + BAND);
}

void bounds_arm(struct player *player, const struct step *step)
{
    if (pass_made(step) && player_padded(player, step->made))
        arm(player, step->made);
}

bool bounds_has_bands(const struct pass *pass, const struct region *region)
{
    const struct resource *storage = region->memory->storage;
    return storage->type != OBJECT_IMAGE && player_padded(pass->player, storage);
}

void bounds_rearm(const struct pass *pass)
{
    EACH_VAL(const struct region, region, pass->regions)
        if (bounds_has_bands(pass, region))
            arm(pass->player, region->memory->storage);
}

static bool read_bands(struct player *player, const struct resource *storage, uint8_t *bands)
{
    if (!player_padded(player, storage))
        return true;
    player_read_later(player, storage, -BAND, BAND, bands);
    player_read(player, storage, (int64_t)storage->size, BAND, bands + BAND);
    return memcmp(bands, pattern_of(storage), 2 * BAND) == 0;
}

bool bounds_are_whole(struct player *player, const struct resource *storage)
{
    uint8_t bands[2 * BAND];
    return read_bands(player, storage, bands);
}

/* Where a region starts in its storage. */
static int64_t place_of(const struct region *region)
{
    return (int64_t)(region->memory->offset + region->offset);
}

static const char *tell_size(const struct region *region)
{
    const struct resource *memory = region->memory;
    const char *noun = memory->type == OBJECT_IMAGE ? "image"
                       : memory->storage != memory  ? "sub-buffer"
                       : resource_is_shared(memory) ? "memory"
                                                    : "buffer";
    size_t count = (memory->size - region->start) / region->type->size;
    return words_intern("The %s holds %s.", noun, words_count(count, region->type->name));
}

/* Both hold the `size` bytes that lie at `place` in the storage. */
static void report(const struct job *job, struct culprit culprit, const struct region *region,
                   int64_t place, const uint8_t *before, const uint8_t *after, size_t size)
{
    size_t first = 0, last = size - 1;
    while (first < size && before[first] == after[first])
        first++;
    if (first == size)
        return;
    while (before[last] == after[last])
        last--;
    int64_t at = place - place_of(region);
    struct claim claim =
        pass_claim("out-of-bounds", FINDING_FAULT, culprit, region, at + (int64_t)first);
    struct claim end = pass_claim("", FINDING_FAULT, culprit, region, at + (int64_t)last);
    const char *range = claim.element == end.element
                            ? words_intern("%s %" G_GINT64_FORMAT, claim.type, claim.element)
                            : words_intern("%ss %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT,
                                           claim.type, claim.element, end.element);
    journal_add(job, journal_finding(&claim, "wrote %s %s, at %s. %s",
                                     at < 0 ? "before the start of" : "past the end of",
                                     journal_argument(region->argument, region->name), range,
                                     tell_size(region)));
}

void bounds_report_read(const struct pass *pass, const struct region *region, int64_t place)
{
    struct claim claim =
        pass_claim("out-of-bounds", FINDING_FAULT, pass->culprit, region, place - place_of(region));
    json_t *finding = journal_finding(&claim,
                                      "read %s %s, at %s %" G_GINT64_FORMAT
                                      ", and its output depends on what lies there. %s",
                                      place < 0 ? "before the start of" : "past the end of",
                                      journal_argument(region->argument, region->name), claim.type,
                                      claim.element, tell_size(region));
    journal_add(pass->job, JSON_ADD(finding, MEMBER("is_read", (bool)true)));
}

const struct region *bounds_nearest(const struct pass *pass, const struct resource *storage,
                                    bool is_past)
{
    const struct region *best = NULL;
    int64_t least = 0;
    EACH_VAL(const struct region, one, pass->regions) {
        int64_t gap =
            is_past ? (int64_t)(storage->size - one->size) - place_of(one) : place_of(one);
        gap += one->is_written ? 0 : (int64_t)storage->size;
        if (one->memory->storage == storage && (!best || gap < least)) {
            best = one;
            least = gap;
        }
    }
    return best;
}

static void report_stray(const struct pass *pass, const struct resource *storage)
{
    const struct region *output = pass_only_output(pass);
    struct claim claim = {"out-of-bounds", FINDING_FAULT, pass->culprit,
                          output ? output->name : NULL, .argument = output ? output->argument : 0};
    journal_add(pass->job, journal_finding(&claim,
                                           "wrote far outside %s: next to %s#%" G_GUINT64_FORMAT
                                           ", which it does not take.",
                                           output ? journal_argument(output->argument, output->name)
                                                  : "its arguments",
                                           object_type_words[storage->type], storage->number));
}

void bounds_blame(const struct pass *pass, const struct resource *storage)
{
    uint8_t bands[2 * BAND];
    if (read_bands(pass->player, storage, bands))
        return;
    const uint8_t *armed = pattern_of(storage);
    if (!bounds_nearest(pass, storage, false)) {
        report_stray(pass, storage);
        arm(pass->player, storage);
        return;
    }
    report(pass->job, pass->culprit, bounds_nearest(pass, storage, false), -BAND, armed, bands,
           BAND);
    report(pass->job, pass->culprit, bounds_nearest(pass, storage, true), (int64_t)storage->size,
           armed + BAND, bands + BAND, BAND);
    arm(pass->player, storage);
}

/* The parent's bytes on one side of a sub-buffer. */
struct margin {
    const struct job *job;
    struct culprit culprit;
    struct region region;
    int64_t place;
    size_t size;
    uint8_t before[];
};

static void keep_margin(void *context, const uint8_t *bytes, G_GNUC_UNUSED size_t at, size_t size)
{
    memcpy(((struct margin *)context)->before, bytes, size);
}

static void compare_margin(void *context, const uint8_t *bytes, G_GNUC_UNUSED size_t at,
                           size_t size)
{
    g_autofree struct margin *margin = context;
    if (memcmp(margin->before, bytes, size) != 0)
        report(margin->job, margin->culprit, &margin->region, margin->place, margin->before, bytes,
               size);
}

/* A margin stops short of any argument that the launch may write. NULL if nothing is left. */
static struct margin *margin_of(const struct pass *pass, const struct region *region, bool is_past)
{
    const struct resource *storage = region->memory->storage;
    int64_t edge = place_of(region) + (is_past ? (int64_t)region->size : 0);
    int64_t room = MIN(is_past ? (int64_t)storage->size - edge : edge, MARGIN_BYTES);
    EACH_VAL(const struct region, other, pass->regions) {
        int64_t low = place_of(other), high = low + (int64_t)other->size;
        if (other->memory->storage != storage || !other->is_written)
            continue;
        if (other->memory->type == OBJECT_IMAGE) /* whose rows may lie further apart */
            return NULL;
        if (is_past ? high > edge : low < edge)
            room = MIN(room, is_past ? low - edge : edge - high);
    }
    if (room <= 0)
        return NULL;
    struct margin *margin = g_malloc(sizeof *margin + (size_t)room);
    *margin = (struct margin){pass->job, pass->culprit, *region, is_past ? edge : edge - room,
                              (size_t)room};
    return margin;
}

static void read_margin(struct batch *batch, struct margin *margin, player_looker *take)
{
    batch_read(batch, margin->region.memory->storage, margin->place, margin->size, take, margin);
}

GPtrArray *bounds_before(const struct pass *pass, struct batch *batch)
{
    GPtrArray *margins = NULL;
    EACH_VAL(const struct region, region, pass->regions) {
        const struct resource *memory = region->memory;
        if (memory->type != OBJECT_BUFFER || memory->storage->type != OBJECT_BUFFER ||
            memory->storage == memory || !region->is_written)
            continue;
        for (int is_past = 0; is_past < 2; is_past++) {
            struct margin *margin = margin_of(pass, region, is_past);
            if (!margin)
                continue;
            margins = margins ? margins : g_ptr_array_new();
            g_ptr_array_add(margins, margin);
            read_margin(batch, margin, keep_margin);
        }
    }
    return margins;
}

void bounds_after(GPtrArray *margins, struct batch *batch)
{
    if (!margins)
        return;
    EACH_PTR(struct margin, margin, margins)
        read_margin(batch, margin, compare_margin);
    g_ptr_array_unref(margins);
}

#include "cmd/verify/poison.h"

#include "cmd/verify/ledger.h"
#include "replay/memory.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    PERIOD_BYTES = 3 * 8, /* of any poison */
    PIECE_BYTES = PERIOD_BYTES << 16,
    BLOCK_BYTES = 4096,
};

/* An integer is small, since it may be an index or a loop's bound. Every third float is a NaN,
 * which shows in a product with 0, as a number shows in fmax(). */
static uint8_t poison_at(struct ledger_entry use, size_t at)
{
    if (use.integer_size)
        return at % use.integer_size ? 0 : POISON_NUMBER;
    return use.float_size && at / use.float_size % 3 == 2 ? POISON_NAN : POISON_NUMBER;
}

static void write_poison(struct player *player, const struct resource *storage,
                         struct ledger_entry use)
{
    size_t piece = storage->type == OBJECT_IMAGE ? storage->size : MIN(storage->size, PIECE_BYTES);
    g_autofree uint8_t *bytes = g_malloc(piece);
    for (size_t at = 0; at < MIN(piece, PERIOD_BYTES); at++)
        bytes[at] = poison_at(use, at);
    for (size_t done = PERIOD_BYTES; done < piece; done *= 2)
        memcpy(bytes + done, bytes, MIN(done, piece - done));
    for (size_t at = 0; at < storage->size; at += piece)
        player_write(player, storage, (int64_t)at, MIN(piece, storage->size - at), bytes);
}

void poison_fill(const struct job *job, struct player *player, const struct step *step,
                 bool is_poisoned)
{
    const struct resource *storage = pass_made(step);
    if (!storage || step->writes.memory)
        return;
    if (is_poisoned)
        write_poison(player, storage, ledger_get(job, storage));
    else if (!player_finds_zeros(player, storage))
        player_fill(player, storage, 0);
}

uint64_t poison_digest(struct player *player, const struct step *check)
{
    const uint8_t *bytes = player_found(player, check);
    size_t size = bytes ? check->place.size : 0;
    uint64_t digest = 0;
    uint8_t block[BLOCK_BYTES] = {0};
    for (size_t at = 0; at < size; at += BLOCK_BYTES) {
        size_t piece = MIN(size - at, BLOCK_BYTES);
        memcpy(block, bytes + at, piece);
        for (size_t i = 0; i < BLOCK_BYTES; i++)
            block[i] = poison_is_marker(block[i]) ? 0 : block[i];
        digest = XXH3_64bits_withSeed(block, piece, digest);
    }
    return digest;
}

#include "cmd/replay/judge.h"

static void mask_unwritten(struct judgement *judgement, uint8_t *expected, const uint8_t *found,
                           const uint8_t *other, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bool is_unwritten = found[i] == 0 && other[i] == JUDGE_POISON;
        judgement->is_unstable |= !is_unwritten && found[i] != other[i];
        if (is_unwritten && expected[i]) {
            judgement->unwritten++;
            expected[i] = 0;
        }
    }
}

struct judgement judge_read(const struct replay_request *request, struct lineage *lineage,
                            struct player *player, struct player *poisoned,
                            const struct step *check)
{
    const struct memory_span *span = &check->reads;
    struct judgement judgement = {.origin = lineage_of(lineage, span->memory)};
    size_t whole = check->place.size, start = span->is_exact ? span->offset : 0;
    judgement.comparison =
        (struct comparison){request_type(request, judgement.origin.type,
                                         span->memory->type == OBJECT_IMAGE, whole | start),
                            .tolerance = &request->tolerance};
    const uint8_t *found = player_found(player, check);
    const uint8_t *other = poisoned ? player_found(poisoned, check) : NULL;
    g_autofree uint8_t *expected = g_malloc(MIN(whole, CONTENT_PIECE_BYTES));
    for (size_t at = 0, size; at < whole; at += size) {
        size = MIN(whole - at, CONTENT_PIECE_BYTES);
        player_content(player, check, at, expected, size);
        if (other)
            mask_unwritten(&judgement, expected, found + at, other + at, size);
        comparison_add(&judgement.comparison, expected, found + at, start + at, size);
    }
    return judgement;
}

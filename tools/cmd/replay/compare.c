#include "cmd/replay/compare.h"

#include "output/json.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct outputs outputs_new(const struct replay_run *run, struct pool *pool)
{
    size_t count = run->capture->memories->len;
    return (struct outputs){run,
                            NULL,
                            pool_keep(pool, g_new0(struct comparison, count), g_free),
                            pool_keep(pool, g_new0(bool, count), g_free),
                            pool_keep(pool, g_new0(uint64_t, count), g_free),
                            pool_keep(pool, g_new0(uint64_t, count), g_free)};
}

/* The argument that starts nearest to the memory's start. */
static size_t find_argument(const struct capture *capture, size_t memory)
{
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < capture->arguments->len; i++) {
        const struct argument *argument = capture_argument(capture, i);
        if (argument->kind == ARGUMENT_MEMORY && argument->memory == memory &&
            (found == SIZE_MAX || argument->offset < capture_argument(capture, found)->offset))
            found = i;
    }
    return found;
}

/* What this driver does not tell, the recorded one may have. */
static struct signature_argument declaration_of(const struct outputs *self, size_t argument)
{
    struct signature_argument declared = *signature_at(self->signature, argument);
    const struct ocltrace_note *note =
        argument == SIZE_MAX ? NULL : capture_argument(self->run->capture, argument)->note;
    if (!*declared.name)
        declared.name = ocltrace_text(note, "name");
    if (!*declared.declaration)
        declared.element = elements_of_declaration(ocltrace_text(note, "type"));
    return declared;
}

static const struct element_type *find_type(const struct outputs *self, size_t index)
{
    const struct capture *capture = self->run->capture;
    const struct memory *memory = capture_memory(capture, index);
    const struct element_type *type =
        memory->is_image ? elements_of_channel(ocltrace_number(memory->note, "channel_type"))
                         : declaration_of(self, find_argument(capture, index)).element;
    return request_type(&self->run->request, type, memory->is_image, memory->size);
}

void outputs_digest(struct outputs *self, struct player *player, const struct step *check)
{
    uint64_t *digest = &self->digests[check->read_number - 1];
    *digest = XXH3_64bits_withSeed(player_found(player, check), check->place.size, *digest);
}

void outputs_compare(struct outputs *self, struct player *player, const struct step *check)
{
    size_t index = check->read_number - 1;
    struct comparison *comparison = &self->comparisons[index];
    if (!comparison->type)
        *comparison =
            (struct comparison){find_type(self, index), .tolerance = &self->run->request.tolerance};
    outputs_digest(self, player, check);
    if (player_matches(player, check))
        return;
    g_autofree char *recorded = g_malloc(check->place.size);
    player_content(player, check, 0, recorded, check->place.size);
    comparison_add(comparison, recorded, player_found(player, check), check->reads.offset,
                   check->place.size);
}

/* A launch that changed nothing is matched by any kernel that does nothing. */
static bool had_effect(const struct ocltrace_process *process, const struct memory *memory)
{
    enum { BLOCK_BYTES = 64 << 10 };
    static char before[BLOCK_BYTES], after[BLOCK_BYTES];
    for (size_t at = 0; memory->after != memory->before && at < memory->size; at += BLOCK_BYTES) {
        size_t size = MIN(memory->size - at, BLOCK_BYTES);
        ocltrace_blob_read(process, memory->before, at, before, size);
        ocltrace_blob_read(process, memory->after, at, after, size);
        if (memcmp(before, after, size) != 0)
            return true;
    }
    return false;
}

bool outputs_report(struct outputs *self, json_t *result)
{
    const struct capture *capture = self->run->capture;
    json_t *outputs = json_array();
    bool matches = true, has_effect = false;
    for (size_t i = 0; i < capture->memories->len; i++) {
        const struct memory *memory = capture_memory(capture, i);
        const struct comparison *comparison = &self->comparisons[i];
        size_t argument = find_argument(capture, i);
        self->first_digests[i] = self->digests[i];
        self->digests[i] = 0;
        if (argument == SIZE_MAX)
            continue;
        bool is_changed = had_effect(capture->catalog->process, memory);
        matches &= !comparison->wrong;
        has_effect |= is_changed;
        self->is_output[i] = is_changed || comparison->inexact;
        json_array_append_new(outputs,
                              JSON_ADD(comparison_to_json(comparison), MEMBER("argument", argument),
                                       MEMBER("name", declaration_of(self, argument).name),
                                       MEMBER("elements", memory->size / comparison->type->size)));
    }
    JSON_ADD(result, MEMBER("matches", matches), MEMBER("has_effect", has_effect),
             MEMBER("outputs", outputs));
    return matches;
}

bool outputs_varied(struct outputs *self)
{
    bool varied = false;
    for (size_t i = 0; i < self->run->capture->memories->len; i++) {
        varied |= self->is_output[i] && self->digests[i] != self->first_digests[i];
        self->digests[i] = 0;
    }
    return varied;
}

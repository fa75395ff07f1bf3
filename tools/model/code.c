#include "model/code.h"

#include "trace/number_hash.h"

enum { MOST_CODE_BYTES = 1 << 30 };

struct code code_of_program(const struct ocltrace_facts *facts, const struct program *program)
{
    const struct ocltrace_note *stable = ocltrace_note_by_id(facts, "source-key", program->id);
    if (!stable)
        return code_of_blob(program->blob);
    return (struct code){program->blob, ocltrace_number(stable, "key"),
                         ocltrace_number(stable, "length")};
}

char *code_read(const struct ocltrace_process *process, struct code code, size_t *size)
{
    uint64_t stored;
    if (!ocltrace_blob_size(process, code.blob, &stored) || stored > MOST_CODE_BYTES)
        return NULL;
    *size = (size_t)MIN(stored, code.most_bytes);
    g_autofree char *bytes = g_try_malloc0(*size + 1);
    bool is_whole = bytes && ocltrace_blob_read(process, code.blob, 0, bytes, *size) == *size;
    return is_whole ? g_steal_pointer(&bytes) : NULL;
}

GHashTable *code_index_builds(const struct catalog *catalog)
{
    GHashTable *index =
        g_hash_table_new_full(number_hash, g_int64_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < catalog->builds->len; i++) {
        struct build *build = catalog->builds->pdata[i];
        if (!build->program)
            continue;
        GPtrArray *builds = g_hash_table_lookup(index, &build->program->id);
        if (!builds)
            g_hash_table_insert(index, (void *)&build->program->id, builds = g_ptr_array_new());
        g_ptr_array_add(builds, build);
    }
    return index;
}

const struct build *code_last_build(GHashTable *index, uint64_t program, uint64_t before)
{
    const GPtrArray *builds = g_hash_table_lookup(index, &program);
    guint low = 0, high = builds ? builds->len : 0;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (((const struct build *)builds->pdata[middle])->id < before)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? builds->pdata[low - 1] : NULL;
}

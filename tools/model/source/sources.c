#include "model/source/sources.h"

#include "model/code.h"
#include "model/source/casts.h"

enum { LARGEST_SOURCE = 4 << 20, MOST_BYTES_READ = 128 << 20 };

static void forget_program(struct sources *sources)
{
    g_clear_pointer(&sources->tokens, g_array_unref);
    g_clear_pointer(&sources->text, g_free);
    sources->program = NULL;
}

const GArray *sources_tokens(struct sources *sources, const struct ocltrace_process *process,
                             const struct program *program)
{
    uint64_t size;
    if (!program || !g_str_equal(program->origin, "source") ||
        !ocltrace_blob_size(process, program->blob, &size) || size > LARGEST_SOURCE ||
        (sources->bytes_read += size) > MOST_BYTES_READ)
        return NULL;
    if (program != sources->program) {
        forget_program(sources);
        sources->program = program;
        sources->text = code_read(process, code_of_blob(program->blob), &(size_t){0});
        sources->tokens = sources->text ? tokens_of(sources->text) : NULL;
        sources->has_outer_casts = sources->text && casts_are_outside_kernels(sources->text);
    }
    return sources->tokens;
}

const struct parameters *sources_parameters(struct sources *sources,
                                            const struct ocltrace_process *process,
                                            const struct kernel *kernel)
{
    if (!kernel || !kernel->build)
        return NULL;
    if (!sources->by_kernel)
        sources->by_kernel = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    void *parameters = NULL;
    if (!g_hash_table_lookup_extended(sources->by_kernel, kernel, NULL, &parameters)) {
        const GArray *tokens = sources_tokens(sources, process, kernel->build->program);
        parameters = tokens ? parameters_of(tokens, kernel->name, sources->has_outer_casts) : NULL;
        g_hash_table_insert(sources->by_kernel, (void *)kernel, parameters);
    }
    return parameters;
}

void sources_clear(struct sources *sources)
{
    forget_program(sources);
    g_clear_pointer(&sources->by_kernel, g_hash_table_unref);
}

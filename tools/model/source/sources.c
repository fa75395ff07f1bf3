#include "model/source/sources.h"

#include "model/code.h"
#include "model/source/writes.h"

enum { LARGEST_SOURCE = 4 << 20, MOST_BYTES_READ = 128 << 20 };

static void forget_program(struct sources *sources)
{
    g_clear_pointer(&sources->tokens, g_array_unref);
    g_clear_pointer(&sources->text, g_free);
    g_clear_pointer(&sources->definitions, definitions_free);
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
    }
    return sources->tokens;
}

static void judge_const(struct sources *sources, const char *kernel, struct parameters *all)
{
    for (struct parameter *each = all->at; each < all->at + all->count; each++) {
        if (!each->is_const || !each->may_write)
            continue;
        if (each->is_pointer && !sources->definitions)
            sources->definitions = definitions_of(&(struct build_spec){.code = sources->text});
        each->may_write =
            each->is_pointer && writes_may_go_through(sources->definitions, kernel, each->name);
    }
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
        parameters = tokens ? parameters_of(tokens, kernel->name) : NULL;
        if (parameters)
            judge_const(sources, kernel->name, parameters);
        g_hash_table_insert(sources->by_kernel, (void *)kernel, parameters);
    }
    return parameters;
}

void sources_clear(struct sources *sources)
{
    forget_program(sources);
    g_clear_pointer(&sources->by_kernel, g_hash_table_unref);
}

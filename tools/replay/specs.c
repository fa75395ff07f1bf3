#include "replay/specs.h"

#include "model/code.h"
#include "trace/includes.h"

enum { MOST_PROGRAMS = 4096, DEEPEST_LINK = 16, MOST_BYTES = 1 << 30 };

/* Where the files are that a source may include. */
struct home {
    struct build_spec *spec;
    const struct ocltrace_facts *facts;
    uint64_t build;
};

struct builder {
    struct spec_request request;
    bool seeks_sources; /* in the place of binaries */
    GPtrArray *specs;   /* every one with code */
    GArray *homes;
    unsigned count;
    size_t bytes;
    const char *problem;
};

static struct build_spec *make_spec(struct builder *builder, uint64_t program_id,
                                    const struct build *build, unsigned depth);

static struct build_spec *fail(struct builder *builder, const char *problem)
{
    builder->problem = builder->problem ? builder->problem : problem;
    return NULL;
}

static char *copy_text(struct builder *builder, const char *text)
{
    builder->bytes += strlen(text);
    return pool_keep(builder->request.pool, g_strdup(text), g_free);
}

static void add_parts(struct builder *builder, struct build_spec *spec,
                      const struct ocltrace_note *note, const struct build *build, unsigned depth)
{
    bool links = spec->origin == BUILD_SPEC_LINK;
    GPtrArray *parts = pool_list(builder->request.pool), *names = pool_list(builder->request.pool);
    const struct ocltrace_field *part = NULL, *name = NULL;
    while (!builder->problem && (part = ocltrace_field(note, links ? "input" : "header", part))) {
        const struct program *input = catalog_program(builder->request.catalog, part->number);
        const struct build *last = links ? catalog_latest_build(input, build->id) : NULL;
        name = ocltrace_field(note, "header_name", name);
        g_ptr_array_add(parts, make_spec(builder, part->number, last, depth + 1));
        g_ptr_array_add(names, copy_text(builder, name ? name->text : ""));
    }
    spec->part_count = parts->len;
    spec->parts = (struct build_spec **)parts->pdata;
    spec->header_names = (char **)names->pdata;
}

/* A program may have one binary for each of its devices, in the order of the outcome's. */
static struct code code_for_device(const struct spec_request *request,
                                   const struct program *program, const struct build *build)
{
    const struct ocltrace_note *note = ocltrace_note_by_id(request->facts, "program", program->id);
    const struct ocltrace_field *blob = ocltrace_field(note, "blob", NULL);
    for (guint i = 0; build && blob && i < build->targets->len; i++) {
        if (i && g_array_index(build->targets, struct build_target, i).device == request->device)
            return code_of_blob(blob->number);
        blob = ocltrace_field(note, "blob", blob);
    }
    return code_of_program(request->facts, program);
}

/* The id of the build whose binary the program was given with this key, or 0. */
static uint64_t find_maker(const struct ocltrace_facts *facts, uint64_t key)
{
    for (size_t i = 0; i < ocltrace_note_count(facts, "binaries"); i++) {
        const struct ocltrace_note *note = ocltrace_note(facts, "binaries", i);
        for (const struct ocltrace_field *one = NULL; (one = ocltrace_field(note, "key", one));)
            if (one->number == key)
                return ocltrace_number(note, "build");
    }
    return 0;
}

static struct build_spec *source_in(struct builder *builder, const struct ocltrace_facts *facts,
                                    uint64_t key, unsigned depth)
{
    uint64_t id = find_maker(facts, key);
    if (!id)
        return NULL;
    struct spec_request own = builder->request;
    struct catalog *catalog = catalog_new(facts);
    const struct build *build = catalog_build(catalog, id);
    builder->request.facts = facts;
    builder->request.catalog = catalog;
    struct build_spec *spec =
        build && build->program && !g_str_equal(build->program->origin, "binary")
            ? make_spec(builder, build->program->id, build, depth + 1)
            : NULL;
    builder->request = own;
    catalog_unref(catalog);
    return spec;
}

static struct build_spec *find_source(struct builder *builder, uint64_t key, unsigned depth)
{
    const struct ocltrace *trace = builder->request.trace;
    struct build_spec *spec = NULL;
    for (size_t i = 0; !spec && !builder->problem && i < ocltrace_process_count(trace); i++) {
        struct ocltrace_facts *facts = ocltrace_facts_open(ocltrace_process(trace, i));
        spec = source_in(builder, facts, key, depth);
        if (spec)
            POOL_KEEP(builder->request.pool, facts, ocltrace_facts_close);
        else
            ocltrace_facts_close(facts);
    }
    return spec ? spec : fail(builder, "the trace lacks a binary's source");
}

static struct build_spec *find_replaced(struct builder *builder, const struct program *program)
{
    const struct spec_request *request = &builder->request;
    const struct ocltrace_note *note = ocltrace_note_by_id(request->facts, "program", program->id);
    const struct program *original =
        catalog_program(request->catalog, ocltrace_number(note, "replaces"));
    if (!original)
        return NULL;
    struct code code = code_of_program(request->facts, original);
    if (!g_str_equal(original->origin, "source"))
        return POOL_NEW(request->pool, build_spec, .key = code.key,
                        .origin = g_str_equal(original->origin, "il") ? BUILD_SPEC_IL
                                                                      : BUILD_SPEC_BINARY);
    struct build_spec *spec =
        POOL_NEW(request->pool, build_spec, .origin = BUILD_SPEC_SOURCE, .key = code.key);
    spec->code =
        pool_keep(request->pool, code_read(request->catalog->process, code, &spec->size), g_free);
    builder->bytes += spec->size;
    return spec->code ? spec : NULL;
}

static struct build_spec *add_code(struct builder *builder, struct build_spec *spec,
                                   const struct program *program, const struct build *build,
                                   unsigned depth)
{
    const struct spec_request *request = &builder->request;
    struct code code = code_for_device(request, program, build);
    if (g_str_equal(program->origin, "built-in"))
        return fail(builder, "the kernel is built into its device, so the trace has no code");
    spec->origin = g_str_equal(program->origin, "source") ? BUILD_SPEC_SOURCE
                   : g_str_equal(program->origin, "il")   ? BUILD_SPEC_IL
                                                          : BUILD_SPEC_BINARY;
    if (spec->origin == BUILD_SPEC_BINARY && builder->seeks_sources)
        return find_source(builder, code.key, depth);
    spec->key = code.key;
    spec->replaced = find_replaced(builder, program);
    spec->code =
        pool_keep(request->pool, code_read(request->catalog->process, code, &spec->size), g_free);
    if (!spec->code)
        return fail(builder, "the trace lacks the program's code");
    builder->bytes += spec->size;
    const GArray *constants =
        request->constants ? g_hash_table_lookup(request->constants, build) : NULL;
    if (constants) {
        spec->constant_count = constants->len;
        spec->constants = (void *)constants->data;
    }
    g_ptr_array_add(builder->specs, spec);
    if (build)
        g_array_append_vals(builder->homes, &(struct home){spec, request->facts, build->id}, 1);
    if (build && spec->step == BUILD_SPEC_COMPILED)
        add_parts(builder, spec, ocltrace_note_by_id(request->facts, "build", build->id), build,
                  depth);
    return spec;
}

static struct build_spec *make_spec(struct builder *builder, uint64_t program_id,
                                    const struct build *build, unsigned depth)
{
    const struct spec_request *request = &builder->request;
    const struct program *program = catalog_program(request->catalog, program_id);
    bool links = program && g_str_equal(program->origin, "link");
    if (!program || (links && !build) || depth > DEEPEST_LINK || ++builder->count > MOST_PROGRAMS ||
        builder->bytes > MOST_BYTES)
        return fail(builder, "the trace lacks part of the kernel's program");

    struct build_spec *spec = POOL_NEW(request->pool, build_spec, .origin = BUILD_SPEC_LINK);
    if (build) {
        spec->step = g_str_equal(build->step, "compile") ? BUILD_SPEC_COMPILED : BUILD_SPEC_BUILT;
        spec->options = copy_text(builder, build->options);
    }
    if (!links)
        return add_code(builder, spec, program, build, depth);
    add_parts(builder, spec, ocltrace_note_by_id(request->facts, "program", program->id), build,
              depth);
    return spec;
}

bool specs_have_binary(const struct build_spec *spec)
{
    bool has_binary = spec->origin == BUILD_SPEC_BINARY;
    for (size_t i = 0; i < spec->part_count; i++)
        has_binary |= specs_have_binary(spec->parts[i]);
    return has_binary;
}

static void paste_includes(struct pool *pool, const struct home *home)
{
    struct build_spec *spec = home->spec;
    size_t size = spec->size;
    char *whole = spec->origin == BUILD_SPEC_SOURCE
                      ? includes_expand(home->facts, home->build, spec->code, &size)
                      : NULL;
    if (!whole)
        return;
    spec->code = pool_keep(pool, whole, g_free);
    spec->size = size;
}

static struct spec_answer make_changed(const struct spec_request *request, bool seeks_sources)
{
    struct builder builder = {*request, seeks_sources, pool_list(request->pool),
                              .homes = POOL_ARRAY(request->pool, struct home)};
    struct build_spec *spec = make_spec(&builder, request->program, request->build, 0);
    if (builder.problem)
        return (struct spec_answer){.problem = builder.problem};
    struct change_request change = {&request->changes, request->pool, builder.specs,
                                    .kernel = request->kernel};
    changes_apply(&change);
    EACH_VAL(const struct home, home, builder.homes)
        paste_includes(request->pool, home);
    const char *directory = ocltrace_text(request->catalog->process->note, "directory");
    return (struct spec_answer){{change.problem ? NULL : spec, NULL, directory, request->program,
                                 request->build ? request->build->id : 0},
                                change.is_edited,
                                change.problem};
}

struct spec_answer specs_make(const struct spec_request *request)
{
    struct spec_answer answer = make_changed(request, false);
    if (answer.problem || !specs_have_binary(answer.code.spec))
        return answer;
    struct spec_answer source = make_changed(request, true);
    if (!source.problem && (source.is_edited || changes_have_options(&request->changes)))
        return source;
    answer.code.source_spec = source.code.spec;
    if (changes_have_options(&request->changes))
        return (struct spec_answer){
            .problem = "the program was loaded as a binary, so it replays only with its own "
                       "options. Give its source with --source, or clear the program's cache and "
                       "record again."};
    return answer;
}

#include "cmd/reproduce/programs.h"

#include "cmd/reproduce/expression.h"
#include "common/programs/directives.h"

#include <inttypes.h>

struct writing {
    GString *out;
    struct reproduced_code *code;
    unsigned context; /* its slot */
    unsigned part_count;
};

static const char *file_of(struct reproduced_code *code, const struct build_spec *spec)
{
    static const char *const endings[] = {"cl", "spv", "bin"};
    g_autofree char *sum =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)spec->code, spec->size);
    char *name = g_hash_table_lookup(code->files, sum);
    if (name)
        return name;
    name =
        g_strdup_printf("program%u.%s", g_hash_table_size(code->files) + 1, endings[spec->origin]);
    folder_write(code->folder, name, spec->code, spec->size);
    g_hash_table_insert(code->files, g_steal_pointer(&sum), name);
    return name;
}

/* The included files are in the source, and their directories are the user's own business. */
static void put_options(GString *out, const char *options)
{
    g_autoptr(GString) kept = g_string_new(NULL);
    struct build_option option;
    for (options = options ?: ""; directives_next_option(&options, &option);)
        if (option.letter != 'I')
            g_string_append_printf(kept, "%s%.*s", kept->len ? " " : "", (int)option.whole.length,
                                   option.whole.text);
    expression_text(out, kept->str, kept->len);
}

static void put_creation(struct writing *writing, const struct build_spec *spec, const char *name)
{
    static const char *const origins[] = {"source", "il", "binary"};
    writing->code->has_il |= spec->origin == BUILD_SPEC_IL;
    writing->code->has_binary |= spec->origin == BUILD_SPEC_BINARY;
    g_string_append_printf(writing->out, "    %s = program_from_%s(context[%u], ", name,
                           origins[spec->origin], writing->context);
    if (spec->origin == BUILD_SPEC_BINARY)
        g_string_append_printf(writing->out, "device[%u], ", writing->context);
    g_string_append_printf(writing->out, "\"%s\");\n", file_of(writing->code, spec));
}

static void put_parts(GString *out, const struct build_spec *spec, GStrv parts)
{
    g_autofree char *list = g_strjoinv(", ", parts);
    if (spec->part_count)
        g_string_append_printf(out, ", %zu, (cl_program[]){%s}", spec->part_count, list);
    else
        g_string_append(out, ", 0, NULL");
    if (spec->origin == BUILD_SPEC_LINK)
        return;
    g_string_append(out, spec->part_count ? ", (const char *[]){" : ", NULL");
    for (size_t i = 0; i < spec->part_count; i++) {
        expression_text(out, spec->header_names[i], strlen(spec->header_names[i]));
        g_string_append(out, i + 1 < spec->part_count ? ", " : "}");
    }
}

static void put_build(struct writing *writing, const struct build_spec *spec, const char *name,
                      GStrv parts)
{
    GString *out = writing->out;
    bool links = spec->origin == BUILD_SPEC_LINK, compiles = spec->step == BUILD_SPEC_COMPILED;
    if (links)
        g_string_append_printf(out, "    %s = clLinkProgram(context[%u]", name, writing->context);
    else
        g_string_append_printf(out, "    status = %s(%s",
                               compiles ? "clCompileProgram" : "clBuildProgram", name);
    g_string_append_printf(out, ", 1, &device[%u], ", writing->context);
    put_options(out, spec->options);
    if (links || compiles)
        put_parts(out, spec, parts);
    g_string_append_printf(out, ", NULL, NULL%s);\n    MUST(built(%s, device[%u]));\n",
                           links ? ", &status" : "", name, writing->context);
}

static void put_program(struct writing *writing, const struct build_spec *spec, const char *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(names, (gint)spec->part_count + 1);
    GStrv parts = (GStrv)names->pdata;
    for (size_t i = 0; i < spec->part_count; i++) {
        parts[i] = g_strdup_printf("part[%u]", writing->part_count++);
        put_program(writing, spec->parts[i], parts[i]);
    }
    if (spec->origin != BUILD_SPEC_LINK)
        put_creation(writing, spec, name);
    for (size_t i = 0; i < spec->constant_count; i++)
        g_string_append_printf(
            writing->out,
            "    MUST(clSetProgramSpecializationConstant(%s, %u, %zu, &(cl_ulong){%" PRIu64
            "u}));\n",
            name, spec->constants[i].id, spec->constants[i].size, spec->constants[i].value);
    if (spec->origin == BUILD_SPEC_LINK || spec->step != BUILD_SPEC_AS_IT_IS)
        put_build(writing, spec, name, parts);
    for (size_t i = 0; i < spec->part_count; i++)
        g_string_append_printf(writing->out, "    clReleaseProgram(%s);\n", parts[i]);
}

/* Where the trace has the source of a binary, that is of more use to whoever gets the program. */
void programs_write(GString *out, struct reproduced_code *code, const struct step *step)
{
    struct writing writing = {out, code, step->context->slot, 0};
    g_autoptr(GString) name = g_string_new(NULL);
    expression_handle(name, step->made, 0);
    put_program(&writing, step->code.source_spec ?: step->code.spec, name->str);
    code->most_parts = MAX(code->most_parts, writing.part_count);
}

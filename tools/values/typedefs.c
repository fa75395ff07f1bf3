#include "values/typedefs.h"

#include "trace/string_hash.h"

#define TARGET(name) ((name##_call *)self->target->functions[CALL_##name])

enum { DEEPEST_NAME = 32, MOST_BUILDS = 6 };

static const char *const scalars[] = {"char", "uchar", "short", "ushort", "int", "uint",
                                      "long", "ulong", "float", "double", "half"};

static const char qualifiers[] = "const volatile struct union signed __attribute__ global __global "
                                 "constant __constant";

/* The probe never runs: its required work-group size is the answer. */
static char *probe_source(const struct build_spec *spec, const char *name)
{
    GString *text = g_string_new(spec->code);
    g_string_append_printf(
        text,
        "\n\n#define OCLTRACE_IS(t) __builtin_types_compatible_p(%s, t)\n"
        "#define OCLTRACE_OF(t) (OCLTRACE_IS(t) || OCLTRACE_IS(t##2) || OCLTRACE_IS(t##3) || "
        "OCLTRACE_IS(t##4) || OCLTRACE_IS(t##8) || OCLTRACE_IS(t##16))\n"
        "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"
        "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"
        "kernel __attribute__((reqd_work_group_size(1\n",
        name);
    for (size_t i = 0; i < G_N_ELEMENTS(scalars); i++) {
        const char *condition = g_str_equal(scalars[i], "double") ? "defined cl_khr_fp64"
                                : g_str_equal(scalars[i], "half") ? "defined cl_khr_fp16"
                                                                  : "1";
        g_string_append_printf(text, "#if %s\n+ %zu * OCLTRACE_OF(%s)\n#endif\n", condition, i + 1,
                               scalars[i]);
    }
    g_string_append(text, ", 1, 1))) void ocltrace_probe(global int *p) { *p = 0; }\n");
    return g_string_free(text, FALSE);
}

static const struct element_type *ask_compiler(struct typedefs *self, const char *name)
{
    if (!self->target || self->spec->origin != BUILD_SPEC_SOURCE ||
        self->spec->step != BUILD_SPEC_BUILT || self->builds++ >= MOST_BUILDS)
        return NULL;
    g_autofree char *source = probe_source(self->spec, name);
    struct build_spec probe = *self->spec;
    probe.code = source;
    probe.size = strlen(source);
    cl_int status;
    size_t size[3] = {0};
    cl_program program = build_spec_build(&probe, self->target, &status);
    cl_kernel kernel =
        status == CL_SUCCESS ? TARGET(clCreateKernel)(program, "ocltrace_probe", &status) : NULL;
    if (kernel) {
        TARGET(clGetKernelWorkGroupInfo)
        (kernel, self->target->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof size, size, NULL);
        TARGET(clReleaseKernel)(kernel);
    }
    if (program)
        TARGET(clReleaseProgram)(program);
    return size[0] - 2 < G_N_ELEMENTS(scalars) ? elements_of_declaration(scalars[size[0] - 2])
                                               : NULL;
}

static const struct element_type *of_tokens(struct typedefs *self, const struct token *at,
                                            const struct token *end, unsigned depth);

static bool holds(const struct token *at, const struct token *end, const char *words)
{
    while (at < end && !tokens_is(at, words))
        at++;
    return at < end;
}

static const struct element_type *of_members(struct typedefs *self, const struct token *body,
                                             unsigned depth)
{
    const struct element_type *all = NULL;
    const struct token *member = body + 1;
    for (const struct token *at = member; at < body + body->span; at += at->span + 1) {
        if (!tokens_is(at, ";"))
            continue;
        const struct element_type *type = of_tokens(self, member, at, depth + 1);
        if (!type || (all && type != all))
            return NULL;
        all = type;
        member = at + 1;
    }
    return member == body + body->span ? all : NULL;
}

static const struct element_type *of_definitions(struct typedefs *self, const char *name,
                                                 unsigned depth)
{
    const struct element_type *all = NULL;
    bool is_first = true, agree = true, are_structs = true;
    for (const struct definition *one = definitions_find(self->definitions, name, strlen(name));
         one; one = one->next) {
        if (one->kind == DEFINITION_FUNCTION)
            continue;
        const struct element_type *type = of_tokens(self, one->begin, one->end, depth + 1);
        agree &= is_first || type == all;
        are_structs &= holds(one->begin, one->end, "{ struct union");
        all = type;
        is_first = false;
    }
    if (agree && all)
        return all;
    return are_structs && !is_first ? NULL : ask_compiler(self, name);
}

static const struct element_type *of_name(struct typedefs *self, const char *name, unsigned depth)
{
    const struct element_type *type = elements_of_declaration(name);
    if (type != elements_bytes() && type->scale <= 0)
        return type;
    if (g_str_equal(name, "void"))
        return NULL;
    if (!self->known)
        self->known = g_hash_table_new_full(string_hash, g_str_equal, g_free, NULL);
    void *known;
    if (g_hash_table_lookup_extended(self->known, name, NULL, &known))
        return known;
    g_hash_table_insert(self->known, g_strdup(name), NULL); /* for a name that leads to itself */
    type = of_definitions(self, name, depth);
    g_hash_table_insert(self->known, g_strdup(name), (void *)type);
    return type;
}

static const struct element_type *of_tokens(struct typedefs *self, const struct token *at,
                                            const struct token *end, unsigned depth)
{
    if (depth > DEEPEST_NAME || (depth && holds(at, end, "enum")))
        return NULL;
    for (const struct token *body = at; body < end; body += body->span + 1) {
        if (tokens_is(body, "{"))
            return of_members(self, body, depth);
        if (depth && tokens_is(body, "* :"))
            return NULL;
    }
    while (at < end && (tokens_is(at, qualifiers) || tokens_is(at - 1, "__attribute__")))
        at += at->span + 1;
    if (at >= end || !tokens_is_name(at) || tokens_is(at + 1, "("))
        return NULL;
    bool is_unsigned = tokens_is(at, "unsigned");
    if (is_unsigned && !tokens_is(++at, "char short long"))
        return elements_of_declaration("uint");
    g_autofree char *name = g_strdup_printf("%s%.*s", is_unsigned ? "u" : "", at->length, at->text);
    return of_name(self, name, depth);
}

const struct element_type *typedefs_resolve(struct typedefs *self, const char *declaration)
{
    g_autoptr(GArray) tokens = tokens_of(declaration);
    const struct token *all = (void *)tokens->data;
    return of_tokens(self, all + TOKENS_PADDING, all + tokens->len - TOKENS_PADDING, 0);
}

void typedefs_clear(struct typedefs *self)
{
    g_clear_pointer(&self->known, g_hash_table_unref);
}

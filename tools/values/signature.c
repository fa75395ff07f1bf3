#include "values/signature.h"

#include "model/source/writes.h"
#include "output/words.h"
#include "trace/containers.h"
#include "trace/string_hash.h"
#include "values/typedefs.h"

#define TARGET(name) ((name##_call *)target->functions[CALL_##name])

enum { NAME_BYTES = 1024 };

struct signatures {
    GHashTable *by_key;
    char *program; /* the key of the latest that was read, since its kernels tend to follow */
    struct definitions *definitions;
    struct typedefs typedefs;
};

struct signatures *signatures_new(void)
{
    return NEW(signatures,
               .by_key = g_hash_table_new_full(string_hash, g_str_equal, g_free, g_free));
}

static void append_key(GString *key, const struct build_spec *spec)
{
    g_string_append_printf(key, "(%" G_GINT64_MODIFIER "x %zu %s", (guint64)spec->key, spec->size,
                           spec->options ? spec->options : "");
    for (size_t i = 0; i < spec->part_count; i++)
        append_key(key, spec->parts[i]);
    g_string_append_c(key, ')');
}

static bool ask(const struct build_spec_target *target, cl_kernel kernel, size_t index,
                cl_kernel_arg_info what, void *answer, size_t size)
{
    return TARGET(clGetKernelArgInfo) &&
           TARGET(clGetKernelArgInfo)(kernel, (cl_uint)index, what, size, answer, NULL) ==
               CL_SUCCESS;
}

static bool describe(struct signature_argument *argument, const struct build_spec_target *target,
                     cl_kernel kernel, const char *kernel_name, size_t index,
                     struct typedefs *typedefs)
{
    char name[NAME_BYTES] = "", declaration[NAME_BYTES] = "";
    cl_kernel_arg_address_qualifier address = 0;
    cl_kernel_arg_access_qualifier access = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    ask(target, kernel, index, CL_KERNEL_ARG_NAME, name, NAME_BYTES - 1);
    ask(target, kernel, index, CL_KERNEL_ARG_TYPE_NAME, declaration, NAME_BYTES - 1);
    ask(target, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, &address, sizeof address);
    ask(target, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, &access, sizeof access);
    ask(target, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, &qualifiers, sizeof qualifiers);

    /* Only the contents of memory are worth a build. */
    bool is_memory = strchr(declaration, '*') && address != CL_KERNEL_ARG_ADDRESS_LOCAL;
    struct typedefs by_text = {typedefs->definitions, .spec = typedefs->spec};
    const struct element_type *type =
        typedefs_resolve(is_memory ? typedefs : &by_text, declaration);
    typedefs_clear(&by_text);
    bool stays_const = (qualifiers & CL_KERNEL_ARG_TYPE_CONST) &&
                       address != CL_KERNEL_ARG_ADDRESS_CONSTANT &&
                       !writes_may_go_through(typedefs->definitions, kernel_name, name);
    *argument = (struct signature_argument){
        words_intern("%s", name), words_intern("%s", declaration), type ? type : elements_bytes(),
        .is_known = type != NULL,
        .is_read_only = address == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
                        access == CL_KERNEL_ARG_ACCESS_READ_ONLY || stays_const};
    return *declaration;
}

static bool describe_all(struct signature *signature, const struct build_spec_target *target,
                         cl_kernel kernel, const char *name, struct typedefs *typedefs)
{
    bool is_told = true;
    for (size_t i = 0; i < signature->count; i++)
        is_told &= describe(&signature->at[i], target, kernel, name, i, typedefs);
    return is_told;
}

/* Most drivers' binaries keep no declarations. */
static void describe_by_source(struct signature *signature, const struct build_spec_target *target,
                               const char *name, struct typedefs *typedefs)
{
    struct build_spec spec = *typedefs->spec;
    g_autofree char *options =
        g_strconcat(spec.options ? spec.options : "", " -cl-kernel-arg-info", NULL);
    spec.options = options;
    cl_int status;
    cl_program program = build_spec_build(&spec, target, &status);
    cl_kernel kernel = status == CL_SUCCESS ? TARGET(clCreateKernel)(program, name, &status) : NULL;
    if (kernel) {
        describe_all(signature, target, kernel, name, typedefs);
        TARGET(clReleaseKernel)(kernel);
    }
    if (program)
        TARGET(clReleaseProgram)(program);
}

/* Intel's driver counts constants too, which are all that OpenCL C 1.2 allows. */
static bool has_state(const struct definitions *definitions, const struct build_spec_target *target,
                      cl_kernel kernel)
{
    if (definitions->is_whole && !definitions->is_newer)
        return false;
    cl_program program = NULL;
    size_t size = 0;
    TARGET(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
    TARGET(clGetProgramBuildInfo)
    (program, target->device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof size, &size,
     NULL);
    return size;
}

static void open_program(struct signatures *self, const char *key, const struct build_spec *spec)
{
    if (g_strcmp0(self->program, key) == 0)
        return;
    g_free(self->program);
    self->program = g_strdup(key);
    definitions_free(self->definitions);
    self->definitions = definitions_of(spec);
    typedefs_clear(&self->typedefs);
    self->typedefs = (struct typedefs){.definitions = self->definitions};
}

const struct signature *signatures_get(struct signatures *self,
                                       const struct build_spec_target *target,
                                       const struct build_spec *spec,
                                       const struct build_spec *source, cl_kernel kernel,
                                       const char *name)
{
    g_autoptr(GString) program = g_string_new(NULL);
    append_key(program, source ? source : spec);
    g_autofree char *key = g_strconcat(program->str, name, NULL);
    struct signature *signature = g_hash_table_lookup(self->by_key, key);
    if (signature)
        return signature;

    open_program(self, program->str, source ? source : spec);
    self->typedefs.spec = source ? source : spec;
    self->typedefs.target = target;
    cl_uint count = 0;
    TARGET(clGetKernelInfo)(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    signature = g_malloc0(sizeof *signature + count * sizeof *signature->at);
    signature->count = count;
    signature->traits = traits_of(self->definitions, name) |
                        (has_state(self->definitions, target, kernel) ? TRAIT_STATE : 0);
    if (!describe_all(signature, target, kernel, name, &self->typedefs) && source)
        describe_by_source(signature, target, name, &self->typedefs);
    g_hash_table_insert(self->by_key, g_steal_pointer(&key), signature);
    return signature;
}

const struct signature_argument *signature_at(const struct signature *signature, size_t index)
{
    static struct signature_argument unknown = {"", .declaration = ""};
    unknown.element = elements_bytes();
    return index < signature->count ? &signature->at[index] : &unknown;
}

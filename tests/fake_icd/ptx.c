#include "ptx.h"

#include <stdio.h>

#define PLAIN_INSTRUCTION "mov.u32 %r1, "

enum { MEMORY_ON_HOST = 1 };

uint32_t ptx_digest(uint32_t digest, const void *bytes, size_t size)
{
    for (size_t i = 0; bytes && i < size; i++)
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * 16777619U;
    return digest * 31 + (uint32_t)size;
}

static void write_entry(FILE *out, const char *declaration, size_t name_length, unsigned code)
{
    fprintf(out, "\n.entry %.*s(", (int)name_length, declaration);
    for (cl_uint i = 0; i < kernel_parameter_count(declaration); i++)
        fprintf(out, "%s\n\t.param .u64 %sp%u", i ? "," : "",
                kernel_takes_buffer(declaration, i) ? ".ptr .global " : "", i);
    fprintf(out, ")\n{\n\t.reg .b32 %%r1;\n\t%s%u;\n\tret;\n}\n", PLAIN_INSTRUCTION, code);
}

/* Each build gives other code, as it may when the source includes a file. */
static void compile(cl_program program)
{
    char *text;
    size_t size, length;
    FILE *out = open_memstream(&text, &size);
    fputs(".version 8.0\n.target sm_90\n.address_size 64\n", out);
    if (strncmp(program->text, "global ", strlen("global ")) == 0)
        fputs(".global .u32 variable;\n", out);
    if (strstr(program->text, "printf("))
        fputs(".extern .func vprintf();\n", out);
    program->build_count++;
    const char *declaration;
    for (size_t i = 0; (declaration = program_kernel(program, i, &length)); i++)
        write_entry(out, declaration, length, program->build_count);
    fclose(out);
    program->ptx = object_copy(program, text, size);
    free(text);
}

static void wait_for_device(void *handle, void *unused)
{
    schedule_finish_all();
}

static bool is_compiler_loaded, is_compiler_gone;

static void unload_compiler(void)
{
    is_compiler_gone = true;
}

/* The real one hangs, where this aborts. */
static void use_compiler(void)
{
    if (is_compiler_gone)
        abort();
    if (!is_compiler_loaded)
        is_compiler_loaded = atexit(unload_compiler) == 0;
}

bool ptx_build(cl_program program)
{
    use_compiler();
    schedule_finish_all();
    if (!program->ptx)
        object_on_destroy(program, (any_function)wait_for_device, NULL);
    if (program->origin == FROM_BINARY)
        program->ptx = program->text;
    else
        compile(program);
    program->is_copy = strstr(program->ptx, "ocltrace_argument");
    return !program->is_copy || !faults_enter("build_copy");
}

EXTENSION(cl_nv_create_buffer, cl_mem, clCreateBufferNV, cl_context context, cl_mem_flags flags,
          cl_bitfield place, size_t size, void *host, cl_int *status)
{
    ENTER_CREATE(context, CONTEXT);
    cl_mem buffer = memory_new_buffer(context, NULL, flags, size, host, status);
    if (buffer && place & MEMORY_ON_HOST)
        object_on_destroy(buffer, (any_function)wait_for_device, NULL);
    return buffer;
}

/* The first argument takes the result. A buffer that began as a copy of host memory counts by its
 * first word. */
cl_int ptx_set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    struct kernel_argument argument = {true, ptx_digest(index, value, size), NULL};
    if (kernel_takes_buffer(kernel->declaration, index)) {
        REQUIRE(size == sizeof(cl_mem), CL_INVALID_ARG_SIZE);
        cl_mem buffer = value ? *(const cl_mem *)value : NULL;
        REQUIRE(!buffer || object_is(buffer, MEMORY), CL_INVALID_MEM_OBJECT);
        argument.digest = buffer && index && buffer->flags & CL_MEM_COPY_HOST_PTR
                              ? ptx_digest(index, buffer->bytes, sizeof(cl_uint))
                              : buffer != NULL;
        argument.address = buffer ? buffer->bytes : NULL;
    } else if (value && size >= sizeof argument.address) {
        memcpy(&argument.address, value, sizeof argument.address);
    }
    kernel->arguments[index] = argument;
    return CL_SUCCESS;
}

static cl_int run_probe(cl_kernel kernel, const struct device_model *model)
{
    TRY(faults_enter("launch_probe"));
    uint64_t *buffer = kernel->arguments[0].address;
    *buffer = (uintptr_t)buffer + (model->own_addresses ? 1 << 20 : 0);
    return CL_SUCCESS;
}

/* The address is in the low 48 bits of the copy's last argument. */
static void *stamps_of(void *argument)
{
    return (void *)(uintptr_t)((uint64_t)(uintptr_t)argument << 16 >> 16);
}

cl_int ptx_launch(cl_kernel kernel, const struct device_model *model, uint32_t shape,
                  struct command *command)
{
    cl_program program = kernel->object.parent;
    cl_uint count = kernel->argument_count;
    for (cl_uint i = 0; i < count; i++)
        REQUIRE(kernel->arguments[i].is_set, CL_INVALID_KERNEL_ARGS);
    if (strcmp(kernel->name, "ocltrace_probe") == 0)
        return run_probe(kernel, model);
    TRY(faults_enter(program->is_copy ? "launch_copy" : "launch_original"));
    if (program->is_copy)
        command->inside = stamps_of(kernel->arguments[--count].address);
    command->fault = faults_enter("run_kernel");

    const char *code = strstr(program->ptx, PLAIN_INSTRUCTION);
    uint32_t digest = ptx_digest(shape, kernel->name, strlen(kernel->name));
    digest = ptx_digest(digest, code, code ? strcspn(code, ";") : 0);
    digest = ptx_digest(digest, program->options, strlen(program->options));
    for (cl_uint i = 0; i < count; i++)
        digest = ptx_digest(digest, &kernel->arguments[i].digest, sizeof digest);
    if (count && kernel_takes_buffer(kernel->declaration, 0) && kernel->arguments[0].address)
        *(atomic_uint *)kernel->arguments[0].address += digest;
    return CL_SUCCESS;
}

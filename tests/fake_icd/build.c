/* Building, compiling and linking. */
#include "ptx.h"

#include <pthread.h>

struct build {
    cl_program program;
    bool chosen[MAX_DEVICES];
    int64_t duration;
    cl_int failure; /* the status if it does not work */
    void (*notify)(cl_program, void *);
    void *data;
};

#define BUILD_PARAMETERS cl_uint device_count, const cl_device_id *devices, const char *options
#define NOTIFY_PARAMETERS void (*notify)(cl_program, void *), void *data

bool program_is_built(cl_program program)
{
    for (size_t i = 0; i < COUNT(program->builds); i++)
        if (program->builds[i].status == CL_BUILD_SUCCESS)
            return program->binary_type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return false;
}

static const char *error_log(cl_program program, const struct device_model *model)
{
    if (model->ptx && !ptx_build(program)) {
        context_notify("ptxas failed");
        return "ptxas failed";
    }
    const char *directive = strstr(program->text, "#error");
    return directive ? object_copy(program, directive + 1, strcspn(directive + 1, "\n"))
                     : model->build_error;
}

static cl_int carry_out(const struct build *build)
{
    cl_program program = build->program;
    cl_context context = object_context(program);
    cl_int status = CL_SUCCESS;
    clock_sleep(build->duration);
    for (cl_uint i = 0; i < context->device_count; i++) {
        if (!build->chosen[i])
            continue;
        const char *error = error_log(program, context->devices[i]->model);
        program->builds[i].log = error ? error : context->devices[i]->model->build_log;
        program->builds[i].status = error ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
        status = error ? build->failure : status;
    }
    if (build->notify)
        build->notify(program, build->data);
    object_release(program);
    return status;
}

static void *carry_out_in_background(void *build)
{
    carry_out(build);
    return NULL;
}

static cl_int choose_devices(struct build *build, cl_uint count, const cl_device_id *devices)
{
    cl_context context = object_context(build->program);
    REQUIRE(!count == !devices, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < (count ? count : context->device_count); i++) {
        int index = count ? context_device_index(context, devices[i]) : (int)i;
        REQUIRE(index >= 0, CL_INVALID_DEVICE);
        build->chosen[index] = true;
        build->duration += context->devices[index]->model->build_ns;
    }
    return CL_SUCCESS;
}

static cl_int start(cl_program program, cl_program_binary_type makes, cl_int failure_status,
                    BUILD_PARAMETERS, NOTIFY_PARAMETERS)
{
    struct build *build = object_allocate(program, sizeof *build);
    *build = (struct build){
        .program = program, .failure = failure_status, .notify = notify, .data = data};
    REQUIRE(notify || !data, CL_INVALID_VALUE);
    REQUIRE(program->kernel_count == 0, CL_INVALID_OPERATION);
    TRY(choose_devices(build, device_count, devices));
    program->options = object_copy(program, options, options ? strlen(options) : 0);
    program->binary_type = makes;
    for (size_t i = 0; i < COUNT(program->builds); i++)
        if (build->chosen[i])
            program->builds[i].status = CL_BUILD_IN_PROGRESS;

    object_retain(program);
    pthread_t thread;
    if (notify && build->duration && !pthread_create(&thread, NULL, carry_out_in_background, build))
        return pthread_detach(thread);
    return carry_out(build);
}

CORE(100, cl_int, clBuildProgram, cl_program program, BUILD_PARAMETERS, NOTIFY_PARAMETERS)
{
    ENTER(program, PROGRAM);
    return start(program, CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_BUILD_PROGRAM_FAILURE, device_count,
                 devices, options, notify, data);
}

CORE(120, cl_int, clCompileProgram, cl_program program, BUILD_PARAMETERS, cl_uint header_count,
     const cl_program *headers, const char **header_names, NOTIFY_PARAMETERS)
{
    ENTER(program, PROGRAM);
    return start(program, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, CL_COMPILE_PROGRAM_FAILURE,
                 device_count, devices, options, notify, data);
}

CORE(120, cl_program, clLinkProgram, cl_context context, BUILD_PARAMETERS, cl_uint input_count,
     const cl_program *inputs, NOTIFY_PARAMETERS, cl_int *status)
{
    ENTER_CREATE(context, CONTEXT);
    REQUIRE_CREATE(input_count && inputs, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < input_count; i++)
        REQUIRE_CREATE(object_is(inputs[i], PROGRAM), CL_INVALID_PROGRAM);
    cl_program program = program_new(context, FROM_BINARY, "", 0);
    for (cl_uint i = 0; i < input_count; i++)
        program_append(program, inputs[i]->text, inputs[i]->size);
    cl_int outcome = start(program, CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_LINK_PROGRAM_FAILURE,
                           device_count, devices, options, notify, data);
    if (outcome == CL_SUCCESS || outcome == CL_LINK_PROGRAM_FAILURE)
        return returned(program, outcome, status);
    object_release(program);
    return returned(NULL, outcome, status);
}

CORE(100, cl_int, clGetProgramBuildInfo, cl_program program, cl_device_id device,
     cl_program_build_info name, QUERY_PARAMETERS)
{
    ENTER(program, PROGRAM);
    int index = context_device_index(object_context(program), device);
    REQUIRE(index >= 0, CL_INVALID_DEVICE);
    cl_build_status state = program->builds[index].status;
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return ANSWER(cl_build_status, state);
    case CL_PROGRAM_BUILD_OPTIONS:
        return answer_text(QUERY, program->options);
    case CL_PROGRAM_BUILD_LOG:
        return answer_text(QUERY, state == CL_BUILD_IN_PROGRESS ? "" : program->builds[index].log);
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
        return ANSWER(
            size_t,
            program->text && strncmp(program->text, "global ", strlen("global ")) == 0 ? 4 : 0);
    case CL_PROGRAM_BINARY_TYPE:
        return ANSWER(cl_program_binary_type, state == CL_BUILD_SUCCESS ? program->binary_type : 0);
    default:
        return CL_INVALID_VALUE;
    }
}

#include "replay/hushed.h"

#include "replay/isolated.h"

typedef void(CL_CALLBACK *notifier)(cl_program, void *);

static clBuildProgram_call *loud_build;
static clCompileProgram_call *loud_compile;
static clLinkProgram_call *loud_link;

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, notifier notify, void *data)
{
    isolated_hush();
    cl_int status = loud_build(program, count, devices, options, notify, data);
    isolated_unhush();
    return status;
}

static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, cl_uint header_count, const cl_program *headers,
                      const char **names, notifier notify, void *data)
{
    isolated_hush();
    cl_int status =
        loud_compile(program, count, devices, options, header_count, headers, names, notify, data);
    isolated_unhush();
    return status;
}

static cl_program link_all(cl_context context, cl_uint count, const cl_device_id *devices,
                           const char *options, cl_uint input_count, const cl_program *inputs,
                           notifier notify, void *data, cl_int *status)
{
    isolated_hush();
    cl_program program =
        loud_link(context, count, devices, options, input_count, inputs, notify, data, status);
    isolated_unhush();
    return program;
}

void hushed_install(void *functions[CALL_COUNT])
{
    if ((loud_build = functions[CALL_clBuildProgram]))
        functions[CALL_clBuildProgram] = build;
    if ((loud_compile = functions[CALL_clCompileProgram]))
        functions[CALL_clCompileProgram] = compile;
    if ((loud_link = functions[CALL_clLinkProgram]))
        functions[CALL_clLinkProgram] = link_all;
}

/* Gives a key of 32 bytes to every kind of call that takes a value, once with success and once
 * without, and has another in a buffer. Its kernel prints a word. With TITLE set, it first joins
 * its argument to its name, as a server does; with NEW_TITLE, it writes that over both. A second
 * argument is a number of further launches. */
#include "support/program/rig.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

int main(int argc, char **argv)
{
    static const char key[32] = "KEY-0123456789-KEY-0123456789-K", data[64] = "DATA-OF-A-BUFFER";
    if (getenv("TITLE") && argc > 1)
        argv[0][strlen(argv[0])] = ' ';
    const char *title = getenv("NEW_TITLE");
    if (title && argc > 1) {
        strncpy(argv[0], title, (size_t)(strchr(argv[1], 0) - argv[0]));
        prctl(PR_SET_NAME, title);
    }

    rig_setup_with("typedef struct { char c[32]; } key_t;\n"
                   "kernel void seal(global int *p, key_t key, long round, global char *data)\n"
                   "{ if (!*p) printf(\"%c%c%c%c%c-PRINTED\\n\", 'N', 'O', 'I', 'S', 'E');\n"
                   "  *p = key.c[0] + round + data[0]; }\n",
                   "seal");
    MUST(clGetProgramInfo(rig.program, CL_PROGRAM_SOURCE, 256, (char[256]){0}, NULL));
    cl_int status;
    cl_mem buffer =
        clCreateBuffer(rig.context, CL_MEM_COPY_HOST_PTR, sizeof data, (void *)data, &status);
    MUST(status);
    MUST(clSetKernelArg(rig.kernel, 1, sizeof key, key));
    MUST(clSetKernelArg(rig.kernel, 2, sizeof(cl_long), &(cl_long){87654321}));
    MUST(clSetKernelArg(rig.kernel, 3, sizeof(cl_mem), &buffer));
    rig_work(1);
    MUST(clEnqueueFillBuffer(rig.queue, buffer, key, sizeof key, 0, sizeof data, 0, NULL, NULL));
    MUST(clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 0, 12, data, 0, NULL, NULL));
    char *mapped = clEnqueueMapBuffer(rig.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      sizeof data, 0, NULL, NULL, &status);
    MUST(status);
    memcpy(mapped, data, sizeof data);
    MUST(clEnqueueUnmapMemObject(rig.queue, buffer, mapped, 0, NULL, NULL));
    MUST(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, 12, (char[12]){0}, 0, NULL, NULL));
    MUST(!clEnqueueFillImage(rig.queue, NULL, key, (size_t[3]){0}, (size_t[]){1, 1, 1}, 0, NULL,
                             NULL));
    MUST(!clEnqueueSVMMemFill(rig.queue, NULL, key, sizeof key, sizeof data, 0, NULL, NULL));
    MUST(!clSetKernelArg(rig.kernel, 99, sizeof key, key));
    MUST(!clEnqueueFillBuffer(rig.queue, NULL, key, sizeof key, 0, sizeof data, 0, NULL, NULL));
    MUST(!clSetKernelExecInfo(NULL, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof key, key));
    MUST(!clSetProgramSpecializationConstant(NULL, 1, sizeof key, key));
    for (int i = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0; i > 0; i -= 100) {
        rig_launch_many(rig.queue, rig.kernel, 100);
        MUST(clFinish(rig.queue));
    }
    return clFinish(rig.queue);
}

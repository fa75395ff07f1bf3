/* explored MODE [NUMBER]: programs whose report has something to explore. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <stdio.h>
#include <stdlib.h>

#define ALIKE(middle) \
    "convolve_rows_of_the_image_with_a_" #middle "_window_and_then_clamp_every_pixel"

static const char source[] =
    "/* The second line is the first kernel. */\n"
    "kernel void scale(global float *data, float factor, uint count, local float *tile, ulong4 key)"
    " {}\n" RIG_KERNEL("gather") RIG_KERNEL(ALIKE(small)) RIG_KERNEL(ALIKE(large));

static void set_scale(cl_kernel scale, cl_mem data, cl_float factor)
{
    MUST(clSetKernelArg(scale, 0, sizeof data, &data));
    MUST(clSetKernelArg(scale, 1, sizeof factor, &factor));
    MUST(clSetKernelArg(scale, 2, sizeof(cl_uint), &(cl_uint){4000000000}));
    MUST(clSetKernelArg(scale, 3, 1024, NULL));
    MUST(clSetKernelArg(scale, 4, 32, "KEY-0123456789-0123456789-012345"));
}

/* A user event holds every command back until all are enqueued. The second queue's last kernel is
 * behind its own queue's first one, and behind the first queue's last; with a number, by way of a
 * barrier. */
static void pipeline(void)
{
    static char host[4096];
    rig_setup_with(source, "gather");
    cl_command_queue other = rig_new_queue(0);
    cl_mem data = clCreateBuffer(rig.context, CL_MEM_READ_WRITE, sizeof host, NULL, NULL);
    cl_kernel scale = rig_new_kernel(rig.program, "scale", data);
    cl_event gate = rig_new_user_event(), scaled;
    MUST(clEnqueueWriteBuffer(rig.queue, data, CL_FALSE, 0, sizeof host, host, 1, &gate, NULL));
    set_scale(scale, data, 0.5F);
    MUST(rig_launch(rig.queue, scale, NULL, NULL));
    set_scale(scale, data, 2.5F);
    MUST(rig_launch(rig.queue, clCloneKernel(scale, NULL), NULL, &scaled));
    set_scale(scale, data, -1);
    MUST(rig_launch(other, rig_new_kernel(rig.program, ALIKE(small), rig.counter), gate, NULL));
    if (mode_number)
        MUST(clEnqueueBarrierWithWaitList(other, 1, &scaled, NULL));
    MUST(rig_launch(other, rig.kernel, mode_number ? NULL : scaled, NULL));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clFlush(rig.queue));
    MUST(clFinish(other));
    rig_sleep_ms(150);
    rig_launch_many(other, rig_new_kernel(rig.program, ALIKE(large), rig.counter), 5);
    MUST(clFinish(other));
    SHOW(clSetKernelArg(NULL, 0, 0, NULL));
}

static void stepping(void)
{
    rig_setup_with(source, "gather");
    cl_kernel scale = rig_new_kernel(rig.program, "scale", rig.counter);
    set_scale(scale, rig.counter, 1);
    for (long i = 0; i < mode_number; i++) {
        rig_launch_many(rig.queue, scale, 1);
        rig_launch_many(rig.queue, rig.kernel, 2);
        rig_read_counter(rig.queue, rig.counter);
    }
}

/* No two launches have the same arguments. */
static void counting(void)
{
    rig_setup_with(source, "scale");
    set_scale(rig.kernel, rig.counter, 1);
    for (cl_uint i = 0; i < mode_number; i++) {
        MUST(clSetKernelArg(rig.kernel, 2, sizeof i, &i));
        MUST(rig_launch(rig.queue, rig.kernel, NULL, NULL));
        if (i % 1000 == 999)
            MUST(clFinish(rig.queue));
    }
}

/* A header's many warnings come before the error, which follows so many lines of comments. */
static void broken(void)
{
    char *text;
    size_t length;
    FILE *header = fopen("noisy.h", "w"), *own = open_memstream(&text, &length);
    for (int i = 0; i < 1500; i++)
        fprintf(header, "#warning number %d of those that nobody will ever read\n", i);
    fputs("#include \"noisy.h\"\n", own);
    for (long i = 0; i < mode_number; i++)
        fprintf(own, "/* %0100ld */\n", i);
    fputs("kernel void k(global int *p)\n{\n    p[0] = missing;\n}\n", own);
    MUST(fclose(header) || fclose(own));
    rig_pick_device();
    rig.context = rig_new_context();
    SHOW(clBuildProgram(rig_new_program(text), 0, NULL, "-I.", NULL, NULL));
    free(text);
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {MODE(pipeline), MODE(stepping), MODE(counting),
                                        MODE(broken)};
    return modes_run(modes, COUNT(modes), argc, argv);
}

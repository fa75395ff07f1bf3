/* uploads MODE: ten steps of a kernel that adds a table to a state, with needless transfers around
 * it, or with needed ones that look like them. */
#include "support/program/modes.h"
#include "support/program/rig.h"

enum { STEPS = 10, BYTES = 1 << 20, HALF = BYTES / 2 };

static int table[BYTES / sizeof(int)], state[BYTES / sizeof(int)];
static cl_mem on_table, on_state;
static int step;

#define EACH_STEP for (step = 1; step <= STEPS; step++)

static cl_mem new_buffer(cl_mem_flags flags, void *host)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(rig.context, flags, BYTES, host, &status);
    MUST(status);
    return buffer;
}

static void upload(cl_mem buffer, const void *host)
{
    MUST(clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 0, BYTES, host, 0, NULL, NULL));
}

static void download(cl_mem buffer, void *host, cl_bool blocks)
{
    MUST(clEnqueueReadBuffer(rig.queue, buffer, blocks, 0, BYTES, host, 0, NULL, NULL));
}

static void add(cl_mem from, cl_mem to)
{
    MUST(clSetKernelArg(rig.kernel, 0, sizeof(cl_mem), &from));
    MUST(clSetKernelArg(rig.kernel, 1, sizeof(cl_mem), &to));
    MUST(rig_launch(rig.queue, rig.kernel, NULL, NULL));
}

static void reupload(void)
{
    EACH_STEP
    {
        upload(on_table, table);
        upload(on_state, state);
        add(on_table, on_state);
        download(on_state, state, CL_TRUE);
    }
}

static void fixed(void)
{
    EACH_STEP
    add(on_table, on_state);
}

static void changed(void)
{
    EACH_STEP
    {
        table[COUNT(table) - 1] = step;
        state[COUNT(state) / 2] = step;
        upload(on_table, table);
        upload(on_state, state);
        add(on_table, on_state);
        download(on_state, state, CL_TRUE);
    }
}

static void recreated(void)
{
    EACH_STEP
    {
        cl_mem copy = new_buffer(CL_MEM_COPY_HOST_PTR, table);
        add(copy, on_state);
        MUST(clReleaseMemObject(copy));
    }
}

static void unawaited(void)
{
    EACH_STEP
    {
        add(on_table, on_state);
        download(on_state, state, CL_FALSE);
        upload(on_state, state);
    }
}

static void reset(void)
{
    EACH_STEP
    {
        upload(on_state, state);
        add(on_table, on_state);
    }
}

static void scratch(void)
{
    EACH_STEP
    {
        cl_mem zeros = new_buffer(CL_MEM_COPY_HOST_PTR, state);
        add(on_table, zeros);
        MUST(clReleaseMemObject(zeros));
    }
}

/* A kernel writes the table, though it declares it const. */
static void cast_away(void)
{
    cl_program program =
        rig_build("kernel void spoil(global const int *t) { ((global int *)t)[0]++; }");
    cl_kernel spoil = rig_new_kernel(program, "spoil", on_table);
    EACH_STEP
    {
        MUST(rig_launch(rig.queue, spoil, NULL, NULL));
        upload(on_table, table);
    }
}

static void filled(void)
{
    EACH_STEP
    {
        MUST(clEnqueueFillBuffer(rig.queue, on_table, &step, sizeof step, HALF, sizeof step, 0,
                                 NULL, NULL));
        upload(on_table, table);
    }
}

static void through_a_part(void)
{
    cl_int status;
    cl_mem part = clCreateSubBuffer(on_table, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){HALF, HALF}, &status);
    MUST(status);
    EACH_STEP
    {
        add(on_state, part);
        upload(on_table, table);
    }
    MUST(clReleaseMemObject(part));
}

static void mapped(void)
{
    EACH_STEP
    {
        int *at = clEnqueueMapBuffer(rig.queue, on_table, CL_TRUE, CL_MAP_WRITE, 0, BYTES, 0, NULL,
                                     NULL, NULL);
        *at = -step;
        MUST(clEnqueueUnmapMemObject(rig.queue, on_table, at, 0, NULL, NULL));
        upload(on_table, table);
    }
}

/* One array carries data from one buffer to another. */
static void staged(void)
{
    EACH_STEP
    {
        MUST(clEnqueueFillBuffer(rig.queue, on_state, &step, sizeof step, 0, BYTES, 0, NULL, NULL));
        download(on_state, table, CL_TRUE);
        upload(on_table, table);
    }
}

/* The memory is filled after the enqueue, when it still holds what the buffer does. */
static void gated(void)
{
    EACH_STEP
    {
        cl_event gate = rig_new_user_event();
        MUST(clEnqueueWriteBuffer(rig.queue, on_table, CL_FALSE, 0, BYTES, table, 1, &gate, NULL));
        table[1] = step;
        MUST(clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(rig.queue) ||
             clReleaseEvent(gate));
    }
}

/* On a second queue, while a kernel runs. */
static void hidden(void)
{
    cl_command_queue other = rig_new_queue(0);
    MUST(clFinish(rig.queue));
    EACH_STEP
    {
        add(on_state, on_state);
        MUST(clFlush(rig.queue));
        MUST(clEnqueueWriteBuffer(other, on_table, CL_FALSE, 0, BYTES, table, 0, NULL, NULL));
        MUST(clFinish(other) || clFinish(rig.queue));
    }
    MUST(clReleaseCommandQueue(other));
}

/* Each upload has to wait for the kernel before it. */
static void queued(void)
{
    EACH_STEP
    {
        add(on_table, on_state);
        upload(on_table, table);
    }
}

/* Two buffers of each of so many sizes, which are all kept. */
static void many(void)
{
    for (size_t size = 1; size <= (size_t)mode_number; size++)
        for (int i = 0; i < 2; i++)
            MUST(!clCreateBuffer(rig.context, CL_MEM_COPY_HOST_PTR, size, table, NULL));
    upload(clCreateBuffer(rig.context, 0, 4 * sizeof table, NULL, NULL), table);
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {
        MODE(reupload),       MODE(fixed),  MODE(changed), MODE(recreated),
        MODE(unawaited),      MODE(reset),  MODE(scratch), MODE(filled),
        MODE(through_a_part), MODE(mapped), MODE(staged),  MODE(gated),
        MODE(many),           MODE(hidden), MODE(queued),  MODE(cast_away)};
    rig_setup_with("kernel void add(global const int *t, global int *s) { s[0] += t[0]; }", "add");
    table[0] = 1;
    on_table = new_buffer(CL_MEM_READ_WRITE, NULL);
    on_state = new_buffer(CL_MEM_READ_WRITE, NULL);
    upload(on_table, table);
    upload(on_state, state);
    add(on_table, on_state);
    int status = modes_run(modes, COUNT(modes), argc, argv);
    download(on_state, state, CL_TRUE);
    MUST(clReleaseMemObject(on_table) || clReleaseMemObject(on_state));
    rig_release();
    return status;
}

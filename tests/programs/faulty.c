/* Kernels with the faults that `verify` finds, and with habits that only look like them. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <signal.h>
#include <stdlib.h>

enum { ITEMS = 256, BYTES = ITEMS * sizeof(float), LAUNCHES = 12, GUILTY = 7 };
enum operation { ASSIGN, ADD, COPY, ROOT, CLAMP, DIVIDE, BITS, TICKS, VENDOR };

static const char source[] =
    "typedef float real;\n"
    "ulong ticks(void) {\n"
    "#ifdef __SPIR__\n"
    "    return 0;\n"
    "#else\n"
    "    return __builtin_readcyclecounter();\n"
    "#endif\n"
    "}\n"
    "kernel void work(global const real *in, global real *out, int op, int shift) {\n"
    "    int i = get_global_id(0);\n"
    "    real x = in[i];\n"
    "    if (op == 0) x = x * 2 + 1;\n"
    "    if (op == 1) x += out[i];\n"
    "    if (op == 3) x = sqrt(i == 41 ? -x : x);\n"
    "    if (op == 4) x = fmax(out[i], 0.0f);\n"
    "    if (op == 5) x = x / (i - 9);\n"
    "    if (op == 6) x = as_float(-1 - i);\n"
    "    if (op == 7 && i == 3) x = ticks() % 1000003;\n"
    "    if (op == 8) x *= ticks() ? 1 : i == 20 ? 1.5f : 1.000001f;\n"
    "    out[i + shift] = x;\n"
    "}\n"
    "kernel void far(global const real *in, global real *out, int op, int shift) {\n"
    "    int i = get_global_id(0);\n"
    "    out[i] = i ? INFINITY : 0;\n"
    "}\n"
    "kernel void probe(global const real *in, global real *out, int op, int shift) {\n"
    "    out[get_global_id(0)] = in[get_global_id(0)] * 1e37f;\n"
    "}\n"
    "kernel void list(global const real *in, global real *out, int op, int shift) {\n"
    "    local int count;\n"
    "    count = ticks() / 64 % 251;\n"
    "    for (int i = 0; get_global_id(0) == 0 && i < 256; i++)\n"
    "        out[atomic_inc(&count) % 256] = in[i];\n"
    "}\n"
    "kernel void last(global const real *in, global real *out, int op, int shift) {\n"
    "    out[get_group_id(0) / 2 + 5] = in[get_global_id(0)];\n"
    "}\n"
    "kernel void loose(global const real *in, global real *out, int op, int shift) {\n"
    "    out[get_global_id(0)] = native_sqrt(in[get_global_id(0)]);\n"
    "#if defined __FAST_RELAXED_MATH__ && defined get_global_id\n" /* as if it had rounded otherwise
                                                                    */
    "    out[get_global_id(0)] *= 2;\n"
    "#endif\n"
    "    if (op) out[0] = get_global_id(0);\n"
    "}\n"
    "kernel void peek(global const real *in, global real *out, int op, int shift) {\n"
    "    int i = get_global_id(0);\n"
    "    out[i] = in[i] + op * in[i + shift];\n"
    "}\n"
    "kernel void paint(global const real *in, write_only image2d_t out, int op, int shift) {\n"
    "    int i = get_global_id(0);\n"
    "#ifdef __SPIR__\n"
    "    write_imagef(out, (int2)(i % 16, i / 16 + shift), in[i]);\n"
    "#else\n" /* PoCL would drop the write. Its image starts with the address of the pixels. */
    "    (*__builtin_astype(out, global float4 *global *))[i + 16 * shift] = in[i];\n"
    "#endif\n"
    "}\n";

static cl_mem numbers;

static cl_mem new_buffer(size_t size, void *contents)
{
    cl_int status;
    cl_mem buffer =
        clCreateBuffer(rig.context, contents ? CL_MEM_USE_HOST_PTR : 0, size, contents, &status);
    MUST(status);
    return buffer;
}

static void set_up(void)
{
    static _Alignas(128) float values[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        values[i] = (float)i + 1;
    rig_pick_device();
    rig.context = rig_new_context();
    rig.queue = rig_new_queue(0);
    rig.program = rig_build(source);
    numbers = new_buffer(BYTES, values);
}

/* `out` is NULL for `address`. */
static void launch_on(const char *name, cl_mem in, cl_mem out, void *address, int op, int shift)
{
    cl_kernel kernel = rig_new_kernel(rig.program, name, in);
    MUST(out ? clSetKernelArg(kernel, 1, sizeof out, &out)
             : clSetKernelArgSVMPointer(kernel, 1, address));
    MUST(clSetKernelArg(kernel, 2, sizeof op, &op));
    MUST(clSetKernelArg(kernel, 3, sizeof shift, &shift));
    MUST(clEnqueueNDRangeKernel(rig.queue, kernel, 1, NULL, (size_t[]){ITEMS}, (size_t[]){1}, 0,
                                NULL, NULL));
    MUST(clReleaseKernel(kernel));
}

static void work(cl_mem in, cl_mem out, enum operation op)
{
    launch_on("work", in, out, NULL, op, 0);
}

static void read_back(cl_mem buffer, size_t size)
{
    void *bytes = malloc(size);
    MUST(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, NULL));
    free(bytes);
}

/* Each launch has a buffer of its own, and only the guilty one does something else. */
static void loop(enum operation op, int shift)
{
    static _Alignas(128) float room[3 * ITEMS]; /* so that the program survives its overrun */
    set_up();
    for (int i = 1; i <= LAUNCHES; i++) {
        cl_mem out = new_buffer(BYTES, shift ? room + ITEMS : NULL);
        launch_on("work", numbers, out, NULL, i == GUILTY ? op : ASSIGN, i == GUILTY ? shift : 0);
        read_back(out, BYTES);
        MUST(clReleaseMemObject(out));
    }
}

static void shifted(void)
{
    loop(ASSIGN, (int)mode_number);
}

static void operation(void)
{
    loop((enum operation)mode_number, 0);
}

static void sub_buffer(void)
{
    set_up();
    cl_int status;
    cl_mem whole = new_buffer(3 * 4096, NULL);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){4096, BYTES}, &status);
    MUST(status);
    work(numbers, whole, ASSIGN);
    work(numbers, part, ASSIGN);
    launch_on("work", numbers, part, NULL, ASSIGN, 2);
    read_back(part, BYTES);
}

static void shared(void)
{
    set_up();
    float *address = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, BYTES + 16 * sizeof(float), 0);
    launch_on("work", numbers, NULL, address + 16, ASSIGN, -16);
    launch_on("work", numbers, NULL, address + 16, ASSIGN, 1);
    MUST(clFinish(rig.queue));
    clSVMFree(rig.context, address);
}

/* The NaN is gone again before the program reads anything. */
static void passing_nan(void)
{
    set_up();
    cl_mem out = new_buffer(mode_number ? (size_t)mode_number << 20 : BYTES, NULL);
    for (int i = 1; i <= LAUNCHES; i++)
        work(numbers, out, i == GUILTY ? ROOT : i == GUILTY + 1 ? CLAMP : ASSIGN);
    read_back(out, BYTES);
}

/* Launches 1 and 3 of `work` both add to unwritten memory, but only the second sum is used. With a
 * number, neither is. The order of the list makes any two runs differ. */
static void unwritten(void)
{
    set_up();
    cl_mem scratch = new_buffer(BYTES, NULL), sum = new_buffer(BYTES, NULL);
    cl_mem copy = new_buffer(BYTES, NULL), result = new_buffer(BYTES, NULL);
    for (int i = 0; i < 4; i++) {
        launch_on("list", numbers, result, NULL, 0, 0);
        read_back(result, BYTES);
    }
    work(scratch, result, ASSIGN);
    work(numbers, result, ASSIGN);
    work(numbers, sum, ADD);
    MUST(clEnqueueCopyBuffer(rig.queue, sum, copy, 0, 0, BYTES, 0, NULL, NULL));
    work(mode_number ? numbers : copy, result, ASSIGN);
    read_back(result, BYTES);
}

static void unread_race(void)
{
    set_up();
    cl_mem out = new_buffer(BYTES, NULL);
    work(numbers, out, TICKS);
    work(numbers, out, ASSIGN);
    read_back(out, BYTES);
}

/* Two work-groups write each place, and on one thread the second always wins. */
static void last_writer(void)
{
    set_up();
    cl_mem out = new_buffer(BYTES, NULL);
    for (int i = 0; i < 4 * mode_number; i++) { /* so that reads differ before the race */
        launch_on("list", numbers, out, NULL, 0, 0);
        read_back(out, BYTES);
    }
    launch_on("last", numbers, out, NULL, 0, 0);
    read_back(out, BYTES);
}

static void overread(void)
{
    static _Alignas(128) float room[3 * ITEMS];
    set_up();
    cl_mem in = new_buffer(BYTES, room + ITEMS), out = new_buffer(BYTES, NULL);
    launch_on("peek", in, out, NULL, mode_number != 1, (int)mode_number);
    read_back(out, BYTES);
}

/* Each work-item reads what another writes. */
static void in_place(void)
{
    set_up();
    cl_mem both = new_buffer(2 * BYTES, NULL);
    work(numbers, both, ASSIGN);
    launch_on("work", numbers, both, NULL, ASSIGN, ITEMS);
    launch_on("peek", both, both, NULL, 1, 1);
    read_back(both, BYTES);
}

static void fast_math(void)
{
    set_up();
    MUST(clBuildProgram(rig.program, 0, NULL, "-cl-fast-relaxed-math", NULL, NULL));
    cl_mem out = new_buffer(BYTES, NULL);
    launch_on("loose", numbers, out, NULL, (int)mode_number, 0);
    read_back(out, BYTES);
}

/* `spoil` stores a NaN through its const argument, and `pass_on` only copies it. The compiler warns
 * of the first way, and not of the second. With a third, the work-items race for one element. */
static void lost_const(void)
{
    static const char text[] =
        "kernel void spoil(global const float *in, global float *out, int way, int is_guilty) {\n"
        "    global float *plain = in;\n"
        "    union { global const float *in; global float *out; } both = {in};\n"
        "    int i = get_global_id(0);\n"
        "    if (way == 2) *plain = i;\n"
        "    else if (is_guilty && i == 5) (way ? both.out : plain)[i] = sqrt(-in[i]);\n"
        "    out[i] = 1;\n"
        "}\n"
        "kernel void pass_on(global const float *in, global float *out, int op, int shift) {\n"
        "    out[get_global_id(0)] = 2 * in[get_global_id(0)];\n"
        "}\n";
    set_up();
    rig.program = rig_build(text);
    cl_mem out = new_buffer(BYTES, NULL);
    for (int i = 1; i <= 3; i++) {
        launch_on("spoil", numbers, out, NULL, (int)mode_number, i == 2);
        launch_on("pass_on", numbers, out, NULL, 0, 0);
    }
    read_back(out, BYTES);
}

static void killed(void)
{
    loop(ASSIGN, 0);
    raise(SIGKILL);
}

static void idle(void)
{
    rig_pick_device();
}

static void painted(void)
{
    static _Alignas(128) float room[3 * 4 * ITEMS];
    set_up();
    cl_int status;
    cl_mem out =
        clCreateImage2D(rig.context, CL_MEM_USE_HOST_PTR, &(cl_image_format){CL_RGBA, CL_FLOAT}, 16,
                        16, 0, room + 4 * ITEMS, &status);
    MUST(status);
    for (int i = 1; i <= 3; i++)
        launch_on("paint", numbers, out, NULL, 0, i == 2 ? (int)mode_number : 0);
    MUST(clFinish(rig.queue));
}

/* PoCL does none of this with a sub-buffer, which is how a buffer lies between its guard bands. */
static void pictures(void)
{
    set_up();
    cl_int status;
    const size_t origin[3] = {0}, inside[3] = {8, 1, 0}, region[3] = {16, 2, 1};
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    cl_mem out = new_buffer(BYTES, NULL), pixels = new_buffer(BYTES, NULL);
    cl_mem flat = clCreateImage2D(rig.context, 0, &format, 16, 2, 0, NULL, &status);
    MUST(status);
    clCreateImage(rig.context, 0, &format,
                  &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
                                   .image_width = ITEMS,
                                   .buffer = pixels},
                  NULL, &status);
    MUST(status);
    work(numbers, out, ASSIGN);
    MUST(clEnqueueCopyBufferToImage(rig.queue, numbers, flat, 64, origin, region, 0, NULL, NULL));
    MUST(clEnqueueCopyImageToBuffer(rig.queue, flat, out, origin, region, 512, 0, NULL, NULL));
    MUST(clEnqueueCopyBufferRect(rig.queue, numbers, out, inside, inside, region, 32, 0, 64, 0, 0,
                                 NULL, NULL));
    work(out, pixels, COPY);
    read_back(pixels, BYTES);
}

static void overflow(void)
{
    set_up();
    cl_mem out = new_buffer(BYTES, NULL);
    launch_on("probe", numbers, out, NULL, 0, 0);
    work(out, out, ASSIGN);
    read_back(out, BYTES);
}

static void healthy(void)
{
    set_up();
    cl_mem padded = new_buffer(2 * BYTES, NULL), unused = new_buffer(BYTES, NULL);
    cl_mem out = new_buffer(BYTES, NULL);
    cl_mem range = new_buffer(BYTES, NULL);
    launch_on("probe", numbers, range, NULL, 0, 0);
    read_back(range, BYTES);
    work(numbers, padded, ASSIGN);
    read_back(padded, 2 * BYTES);
    work(unused, out, COPY);
    read_back(out, BYTES);
    work(numbers, out, BITS);
    read_back(out, BYTES);
    launch_on("far", numbers, out, NULL, 0, 0);
    work(out, padded, ASSIGN);
    read_back(padded, BYTES);
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {
        MODE(shifted),     MODE(operation),   MODE(sub_buffer), MODE(shared),   MODE(passing_nan),
        MODE(unwritten),   MODE(unread_race), MODE(pictures),   MODE(overflow), MODE(healthy),
        MODE(last_writer), MODE(painted),     MODE(overread),   MODE(killed),   MODE(idle),
        MODE(fast_math),   MODE(in_place),    MODE(lost_const)};
    return modes_run(modes, COUNT(modes), argc, argv);
}

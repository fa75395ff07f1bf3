/* The ways in which data passes between a program and a device. Each array counts up from some
 * first number, and the kernel adds 1 to each element. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { N = 256, BYTES = N * sizeof(int), WIDTH = 16, PITCH = 20, MANY = 1 << 18 };

static int a[N], b[N];

static void set_up(void)
{
    rig_setup_with("kernel void bump(global int *p) { p[get_global_id(0)]++; }\n"
                   "kernel void follow(global ulong *p) { (*(global int *)*p)++; }\n",
                   "bump");
}

static int *count_from(int *at, int first, int count)
{
    for (int i = 0; i < count; i++)
        at[i] = first + i;
    return at;
}

static cl_mem new_buffer(cl_mem_flags flags, size_t size, void *host)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(rig.context, flags, size, host, &status);
    MUST(status);
    return buffer;
}

static cl_mem buffer_from(int first)
{
    return new_buffer(CL_MEM_COPY_HOST_PTR, BYTES, count_from(a, first, N));
}

static void launch(cl_kernel kernel, size_t count)
{
    MUST(clEnqueueNDRangeKernel(rig.queue, kernel, 1, NULL, &count, &(size_t){1}, 0, NULL, NULL));
}

static void bump(cl_mem buffer, size_t count)
{
    MUST(clSetKernelArg(rig.kernel, 0, sizeof(cl_mem), &buffer));
    launch(rig.kernel, count);
}

static void read_into(cl_mem buffer, cl_bool blocks, int *to)
{
    MUST(clEnqueueReadBuffer(rig.queue, buffer, blocks, 0, BYTES, to, 0, NULL, NULL));
}

static void write_from(cl_mem buffer, const int *from, cl_event after)
{
    MUST(clEnqueueWriteBuffer(rig.queue, buffer, CL_FALSE, 0, BYTES, from, after != NULL,
                              after ? &after : NULL, NULL));
}

static void show(cl_mem buffer)
{
    read_into(buffer, CL_TRUE, b);
    say("%d to %d", b[0], b[N - 1]);
}

static void plain(void)
{
    set_up();
    cl_mem buffer = buffer_from(1000);
    bump(buffer, N);
    show(buffer);
    write_from(buffer, count_from(a, 2000, N), NULL);
    bump(buffer, N);
    MUST(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 8, 8, b, 0, NULL, NULL));
    MUST(clEnqueueFillBuffer(rig.queue, buffer, &(int){7}, 4, 0, 4, 0, NULL, NULL));
    MUST(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, 0, 4, b, 0, NULL, NULL));
}

/* Each row has a page of its own, and the pages between cannot be read. */
static void rectangles(void)
{
    enum { PAGE = 64 << 10, ROW = WIDTH * sizeof(int), ROWS = N / WIDTH, GAP = 2 * PAGE };
    set_up();
    char *host = mmap(NULL, (size_t)ROWS * GAP, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t y = 0; y < ROWS; y++) {
        MUST(mprotect(host + y * GAP, PAGE, PROT_READ | PROT_WRITE));
        count_from((int *)(host + y * GAP + 8), 1000 + (int)y * WIDTH, WIDTH);
    }
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    const size_t zero[3] = {0}, origin[3] = {8}, region[3] = {ROW, ROWS, 1};
    MUST(clEnqueueWriteBufferRect(rig.queue, buffer, CL_FALSE, zero, origin, region, 0, 0, GAP, 0,
                                  host, 0, NULL, NULL));
    bump(buffer, N);
    /* Its rows lie between those of the next. */
    MUST(clEnqueueReadBufferRect(rig.queue, buffer, CL_FALSE, zero, origin, region, 0, 0, GAP, 0,
                                 host, 0, NULL, NULL));
    bump(buffer, N);
    MUST(clEnqueueReadBufferRect(rig.queue, buffer, CL_TRUE, zero, (size_t[3]){512}, region, 0, 0,
                                 GAP, 0, host, 0, NULL, NULL));
}

static void images(void)
{
    static int padded[N / WIDTH][PITCH];
    set_up();
    for (int y = 0; y < N / WIDTH; y++)
        count_from(padded[y], 2000 + y * WIDTH, WIDTH);
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, WIDTH, .image_height = N / WIDTH};
    const size_t zero[3] = {0}, region[3] = {WIDTH, N / WIDTH, 1};
    cl_int status;
    cl_mem image = clCreateImage(rig.context, CL_MEM_COPY_HOST_PTR, &format, &desc,
                                 count_from(a, 1000, N), &status);
    MUST(status);
    size_t pitch;
    char *mapped =
        clEnqueueMapImage(rig.queue, image, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, zero,
                          (size_t[]){WIDTH / 2, 1, 1}, &pitch, NULL, 0, NULL, NULL, &status);
    MUST(status);
    MUST(clEnqueueUnmapMemObject(rig.queue, image, mapped, 0, NULL, NULL));
    MUST(clEnqueueWriteImage(rig.queue, image, CL_TRUE, zero, region, sizeof *padded, 0, padded, 0,
                             NULL, NULL));
    MUST(clEnqueueReadImage(rig.queue, image, CL_TRUE, zero, region, sizeof *padded, 0, padded, 0,
                            NULL, NULL));
}

static int *map(cl_mem buffer, cl_bool blocks, cl_map_flags flags)
{
    cl_int status;
    int *at =
        clEnqueueMapBuffer(rig.queue, buffer, blocks, flags, 0, BYTES, 0, NULL, NULL, &status);
    MUST(status);
    return at;
}

static void unmap(cl_mem buffer, int *at)
{
    MUST(clEnqueueUnmapMemObject(rig.queue, buffer, at, 0, NULL, NULL));
}

static void maps(void)
{
    set_up();
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    unmap(buffer, count_from(map(buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION), 1000, N));
    bump(buffer, N);
    int *at = map(buffer, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE);
    MUST(clFinish(rig.queue));
    unmap(buffer, count_from(at, 2000, N));
    unmap(buffer, map(buffer, CL_TRUE, CL_MAP_READ));
}

static void flagless(void)
{
    set_up();
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    unmap(buffer, count_from(map(buffer, CL_TRUE, 0), 1000, N));
    bump(buffer, N);
    unmap(buffer, map(buffer, CL_TRUE, 0));
}

/* OpenCL leaves this undefined, and drivers that share the host's memory let it work. */
static void left_mapped(void)
{
    set_up();
    cl_mem buffer = new_buffer(CL_MEM_ALLOC_HOST_PTR, BYTES, NULL);
    count_from(map(buffer, CL_TRUE, CL_MAP_WRITE), 1000, N);
    bump(buffer, N);
    show(buffer);
}

/* No read shows a result. */
static void fruitless(void)
{
    set_up();
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    show(buffer);
    MUST(clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 8, 8, a, 0, NULL, NULL));
    for (size_t at = 0; at <= 16; at += 16)
        MUST(clEnqueueReadBuffer(rig.queue, buffer, CL_TRUE, at, 8, b, 0, NULL, NULL));
    bump(buffer, N);
    read_into(buffer, CL_FALSE, b);
}

static void gated(void)
{
    set_up();
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    cl_event gate = rig_new_user_event();
    write_from(buffer, count_from(a, 1000, N), gate);
    bump(buffer, N);
    count_from(a, 2000, N);
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    show(buffer);
}

static void CL_CALLBACK reuse(cl_event event, cl_int status, void *is_done)
{
    (void)event, (void)status;
    count_from(b, 9000, N);
    *(atomic_int *)is_done = 1;
}

/* The memory is reused as soon as the program has learnt, in one way or another, that it may be. */
static void unblocked(void)
{
    set_up();
    cl_mem buffer = buffer_from(1000);
    for (int way = 0; way < 3; way++) {
        atomic_int is_done = 0;
        cl_event event;
        bump(buffer, N);
        MUST(clEnqueueReadBuffer(rig.queue, buffer, CL_FALSE, 0, BYTES, b, 0, NULL, &event));
        MUST(clFlush(rig.queue));
        if (way == 0)
            MUST(clWaitForEvents(1, &event));
        else if (way == 1)
            rig_poll(event, 20000);
        if (way == 2)
            MUST(clSetEventCallback(event, CL_COMPLETE, reuse, &is_done));
        else
            reuse(event, 0, &is_done);
        MUST(!rig_await(&is_done, 1, 20000));
    }
}

static void relayed(void)
{
    set_up();
    cl_mem first = buffer_from(1000), second = new_buffer(0, BYTES, NULL);
    bump(first, N);
    read_into(first, CL_FALSE, b);
    write_from(second, b, NULL);
    bump(second, N);
    show(second);
}

static void in_place(void)
{
    static _Alignas(4096) int host[N];
    set_up();
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, BYTES, count_from(host, 1000, N));
    for (int i = 0; i < 2; i++) {
        bump(buffer, N);
        bump(buffer, N);
        MUST(clFinish(rig.queue));
        say("%d", host[0]);
        count_from(host, 2000, N);
    }
}

static void *allocate(cl_svm_mem_flags flags)
{
    void *shared = clSVMAlloc(rig.context, CL_MEM_READ_WRITE | flags, BYTES, 0);
    MUST(!shared);
    return shared;
}

static void coarse(void)
{
    set_up();
    int *shared = allocate(0);
    MUST(clEnqueueSVMMap(rig.queue, CL_TRUE, CL_MAP_WRITE, shared, BYTES, 0, NULL, NULL));
    MUST(clEnqueueSVMUnmap(rig.queue, count_from(shared, 1000, N), 0, NULL, NULL));
    MUST(clSetKernelArgSVMPointer(rig.kernel, 0, shared));
    launch(rig.kernel, N);
    MUST(clEnqueueSVMMemcpy(rig.queue, CL_TRUE, b, shared, BYTES, 0, NULL, NULL));
    MUST(clEnqueueSVMMemcpy(rig.queue, CL_TRUE, shared, count_from(a, 2000, N), BYTES, 0, NULL,
                            NULL));
    MUST(clEnqueueSVMMap(rig.queue, CL_TRUE, CL_MAP_READ, shared, BYTES, 0, NULL, NULL));
}

static void fine(void)
{
    set_up();
    int *shared = allocate(CL_MEM_SVM_FINE_GRAIN_BUFFER);
    MUST(clSetKernelArgSVMPointer(rig.kernel, 0, count_from(shared, 1000, N)));
    for (int i = 0; i < 3; i++) {
        launch(rig.kernel, N);
        MUST(clFinish(rig.queue));
        if (i == 1)
            count_from(shared, 2000, N);
    }
    clSVMFree(rig.context, shared);
}

static void over_svm(void)
{
    set_up();
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, BYTES, allocate(0));
    write_from(buffer, count_from(a, 1000, N), NULL);
    bump(buffer, N);
    show(buffer);
}

/* No argument names the memory that the kernel changes. */
static void linked(void)
{
    set_up();
    int *target = count_from(allocate(CL_MEM_SVM_FINE_GRAIN_BUFFER), 1000, N);
    cl_ulong *holder = memset(allocate(CL_MEM_SVM_FINE_GRAIN_BUFFER), 0, BYTES);
    cl_kernel kernel = clCreateKernel(rig.program, "follow", NULL);
    *holder = (uintptr_t)target;
    --*target;
    MUST(clSetKernelArgSVMPointer(kernel, 0, holder));
    MUST(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof target, &target));
    launch(kernel, 1);
    MUST(clFinish(rig.queue));
}

/* ---- Memory that commands in flight are still to fill ---- */

static _Alignas(4096) int own[N];

static cl_mem buffer_in_place(int first)
{
    return new_buffer(CL_MEM_USE_HOST_PTR, BYTES, count_from(own, first, N));
}

/* Nothing that follows runs until open_up(). */
static cl_event hold_up(void)
{
    cl_event gate = rig_new_user_event();
    MUST(clEnqueueMarkerWithWaitList(rig.queue, 1, &gate, NULL));
    return gate;
}

static void open_up(cl_event gate)
{
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clFinish(rig.queue));
}

static void from_kernel(void)
{
    set_up();
    cl_mem first = buffer_in_place(1000), second = new_buffer(0, BYTES, NULL);
    cl_event gate = hold_up();
    bump(first, N);
    write_from(second, own, NULL);
    open_up(gate);
    show(second);
}

static void from_map(void)
{
    set_up();
    cl_mem first = buffer_from(1000), second = new_buffer(0, BYTES, NULL);
    cl_event gate = hold_up();
    bump(first, N);
    write_from(second, map(first, CL_FALSE, CL_MAP_READ), NULL);
    open_up(gate);
    show(second);
}

static void into_map(void)
{
    set_up();
    cl_mem first = buffer_from(1000), second = buffer_from(2000);
    int *at = map(second, CL_TRUE, CL_MAP_WRITE);
    cl_event gate = hold_up();
    read_into(first, CL_FALSE, at);
    unmap(second, at);
    open_up(gate);
    show(second);
}

static void meddling(void)
{
    set_up();
    cl_mem buffer = buffer_in_place(1000);
    cl_event gate = hold_up();
    bump(buffer, N);
    count_from(own, 2000, N);
    open_up(gate);
    show(buffer);
}

/* Transfers between a buffer and its own memory, which drivers with a copy need. */
static void to_itself(void)
{
    set_up();
    cl_mem buffer = buffer_in_place(1000);
    for (size_t at = 0; at < BYTES; at += BYTES / 2)
        MUST(clEnqueueWriteBuffer(rig.queue, buffer, CL_FALSE, at, BYTES / 2, (char *)own + at, 0,
                                  NULL, NULL));
    bump(buffer, N);
    read_into(buffer, CL_FALSE, own);
    bump(buffer, N);
    show(buffer);
}

static void from_mapped_svm(void)
{
    set_up();
    int *shared = allocate(0);
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    MUST(clEnqueueSVMMap(rig.queue, CL_TRUE, CL_MAP_WRITE, shared, BYTES, 0, NULL, NULL));
    write_from(buffer, count_from(shared, 1000, N), NULL);
    show(buffer);
    show(new_buffer(CL_MEM_COPY_HOST_PTR, BYTES, count_from(shared, 2000, N)));
}

/* The program learns of each read's end only through a queue that is out of order. */
static void tied(void)
{
    set_up();
    cl_mem buffer = buffer_from(1000);
    cl_command_queue other = rig_new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (cl_bool blocks = 0; blocks < 2; blocks++) {
        cl_event event;
        MUST(clEnqueueReadBuffer(rig.queue, buffer, CL_FALSE, 0, BYTES, b, 0, NULL, &event));
        MUST(clFlush(rig.queue));
        MUST(clEnqueueReadBuffer(other, buffer, blocks, 0, BYTES, a, 1, &event, NULL));
        if (!blocks)
            MUST(clFinish(other));
        count_from(b, 9000, N);
        MUST(clFinish(rig.queue));
    }
}

/* The same, by way of a barrier. */
static void barred(void)
{
    set_up();
    cl_command_queue other = rig_new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = buffer_from(1000);
    cl_event read;
    MUST(clEnqueueReadBuffer(rig.queue, buffer, CL_FALSE, 0, BYTES, b, 0, NULL, &read));
    MUST(clFlush(rig.queue));
    MUST(clEnqueueBarrierWithWaitList(other, 1, &read, NULL));
    MUST(clEnqueueReadBuffer(other, buffer, CL_TRUE, 0, 8, a, 0, NULL, NULL));
    count_from(b, 9000, N);
    MUST(clFinish(rig.queue));
}

/* Plain memory takes the place of an allocation, unless a checker keeps that from being reused. */
static void freed_later(void)
{
    enum { SIZE = 64 << 20 };
    set_up();
    void *shared = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, SIZE, 0);
    cl_mem buffer = new_buffer(0, BYTES, NULL);
    MUST(clEnqueueSVMFree(rig.queue, 1, &shared, NULL, NULL, 0, NULL, NULL));
    MUST(clFinish(rig.queue));
    int *host = mmap((void *)(((uintptr_t)shared + SIZE / 2) & ~(uintptr_t)0xffff), BYTES,
                     PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    write_from(buffer, count_from(host, 1000, N), NULL);
    show(buffer);
}

/* A driver that works in place does not touch the memory to map or unmap it. */
static void out_of_reach(void)
{
    set_up();
    int *host = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, BYTES, count_from(host, 1000, N));
    MUST(mprotect(host, BYTES, PROT_NONE));
    unmap(buffer, map(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE));
    MUST(clFinish(rig.queue));
}

/* A megabyte goes up and down, `mode_number` times. */
static void *stream(void *step)
{
    int *host = malloc(MANY * sizeof(int));
    cl_command_queue queue = rig_new_queue(0);
    cl_mem buffer = new_buffer(0, MANY * sizeof(int), NULL);
    for (int i = 0; i < mode_number; i++) {
        count_from(host, i * *(int *)step, MANY);
        MUST(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, MANY * sizeof(int), host, 0, NULL,
                                  NULL));
        MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, MANY * sizeof(int), host, 0, NULL,
                                 NULL));
    }
    free(host);
    return NULL;
}

static void repeating(void)
{
    set_up();
    stream(&(int){0});
}

static void changing(void)
{
    set_up();
    stream(&(int){1});
}

static void threads(void)
{
    int steps[] = {1, 100, 10000};
    pthread_t all[COUNT(steps)];
    set_up();
    for (size_t i = 0; i < COUNT(all); i++)
        MUST(pthread_create(&all[i], NULL, stream, &steps[i]));
    for (size_t i = 0; i < COUNT(all); i++)
        MUST(pthread_join(all[i], NULL));
}

/* Builds main.cl with the options in $OPTIONS. */
static void from_file(void)
{
    static char source[4096];
    FILE *file = fopen("main.cl", "r");
    MUST(!file || !fread(source, 1, sizeof source - 1, file) || fclose(file));
    set_up();
    cl_program program = rig_new_program(source);
    MUST(clBuildProgram(program, 0, NULL, getenv("OPTIONS"), NULL, NULL));
    cl_mem buffer = buffer_from(1000);
    bump(buffer, N);
    launch(rig_new_kernel(program, "other", buffer), N);
    show(buffer);
}

static void looping(void)
{
    set_up();
    cl_mem buffers[] = {buffer_from(1000), buffer_from(2000)};
    for (int i = 0; i < mode_number; i++)
        bump(buffers[i % 3 == 0], N);
    show(buffers[0]);
    show(buffers[1]);
}

static void killed(void)
{
    plain();
    raise(SIGKILL);
}

/* The write never runs, so the driver never finds out that its memory is not there. */
static void unmapped(void)
{
    set_up();
    cl_event gate = rig_new_user_event();
    write_from(new_buffer(0, BYTES, NULL),
               mmap(NULL, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), gate);
    say("alive");
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {
        MODE(plain),     MODE(rectangles),  MODE(images),       MODE(maps),
        MODE(gated),     MODE(unblocked),   MODE(relayed),      MODE(in_place),
        MODE(coarse),    MODE(fine),        MODE(linked),       MODE(repeating),
        MODE(changing),  MODE(threads),     MODE(killed),       MODE(unmapped),
        MODE(from_file), MODE(looping),     MODE(from_kernel),  MODE(from_map),
        MODE(into_map),  MODE(meddling),    MODE(to_itself),    MODE(from_mapped_svm),
        MODE(tied),      MODE(freed_later), MODE(out_of_reach), MODE(over_svm),
        MODE(barred),    MODE(flagless),    MODE(left_mapped),  MODE(fruitless),
    };
    return modes_run(modes, COUNT(modes), argc, argv);
}

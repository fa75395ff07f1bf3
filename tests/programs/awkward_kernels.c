/* awkward_kernels MODE: kernels and launches that a copy could get wrong. Each mode prints what the
 * program can see, which must not depend on whether it is traced. Some need an NVIDIA GPU. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>

enum { WORDS = 1 << 20, ROUNDS = 40 };

#define CLOCK                                                                                      \
    "ulong now(void) { ulong t; asm volatile(\"mov.u64 %0, %%globaltimer;\" : \"=l\"(t)); return " \
    "t; }\n"                                                                                       \
    "void spin(ulong ns) { for (ulong end = now() + ns; now() < end;); }\n"

static cl_mem words;

static void CL_CALLBACK on_message(const char *text __attribute__((unused)),
                                   const void *details __attribute__((unused)),
                                   size_t size __attribute__((unused)),
                                   void *data __attribute__((unused)))
{
    say("the driver sent a message");
}

static cl_kernel start(const char *source, const char *options)
{
    static const cl_int zero;
    if (!rig.queue) {
        rig_pick_device();
        rig.context = clCreateContext(NULL, 1, &rig.device, on_message, NULL, NULL);
        rig.queue = rig_new_queue(0);
        words = clCreateBuffer(rig.context, 0, WORDS * sizeof zero, NULL, NULL);
        MUST(clEnqueueFillBuffer(rig.queue, words, &zero, sizeof zero, 0, WORDS * sizeof zero, 0,
                                 NULL, NULL));
    }
    rig.program = rig_new_program(source);
    MUST(clBuildProgram(rig.program, 0, NULL, options, NULL, NULL));
    return rig_new_kernel(rig.program, "k", words);
}

static cl_int launch(cl_kernel kernel, size_t width, size_t height, size_t group)
{
    return clEnqueueNDRangeKernel(rig.queue, kernel, 2, NULL, (size_t[]){width, height},
                                  group ? (size_t[]){group, 1} : NULL, 0, NULL, NULL);
}

static void repeat(cl_kernel kernel, size_t width, size_t height, size_t group)
{
    for (int i = 0; i < ROUNDS; i++)
        MUST(launch(kernel, width, height, group) || clFinish(rig.queue));
}

static void say_digest(void)
{
    static cl_uint copy[WORDS];
    cl_uint digest = 0;
    MUST(clEnqueueReadBuffer(rig.queue, words, CL_TRUE, 0, sizeof copy, copy, 0, NULL, NULL));
    for (size_t i = 0; i < WORDS; i++)
        digest = digest * 31 + copy[i];
    say("digest %08x", digest);
}

/* The specification forbids these, but programs rely on NVIDIA's not counting threads that have
 * gone. */
static void early_return(void)
{
    repeat(start("kernel void k(global int *p) { local int t[128]; int i = get_local_id(0); if (i "
                 ">= 77) return;\n"
                 "for (int r = 0; r < 3; r++) { t[i] = p[get_global_id(0)] + i; "
                 "barrier(CLK_LOCAL_MEM_FENCE);\n"
                 "p[get_global_id(0)] = t[76 - i]; barrier(CLK_LOCAL_MEM_FENCE); } }",
                 ""),
           4096, 1, 128);
    repeat(start("kernel void k(global int *p) { int i = get_global_id(0), v = p[i], w; if (i % 32 "
                 ">= 20) return;\n"
                 "if (v & 1) p[i + 8192]++;\n"
                 "asm volatile(\"shfl.sync.idx.b32 %0, %1, 3, 31, -1;\" : \"=r\"(w) : \"r\"(v)); "
                 "p[i] = w + i; }",
                 ""),
           4096, 1, 128);
    say_digest();
}

static void chosen_groups(void)
{
    static const size_t sizes[][2] = {{1000, 1},   {4096, 1}, {33792, 1}, {1 << 20, 1},
                                      {1920, 512}, {7, 9},    {96, 96}};
    for (int live = 4; live <= 256; live += live < 72 ? 4 : 46) {
        char options[32];
        snprintf(options, sizeof options, "-DLIVE=%d", live);
        cl_kernel kernel =
            start("kernel void k(volatile global uint *p) { uint v[LIVE], s = 0;\n"
                  "_Pragma(\"unroll\") for (int i = 0; i < LIVE; i++) v[i] = p[64 + i];\n"
                  "_Pragma(\"unroll\") for (int i = LIVE; i--;) s = s * s + v[i] + p[1];\n"
                  "if (!s && !get_global_id(0) && !get_global_id(1)) p[0] = p[0] * 33 + "
                  "get_local_size(0) * 1024 + get_local_size(1); }",
                  options);
        for (size_t i = 0; i < 2 * COUNT(sizes); i++)
            MUST(launch(kernel, sizes[i % COUNT(sizes)][0], sizes[i % COUNT(sizes)][1], 0) ||
                 clFinish(rig.queue));
        for (size_t group = 256; group <= 2048; group += 128)
            printf("%d ", launch(kernel, group, 1, group));
        fflush(stdout);
        say_digest();
    }
}

static void program_scope(void)
{
    repeat(start("global int n = 3; kernel void k(global int *p) { p[n++] = 1; }", "-cl-std=CL2.0"),
           1, 1, 1);
    repeat(start("kernel void k(global int *p) { if (++*p % 10 == 0) printf(\"%d\\n\", *p); }", ""),
           1, 1, 1);
    fflush(stdout);
    say_digest();
}

static void argument_kinds(void)
{
    cl_kernel kernel = start(
        "typedef struct { int a[12]; } big; constant int table[] = {3, 5, 7};\n"
        "kernel void k(global int *p, constant int *c, local int *l, big b, char small, global int "
        "*maybe) {\n"
        "int i = get_local_id(0); l[i] = c[i] + b.a[11]; barrier(CLK_LOCAL_MEM_FENCE);\n"
        "p[get_global_id(0)] += l[7 - i] * table[i % 3] + small + !maybe + get_global_offset(0); }",
        "-cl-kernel-arg-info");
    for (cl_int round = 0; round < ROUNDS; round++) {
        cl_int big[12] = {[11] = round / 2}, values[8] = {round, 1, 2, 3};
        cl_mem fresh =
            clCreateBuffer(rig.context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
        MUST(clSetKernelArg(kernel, 1, sizeof fresh, &fresh) ||
             clSetKernelArg(kernel, 2, 32 + 32 * (round % 3), NULL));
        MUST(clSetKernelArg(kernel, 3, sizeof big, big) ||
             clSetKernelArg(kernel, 4, 1, &(char){(char)round}));
        MUST(clSetKernelArg(kernel, 5, sizeof words, round % 4 ? &words : NULL));
        MUST(clEnqueueNDRangeKernel(rig.queue, kernel, 1, (size_t[]){round}, (size_t[]){64},
                                    (size_t[]){8}, 0, NULL, NULL));
        MUST(clReleaseMemObject(fresh) || clFinish(rig.queue));
    }
    SHOW(clSetKernelArg(kernel, 6, 16, (char[16]){0}));
    SHOW(launch(kernel, 65, 1, 8));
    SHOW(launch(rig_new_kernel(rig.program, "k", words), 64, 1, 8));
    say_digest();
}

static void tall(void)
{
    repeat(start("kernel void k(global int *p) { p[get_global_id(1)] += get_group_id(1); }", ""), 1,
           200000, 1);
    say_digest();
}

/* The first work-group ends last, 30 us after it began. */
static void straggler(void)
{
    repeat(start(CLOCK "kernel void k(global int *p) { if (get_global_id(0) == 33) spin(30000); }",
                 ""),
           1 << 20, 1, 256);
}

/* A task's event keeps its type, and its kernel sees one work-item. */
static void tasks(void)
{
    cl_kernel kernel =
        start("kernel void k(global int *p, int n) { p[n] += n * get_global_size(0); }", "");
    for (cl_int i = 0; i < ROUNDS; i++) {
        cl_event event;
        cl_command_type type;
        MUST(clSetKernelArg(kernel, 1, sizeof i, &i));
        MUST(clEnqueueTask(rig.queue, kernel, 0, NULL, &event) || clWaitForEvents(1, &event));
        MUST(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
        say("type %x", type);
        MUST(clReleaseEvent(event));
    }
    say_digest();
}

static void *launch_apart(void *shared_queue)
{
    cl_command_queue queue = shared_queue ? shared_queue : rig_new_queue(0);
    cl_kernel kernel = rig_new_kernel(rig.program, "k", words);
    for (int i = 0; i < 50; i++) {
        rig_launch_many(queue, kernel, 100);
        MUST(clFinish(queue));
    }
    return NULL;
}

static void threads(void)
{
    pthread_t ids[8];
    start(RIG_KERNEL("k"), "");
    for (size_t i = 0; i < COUNT(ids); i++)
        MUST(pthread_create(&ids[i], NULL, launch_apart, i % 2 ? rig.queue : NULL));
    for (size_t i = 0; i < COUNT(ids); i++)
        MUST(pthread_join(ids[i], NULL));
    say_digest();
}

static void never_waits(void)
{
    cl_kernel kernel = start(RIG_KERNEL("k"), "");
    rig_launch_many(rig.queue, kernel, 100000);
    say_digest();
    raise(SIGKILL);
}

/* While one queue runs a kernel of two seconds, short ones on another must not be held up. */
static void beside_long(void)
{
    cl_kernel brief = start(RIG_KERNEL("k"), "");
    cl_kernel lasting = start(CLOCK "kernel void k(global int *p) { spin(2000000000); }", "");
    cl_command_queue other = rig_new_queue(0);
    cl_event event;
    MUST(clFinish(rig.queue) || clSetKernelArg(lasting, 0, sizeof words, NULL));
    MUST(rig_launch(other, lasting, NULL, &event) || clFlush(other));
    repeat(brief, 1, 1, 1);
    say("the long one is still running: %s", yes_no(rig_event_status(event) > CL_COMPLETE));
    MUST(clFinish(other));
    repeat(brief, 1, 1, 1);
}

static void CL_CALLBACK on_destroyed(cl_context context __attribute__((unused)), void *flag)
{
    ++*(atomic_int *)flag;
}

static void released_in_flight(void)
{
    static atomic_int destroyed;
    cl_kernel kernel = start(RIG_KERNEL("k"), "");
    repeat(kernel, 1, 1, 1);
    MUST(clSetContextDestructorCallback(rig.context, on_destroyed, &destroyed));
    rig_launch_many(rig.queue, kernel, 100);
    MUST(clReleaseCommandQueue(rig.queue));
    MUST(clReleaseKernel(kernel) || clReleaseProgram(rig.program) || clReleaseMemObject(words) ||
         clReleaseContext(rig.context));
    say("context destroyed: %s", yes_no(rig_await(&destroyed, 1, 2000)));
}

static void fault(void)
{
    cl_kernel good = start(RIG_KERNEL("k"), "");
    cl_kernel bad = start("kernel void k(global int *p) { if (++p[1] > 45) p[1L << 40] = 1; }", "");
    repeat(good, 1, 1, 1);
    repeat(bad, 1, 1, 1);
    for (int i = 0; i < 10; i++)
        (void)(launch(good, 1, 1, 1) || launch(bad, 1, 1, 1));
    say("failed: %s", yes_no(clFinish(rig.queue)));
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {
        MODE(early_return), MODE(chosen_groups),      MODE(program_scope), MODE(argument_kinds),
        MODE(tall),         MODE(straggler),          MODE(threads),       MODE(never_waits),
        MODE(beside_long),  MODE(released_in_flight), MODE(fault),         MODE(tasks)};
    return modes_run(modes, COUNT(modes), argc, argv);
}

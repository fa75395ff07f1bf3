/* scripted SCRIPT: enqueues what the script says, and finishes.
 *
 *     a to d   launches that kernel; A to D with two work-items    n   makes the kernels anew
 *     w, r     writes or reads 64 KiB, blocking                    p   builds a program
 *     W, R     the same, without blocking                          P   the same, from a binary
 *     f        finishes both queues; F only this one               .   sleeps for a millisecond
 *     /        turns to the other queue                            3(ab)   is ababab
 *     !        the next launch waits for the other queue's last    t   writes 4 bytes, blocking
 *     o        takes a new queue that is out of order              x   builds in a new context
 *     q        builds a source that no other has
 */
#include "support/program/rig.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KERNELS = 4, BYTES = 64 << 10 };

static cl_command_queue queues[2];
static cl_event last[2];
static cl_kernel kernels[KERNELS];
static cl_mem buffer;
static int turn;
static bool waits, wants_events;

static void make_kernels(void)
{
    for (int i = 0; i < KERNELS; i++) {
        if (kernels[i])
            MUST(clReleaseKernel(kernels[i]));
        kernels[i] = rig_new_kernel(rig.program, (char[]){(char)('a' + i), '\0'}, rig.counter);
    }
}

static void launch(int kernel, size_t items)
{
    if (last[turn])
        MUST(clReleaseEvent(last[turn]));
    MUST(clEnqueueNDRangeKernel(queues[turn], kernels[kernel], 1, NULL, &items, NULL, waits,
                                waits ? &last[!turn] : NULL, wants_events ? &last[turn] : NULL));
    waits = false;
}

static void build_binary(void)
{
    static unsigned char bytes[1 << 20];
    unsigned char *binary = bytes;
    size_t size;
    MUST(clGetProgramInfo(rig.program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    MUST(size > sizeof bytes);
    MUST(clGetProgramInfo(rig.program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_program program = clCreateProgramWithBinary(rig.context, 1, &rig.device, &size,
                                                   (const unsigned char **)&binary, NULL, NULL);
    MUST(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    MUST(clReleaseProgram(program));
}

static void build_new_source(void)
{
    static int count;
    char source[128];
    snprintf(source, sizeof source, "%s /* %d */", RIG_KERNEL("built"), count++);
    MUST(clReleaseProgram(rig_build(source)));
}

static void step(char letter)
{
    static char bytes[BYTES];
    if (tolower(letter) >= 'a' && tolower(letter) < 'a' + KERNELS)
        launch(tolower(letter) - 'a', isupper(letter) ? 2 : 1);
    else if (tolower(letter) == 'w')
        MUST(clEnqueueWriteBuffer(queues[turn], buffer, letter == 'w', 0, BYTES, bytes, 0, NULL,
                                  NULL));
    else if (tolower(letter) == 'r')
        MUST(clEnqueueReadBuffer(queues[turn], buffer, letter == 'r', 0, BYTES, bytes, 0, NULL,
                                 NULL));
    else if (letter == 'f')
        MUST(clFinish(queues[0]) | clFinish(queues[1]));
    else if (letter == 'F')
        MUST(clFinish(queues[turn]));
    else if (letter == 't')
        MUST(clEnqueueWriteBuffer(queues[turn], buffer, CL_TRUE, 0, 4, bytes, 0, NULL, NULL));
    else if (letter == 'n')
        make_kernels();
    else if (letter == 'p')
        MUST(clReleaseProgram(rig_build(RIG_KERNEL("built"))));
    else if (letter == 'q')
        build_new_source();
    else if (letter == 'P')
        build_binary();
    else if (letter == 'x')
        rig.context = rig_new_context();
    else if (letter == 'o')
        queues[turn] = rig_new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    else if (letter == '.')
        rig_sleep_ms(1);
    turn ^= letter == '/';
    waits |= letter == '!';
}

/* Returns where it stopped. */
static const char *play(const char *script)
{
    for (; *script && *script != ')'; script++) {
        char *body;
        long count = isdigit(*script) ? strtol(script, &body, 10) : 0;
        if (!count)
            step(*script);
        while (count-- > 0)
            script = play(body + 1);
    }
    return script;
}

int main(int argc, char **argv)
{
    rig_setup_with(RIG_KERNEL("a") RIG_KERNEL("b") RIG_KERNEL("c") RIG_KERNEL("d"), "a");
    queues[0] = rig.queue;
    queues[1] = rig_new_queue(0);
    buffer = clCreateBuffer(rig.context, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
    make_kernels();
    const char *script = argc > 1 ? argv[1] : "";
    wants_events = strchr(script, '!');
    play(script);
    step('f');
}

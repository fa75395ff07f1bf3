#include "captured.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_BINARY_BYTES = 4 << 20 };

static unsigned char binary[MOST_BINARY_BYTES];

static void run_scale(cl_program program)
{
    cl_mem buffer = new_numbers(ITEMS, 0);
    rig.kernel = rig_new_kernel(program, "scale", buffer);
    launch(0, NULL, NULL);
    say_digest(buffer, ITEMS);
}

static void save_binary(cl_program program)
{
    size_t size = 0;
    unsigned char *bytes = binary;
    MUST(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    MUST(size > sizeof binary);
    MUST(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    FILE *file = fopen("cache.bin", "w");
    MUST(!file || fwrite(binary, 1, size, file) != size || fclose(file));
}

/* Keeps its binary in cache.bin, and gives options only to the source. */
void cached(void)
{
    open_device();
    FILE *file = fopen("cache.bin", "r");
    cl_program program;
    if (file) {
        size_t size = fread(binary, 1, sizeof binary, file);
        const unsigned char *bytes = binary;
        fclose(file);
        program = clCreateProgramWithBinary(rig.context, 1, &rig.device, &size, &bytes, NULL, NULL);
    } else {
        program = rig_new_program("kernel void scale(global int *p)\n{\n"
                                  "    p[get_global_id(0)] *= FACTOR;\n}\n");
    }
    MUST(clBuildProgram(program, 0, NULL, file || getenv("FORGET_FACTOR") ? NULL : "-DFACTOR=2",
                        NULL, NULL));
    if (!file)
        save_binary(program);
    run_scale(program);
}

void linked(void)
{
    open_device();
    cl_program header = rig_new_program("int times(int x);\n#define EXTRA 1\n");
    cl_program parts[] = {
        rig_new_program("int times(int x) { return x * FACTOR; }\n"),
        rig_new_program("#include \"times.h\"\nkernel void scale(global int *p)\n"
                        "{ p[get_global_id(0)] = times(p[get_global_id(0)]) + EXTRA; }\n"),
    };
    const char *name = "times.h";
    MUST(clCompileProgram(parts[0], 0, NULL, "-DFACTOR=3", 0, NULL, NULL, NULL, NULL));
    MUST(clCompileProgram(parts[1], 0, NULL, NULL, 1, &header, &name, NULL, NULL));
    cl_int status;
    cl_program program = clLinkProgram(rig.context, 0, NULL, NULL, 2, parts, NULL, NULL, &status);
    MUST(status);
    run_scale(program);
}

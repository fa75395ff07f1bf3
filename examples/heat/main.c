/* Heat spreading along a rod. It is the patient of docs/guides: each --flaw is a common mistake. */
#include "../example.h"

#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum { REQUEST_PAUSE_US = 100000 };
enum { BEFORE, CONDUCTIVITY, AFTER }; /* the kernel's arguments */
enum flaw { NO_FLAW, UPLOADS, EVENT, POINTER, INSULATOR, FLAWS };

static const char *const flaw_names[FLAWS] = {"none", "uploads", "event", "pointer", "insulator"};

struct settings {
    cl_device_type type;
    enum flaw flaw;
    size_t cells, steps;
    bool serves;
};

struct rod {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    cl_mem buffers[AFTER + 1];
    size_t cells;
    float *temperature, *conductivity;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct settings *settings = state->input;
    switch (key) {
    case 'f':
        for (settings->flaw = NO_FLAW; settings->flaw < FLAWS; settings->flaw++)
            if (strcmp(text, flaw_names[settings->flaw]) == 0)
                return 0;
        argp_error(state, "there is no flaw '%s'", text);
        return EINVAL;
    case 'n':
        settings->steps = parse_count(text, 1, state);
        return 0;
    case 'c':
        settings->cells = parse_count(text, 4, state);
        return 0;
    case 'g':
        settings->type = CL_DEVICE_TYPE_GPU;
        return 0;
    case 's':
        settings->serves = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static struct settings parse_settings(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"cells", 'c', "N", 0, "Cut the rod into N cells (default 4096)", 0},
        {"steps", 'n', "N", 0, "Take N steps (default 100)", 0},
        {"gpu", 'g', NULL, 0, "Accept only a GPU", 0},
        {"serve", 's', NULL, 0, "Do it again and again, as a service would", 0},
        {"flaw", 'f', "FLAW", 0, "Go wrong: uploads, event, pointer or insulator", 0},
        {0},
    };
    static const struct argp parser = {
        .options = options, .parser = parse_option, .doc = "Spreads heat along a rod with OpenCL."};
    struct settings settings = {.type = CL_DEVICE_TYPE_ALL, .cells = 4096, .steps = 100};
    argp_parse(&parser, argc, argv, 0, NULL, &settings);
    return settings;
}

static cl_device_id find_device(cl_device_type type)
{
    cl_platform_id platforms[32];
    cl_uint count = 0;
    cl_device_id device;
    clGetPlatformIDs(32, platforms, &count);
    for (cl_uint i = 0; i < count && i < 32; i++)
        if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS)
            return device;
    errx(EXIT_FAILURE, "no device was found");
}

static cl_mem make_buffer(const struct rod *rod)
{
    cl_int status;
    cl_mem buffer =
        clCreateBuffer(rod->context, CL_MEM_READ_WRITE, rod->cells * sizeof(float), NULL, &status);
    check(status, "clCreateBuffer");
    return buffer;
}

static void set_up(struct rod *rod, cl_device_id device)
{
    cl_int status;
    rod->context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    rod->queue = clCreateCommandQueue(rod->context, device, 0, &status);
    check(status, "clCreateCommandQueue");
    rod->program = build_program(rod->context, device, NULL);
    rod->kernel = clCreateKernel(rod->program, "diffuse", &status);
    check(status, "clCreateKernel");
    for (int i = BEFORE; i <= AFTER; i++)
        rod->buffers[i] = make_buffer(rod);
    rod->temperature = calloc(2 * rod->cells, sizeof(float));
    if (!rod->temperature)
        err(EXIT_FAILURE, "cannot hold %zu cells", rod->cells);
    rod->conductivity = rod->temperature + rod->cells;
    for (size_t i = 0; i < rod->cells; i++) {
        rod->temperature[i] = i % 2 ? 100 : 0;
        rod->conductivity[i] = 0.25f;
    }
}

static void upload(const struct rod *rod, int buffer, const float *values)
{
    check(clEnqueueWriteBuffer(rod->queue, rod->buffers[buffer], CL_TRUE, 0,
                               rod->cells * sizeof(float), values, 0, NULL, NULL),
          "clEnqueueWriteBuffer");
}

static void step(struct rod *rod, enum flaw flaw, cl_event gate)
{
    for (cl_uint i = BEFORE; i <= AFTER; i++) {
        cl_mem buffer = flaw == POINTER && i == CONDUCTIVITY ? NULL : rod->buffers[i];
        check(clSetKernelArg(rod->kernel, i, sizeof(cl_mem), &buffer), "clSetKernelArg");
    }
    check(clEnqueueNDRangeKernel(rod->queue, rod->kernel, 1, NULL, &rod->cells, NULL, gate != NULL,
                                 gate ? &gate : NULL, NULL),
          "clEnqueueNDRangeKernel");
    cl_mem newest = rod->buffers[AFTER];
    rod->buffers[AFTER] = rod->buffers[BEFORE];
    rod->buffers[BEFORE] = newest;
}

/* Returns the mean temperature, which no step should change. */
static double solve(struct rod *rod, size_t steps, enum flaw flaw)
{
    upload(rod, BEFORE, rod->temperature);
    upload(rod, CONDUCTIVITY, rod->conductivity);
    for (size_t i = 0; i < steps; i++) {
        if (flaw == INSULATOR && i == steps / 2) {
            memset(rod->conductivity + rod->cells / 2, 0, 2 * sizeof(float));
            upload(rod, CONDUCTIVITY, rod->conductivity);
        }
        if (flaw == UPLOADS)
            upload(rod, CONDUCTIVITY, rod->conductivity);
        bool is_gated = flaw == EVENT && i == steps - 1;
        step(rod, flaw, is_gated ? clCreateUserEvent(rod->context, NULL) : NULL);
    }
    check(clEnqueueReadBuffer(rod->queue, rod->buffers[BEFORE], CL_TRUE, 0,
                              rod->cells * sizeof(float), rod->temperature, 0, NULL, NULL),
          "clEnqueueReadBuffer");
    double sum = 0;
    for (size_t i = 0; i < rod->cells; i++)
        sum += rod->temperature[i];
    return sum / (double)rod->cells;
}

static void release(const struct rod *rod)
{
    for (int i = BEFORE; i <= AFTER; i++)
        clReleaseMemObject(rod->buffers[i]);
    clReleaseKernel(rod->kernel);
    clReleaseProgram(rod->program);
    clReleaseCommandQueue(rod->queue);
    clReleaseContext(rod->context);
    free(rod->temperature);
}

int main(int argc, char **argv)
{
    struct settings settings = parse_settings(argc, argv);
    struct rod rod = {.cells = settings.cells};
    setlinebuf(stdout);
    set_up(&rod, find_device(settings.type));
    printf("Mean temperature after one step: %.2f\n", solve(&rod, 1, NO_FLAW));
    printf("After %zu more: %.2f\n", settings.steps, solve(&rod, settings.steps, settings.flaw));
    while (settings.serves) {
        usleep(REQUEST_PAUSE_US);
        solve(&rod, settings.steps, settings.flaw);
    }
    release(&rod);
    return EXIT_SUCCESS;
}

/* Turns devices down for the wrong reasons, as real programs do.
 *
 *     picky CHECK [WORD...]    prints the words, and runs on the first device that passes
 *     picky ask NUMBER...      prints the answers of the first device or its platform
 */
#include "support/program/rig.h"

#include <stdlib.h>
#include <string.h>

enum { MOST = 5, FIRST_DEVICE_QUERY = 0x1000 };

static cl_platform_id platforms[MOST];
static union {
    char text[8192];
    cl_ulong number;
    cl_name_version names[100];
} answer;

static cl_int ask(cl_device_id device, cl_uint query, size_t room, size_t *size)
{
    memset(&answer, 0, sizeof answer);
    return query < FIRST_DEVICE_QUERY
               ? clGetPlatformInfo(platforms[0], query, room, room ? &answer : NULL, size)
               : clGetDeviceInfo(device, query, room, room ? &answer : NULL, size);
}

static const char *text(cl_device_id device, cl_uint query)
{
    ask(device, query, sizeof answer, NULL);
    return answer.text;
}

static cl_ulong number(cl_device_id device, cl_uint query)
{
    ask(device, query, sizeof answer, NULL);
    return answer.number;
}

static bool passes(const char *check, cl_device_id device)
{
    number(device, CL_DEVICE_TYPE);
    if (strcmp(check, "minor") == 0)
        return text(device, CL_DEVICE_VERSION)[strlen("OpenCL 1.")] >= '2';
    if (strcmp(check, "numeric") == 0)
        return text(device, CL_DEVICE_VERSION)[strlen("OpenCL ")] >= '3' &&
               number(device, CL_DEVICE_NUMERIC_VERSION) >= CL_MAKE_VERSION(3, 0, 0);
    if (strcmp(check, "doubles") == 0) {
        bool is_listed = strstr(text(device, CL_DEVICE_EXTENSIONS), "cl_khr_fp64");
        return number(device, CL_DEVICE_DOUBLE_FP_CONFIG) && is_listed;
    }
    if (strcmp(check, "memory") == 0)
        return number(device, CL_DEVICE_GLOBAL_MEM_SIZE) >= 6ULL << 30;
    if (strcmp(check, "vendor") == 0)
        return strstr(text(device, CL_DEVICE_VENDOR), "NVIDIA");
    if (strcmp(check, "probe") == 0) {
        bool is_known = passes("vendor", device);
        rig.context = rig_new_context();
        MUST(clReleaseProgram(rig_build(RIG_KERNEL("probe"))));
        MUST(clReleaseContext(rig.context));
        return number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE) && is_known;
    }
    if (strcmp(check, "two") == 0)
        return passes("minor", device) && passes("memory", device);
    return strcmp(check, "gpu") != 0 || answer.number & CL_DEVICE_TYPE_GPU;
}

/* The argument's first letter says how to print: text, a number, or names with versions. */
static void show(cl_device_id device, const char *argument)
{
    cl_uint query = (cl_uint)strtoul(argument + 1, NULL, 0);
    size_t size = 0, again = 0;
    cl_int status = ask(device, query, 0, &size);
    if (status) {
        say("error %d", status);
        return;
    }
    if (size > 1 && ask(device, query, size - 1, NULL) != CL_INVALID_VALUE)
        rig_fatal("a short buffer was filled", query);
    MUST(ask(device, query, size, &again));
    rig_check(again != size || (*argument == 't' && strlen(answer.text) + 1 != size), "the size");
    if (*argument == 't')
        say("%s", answer.text);
    else if (*argument == 'n')
        say("%zu bytes: 0x%llx", size, (unsigned long long)answer.number);
    for (size_t i = 0; *argument == 'v' && i < size / sizeof *answer.names; i++)
        say("%s@%x", answer.names[i].name, answer.names[i].version);
}

int main(int argc, char **argv)
{
    cl_uint count;
    cl_device_id devices[MOST];
    MUST(clGetPlatformIDs(0, NULL, &count));
    if (argc < 2 || count > MOST)
        return 1;
    MUST(clGetPlatformIDs(MOST, platforms, NULL));
    if (strcmp(argv[1], "platform") == 0 && !strstr(text(NULL, CL_PLATFORM_VERSION), " 1."))
        return 1;
    MUST(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, MOST, devices, &count));
    bool only_asks = strcmp(argv[1], "ask") == 0;
    for (int i = 2; i < argc; i++)
        only_asks ? show(devices[0], argv[i]) : say("<%s>", argv[i]);
    if (only_asks)
        return clGetDeviceInfo(NULL, CL_DEVICE_VERSION, 0, NULL, &(size_t){0}) != CL_INVALID_DEVICE;
    for (cl_uint i = 0; i < count; i++) {
        if (!passes(argv[1], rig.device = devices[i]))
            continue;
        rig.context = rig_new_context();
        rig.queue = rig_new_queue(0);
        rig.counter = rig_new_counter();
        rig_run_once(rig_build(RIG_KERNEL("add")), "add");
        if (strcmp(argv[1], "late") == 0 && !passes("doubles", rig.device))
            abort();
        return 0;
    }
    return 1;
}

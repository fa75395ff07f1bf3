/* phases PHASE...: a run in which something brief happens between long stretches of the same. */
#include "support/program/rig.h"

#include <stdio.h>
#include <string.h>

enum { LAUNCHES = 25000, BUILDS = 4000, KERNELS = 200, POLLS = 2000000, POLLED_EVENTS = 20 };

static void launches(void)
{
    rig_work(LAUNCHES);
}

static void lone(void)
{
    SHOW(clCreateBuffer(rig.context, CL_MEM_READ_WRITE, 0, NULL, NULL) != NULL);
    rig_run_once(rig_build(RIG_KERNEL("lone")), "lone");
}

/* One launch on the platform's second device. */
static void elsewhere(void)
{
    struct rig first;
    cl_device_id devices[2];
    memcpy(&first, &rig, sizeof rig);
    MUST(clGetDeviceIDs(rig.platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    rig.device = devices[1];
    rig.context = rig_new_context();
    rig.queue = rig_new_queue(0);
    rig.counter = rig_new_counter();
    rig_run_once(rig_build(RIG_KERNEL("elsewhere")), "elsewhere");
    memcpy(&rig, &first, sizeof rig);
}

static void builds(void)
{
    for (int i = 0; i < BUILDS; i++)
        MUST(clReleaseProgram(rig_build(RIG_KERNEL("again"))));
}

static void kernels(void)
{
    for (int i = 0; i < KERNELS; i++) {
        char source[80], name[16];
        snprintf(name, sizeof name, "k%d", i);
        snprintf(source, sizeof source, RIG_KERNEL("%s"), name);
        rig_run_once(rig_build(source), name);
    }
}

static void bad_build(void)
{
    SHOW(clBuildProgram(rig_new_program("#error no\n"), 0, NULL, "", NULL, NULL));
}

/* Several events in turn, with a flush. */
static void polls(void)
{
    cl_event events[POLLED_EVENTS];
    for (int i = 0; i < POLLED_EVENTS; i++)
        events[i] = rig_new_user_event();
    for (int i = 0; i < POLLS; i++) {
        rig_event_status(events[i % POLLED_EVENTS]);
        if (i % POLLED_EVENTS == 0)
            MUST(clFlush(rig.queue));
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } phases[] = {{"launches", launches}, {"lone", lone},           {"elsewhere", elsewhere},
                  {"builds", builds},     {"bad-build", bad_build}, {"polls", polls},
                  {"kernels", kernels}};
    rig_setup();
    for (int i = 1; i < argc; i++)
        for (size_t j = 0; j < COUNT(phases); j++)
            if (strcmp(argv[i], phases[j].name) == 0)
                phases[j].run();
    rig_release();
}

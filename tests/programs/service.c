/* Launches on the first device of the first platform, and holds three events and two buffers. Then
 * it follows its arguments: a number of launches with a buffer made and released for each, "second"
 * for one launch on the second device, "rest" for 600 ms of nothing, "work" for launches until the
 * file "stop" exists, and "idle" for nothing until then. */
#include "support/program/rig.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void launch_on_second(void)
{
    struct rig first = rig;
    cl_device_id devices[2];
    MUST(clGetDeviceIDs(rig.platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    rig.device = devices[1];
    rig.context = rig_new_context();
    rig.queue = rig_new_queue(0);
    rig.counter = rig_new_counter();
    rig_run_once(rig_build(RIG_KERNEL("elsewhere")), "elsewhere");
    rig = first;
}

static void serve(long requests)
{
    for (long i = 0; i < requests; i++) {
        cl_mem scratch = rig_new_counter();
        rig_launch_many(rig.queue, rig.kernel, 1);
        MUST(clFinish(rig.queue));
        MUST(clReleaseMemObject(scratch));
    }
}

static void await_stop(bool works)
{
    serve(works);
    say("waiting");
    for (int i = 0; i < 6000 && access("stop", F_OK) != 0; i++) {
        serve(works);
        rig_sleep_ms(10);
    }
}

int main(int argc, char **argv)
{
    rig_setup();
    rig_new_counter();
    for (int i = 0; i < 3; i++)
        MUST(rig_launch(rig.queue, rig.kernel, NULL, &(cl_event){0}));
    MUST(clFinish(rig.queue));
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "second") == 0)
            launch_on_second();
        else if (strcmp(argv[i], "rest") == 0)
            rig_sleep_ms(600);
        else if (strcmp(argv[i], "work") == 0 || strcmp(argv[i], "idle") == 0)
            await_stop(strcmp(argv[i], "work") == 0);
        else
            serve(strtol(argv[i], NULL, 10));
    }
    return 0;
}

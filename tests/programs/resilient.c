/* resilient WAY COUNT: launches COUNT times on the first device, waiting and reading after each.
 * At an error it goes on by its WAY: with the "host" alone, on the "second" device, or with the
 * "same" one. With "quit" it exits, and with "linger" it does so over a second later.
 * With "unbuilt" it meets a source that does not build after the launches, and lingers. */
#include "support/program/rig.h"

#include <stdlib.h>
#include <string.h>

static void move_to_second(void)
{
    cl_device_id devices[2];
    MUST(clGetDeviceIDs(rig.platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    rig.device = devices[1];
    rig.context = rig_new_context();
    rig.queue = rig_new_queue(0);
    rig.counter = rig_new_counter();
    rig.kernel = rig_new_kernel(rig_build(RIG_KERNEL("elsewhere")), "elsewhere", rig.counter);
}

static bool serve(void)
{
    int value;
    return !rig_launch(rig.queue, rig.kernel, NULL, NULL) && !clFinish(rig.queue) &&
           !clEnqueueReadBuffer(rig.queue, rig.counter, CL_TRUE, 0, sizeof value, &value, 0, NULL,
                                NULL);
}

int main(int argc, char **argv)
{
    MUST(argc != 3);
    rig_setup();
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        if (serve() || strcmp(argv[1], "same") == 0)
            continue;
        if (strcmp(argv[1], "second") != 0) {
            rig_sleep_ms(strcmp(argv[1], "linger") == 0 ? 1100 : 0);
            return strcmp(argv[1], "host") != 0;
        }
        move_to_second();
    }
    if (strcmp(argv[1], "unbuilt") == 0) {
        MUST(!clBuildProgram(rig_new_program("kernel void k(global Real *p) {}"), 0, NULL, "", NULL,
                             NULL));
        rig_sleep_ms(1100);
    }
    return 0;
}

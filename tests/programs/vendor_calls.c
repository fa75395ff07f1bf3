/* Uses functions that the Khronos registry lacks. Their events take the places of released ones.
 *
 *     vendor_calls variable|groups|unknown|misuse
 */
#include "common/api/api.h"
#include "support/program/rig.h"

#include <string.h>

enum { ROUNDS = 50 };

typedef cl_int unknown_call(cl_command_queue, cl_mem, cl_uint, const cl_event *, cl_event *);

static void *find(const char *name)
{
    void *function = clGetExtensionFunctionAddressForPlatform(rig.platform, name);
    rig_check(!function, name);
    return function;
}

static cl_int enqueue(const char *way, cl_event *event)
{
    static int value;
    if (strcmp(way, "variable") == 0)
        return ((clEnqueueReadGlobalVariableINTEL_call *)find("clEnqueueReadGlobalVariableINTEL"))(
            rig.queue, rig.program, "g", CL_FALSE, sizeof value, 0, &value, 0, NULL, event);
    if (strcmp(way, "groups") == 0)
        return ((clEnqueueNDCountKernelINTEL_call *)find("clEnqueueNDCountKernelINTEL"))(
            rig.queue, rig.kernel, 1, NULL, &(size_t){3}, &(size_t){16}, 0, NULL, event);
    return ((unknown_call *)find("clEnqueueUnknownFAKE"))(rig.queue, rig.counter, 0, NULL, event);
}

int main(int argc, char **argv)
{
    rig_setup();
    int reused = 0;
    for (int i = 0; argc > 1 && i < ROUNDS; i++) {
        cl_event first, second;
        MUST(rig_launch(rig.queue, rig.kernel, NULL, &first));
        MUST(clFinish(rig.queue));
        MUST(clReleaseEvent(first));
        MUST(enqueue(argv[1], &second));
        MUST(clWaitForEvents(1, &second));
        MUST(clReleaseEvent(second));
        reused += first == second;
    }
    say("reused %d", reused);
    if (argc > 1 && strcmp(argv[1], "misuse") == 0) {
        cl_mem gone = rig_new_counter();
        /* The part keeps it alive in the driver. */
        clCreateSubBuffer(gone, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 1}, NULL);
        MUST(clReleaseMemObject(gone));
        clGetMemObjectInfo(gone, CL_MEM_SIZE, 0, NULL, &(size_t){0});
    }
    rig_release();
}

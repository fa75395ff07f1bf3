/* Makes the calls that its argument spells, such as "La U Lb:0,1 W:2". A word is a letter for the
 * call, then its queue, then the events that it takes. Queues a and b are in order, and o and p are
 * not. Each command and user event has an event, and those count from 0.
 *
 *     L launch     M marker       B barrier      R blocking read    U user event
 *     F clFinish   W wait         P poll         C callback         S set a user event
 *     A abort by a user event     X a wait that may fail
 *
 * With no argument, it touches memory in several ways. */
#include "support/program/rig.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_EVENTS = 256 };

static cl_event events[MOST_EVENTS], *next = events;

static void CL_CALLBACK ignore(cl_event event, cl_int status, void *data)
{
    (void)event, (void)status, (void)data;
}

static void make_call(char letter, cl_command_queue queue, cl_uint count, const cl_event *list)
{
    static int value;
    if (letter == 'L')
        MUST(clEnqueueTask(queue, rig.kernel, count, list, next++));
    else if (letter == 'M')
        MUST(clEnqueueMarkerWithWaitList(queue, count, list, next++));
    else if (letter == 'B')
        MUST(clEnqueueBarrierWithWaitList(queue, count, list, next++));
    else if (letter == 'R')
        MUST(clEnqueueReadBuffer(queue, rig.counter, CL_TRUE, 0, sizeof value, &value, count, list,
                                 next++));
    else if (letter == 'U')
        *next++ = rig_new_user_event();
    else if (letter == 'F')
        MUST(clFinish(queue));
    else if (letter == 'W')
        MUST(clWaitForEvents(count, list));
    else if (letter == 'P' && list)
        rig_poll(*list, 10000);
    else if (letter == 'C' && list)
        MUST(clSetEventCallback(*list, CL_COMPLETE, ignore, NULL));
    else if (letter == 'S' && list)
        MUST(clSetUserEventStatus(*list, CL_COMPLETE));
    else if (letter == 'A' && list)
        MUST(clSetUserEventStatus(*list, -1));
    else if (letter == 'X')
        SHOW(clWaitForEvents(count, list));
}

static void follow(char *script)
{
    static const char names[] = "abop";
    cl_command_queue queues[COUNT(names)] = {0};
    for (size_t i = 0; names[i]; i++)
        queues[i] = rig_new_queue(names[i] >= 'o' ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    for (char *word; (word = strsep(&script, " "));) {
        cl_event list[MOST_EVENTS];
        cl_uint count = 0;
        for (char *at = strchr(word, ':'); at && *at;)
            list[count++] = events[strtol(at + 1, &at, 10)];
        make_call(word[0], queues[strchrnul(names, word[1]) - names], count, count ? list : NULL);
    }
}

static void touch_memory(void)
{
    static char host[64];
    cl_mem parent = clCreateBuffer(rig.context, CL_MEM_READ_WRITE, 8192, NULL, NULL);
    cl_mem part = clCreateSubBuffer(parent, CL_MEM_READ_ONLY, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){4096, 1024}, NULL);
    cl_mem image = clCreateImage2D(rig.context, CL_MEM_READ_WRITE,
                                   &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, 4, 4, 0, NULL, NULL);
    char *shared = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, 512, 0);
    MUST(clEnqueueWriteBuffer(rig.queue, part, CL_TRUE, 16, 32, host, 0, NULL, NULL));
    MUST(clEnqueueCopyBuffer(rig.queue, part, parent, 8, 100, 20, 0, NULL, NULL));
    MUST(clEnqueueReadImage(rig.queue, image, CL_TRUE, (size_t[3]){0}, (size_t[]){2, 2, 1}, 0, 0,
                            host, 0, NULL, NULL));
    MUST(clEnqueueSVMMemcpy(rig.queue, CL_TRUE, shared + 128, host, 64, 0, NULL, NULL));
    MUST(clSetKernelArg(rig.kernel, 0, sizeof part, &part));
    cl_kernel clone = clCloneKernel(rig.kernel, NULL);
    MUST(clSetKernelArgSVMPointer(rig.kernel, 0, shared + 128));
    MUST(rig_launch(rig.queue, clone, NULL, NULL));
    MUST(rig_launch(rig.queue, rig.kernel, NULL, NULL));
    MUST(clFinish(rig.queue));
}

int main(int argc, char **argv)
{
    rig_setup();
    if (argc > 1)
        follow(argv[1]);
    else
        touch_memory();
}

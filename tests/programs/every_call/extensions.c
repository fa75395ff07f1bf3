/* The functions that are reached only through pointers. Constants that older headers lack are given
 * here by number. */
#include "every_call.h"

enum {
    LOADER_VENDOR = 4,
    SEMAPHORE_REFERENCE_COUNT = 0x203a,
    SEMAPHORE_TYPE = 0x203d,
    SEMAPHORE_HANDLE_SYNC_FD = 0x2058,
    COMMAND_BUFFER_QUEUES = 0x1294,
    MUTABLE_COMMAND_QUEUE = 0x12a0,
    IMAGE_REQUIREMENTS_SIZE = 0x12b2,
    VA_API_DISPLAY = 0x4094,
    ALL_DEVICES_FOR_VA_API = 0x4096,
    PERF_HINT_HIGH = 0x40c3,
    POINTER_SIZE = 0x419c,
};

#define NO_SYNC 0, NULL, NULL, NULL

static void record_transfers(void *commands)
{
#define INTO commands, NULL, NULL
    MUST(EXT(clCommandCopyBufferKHR)(INTO, buffer, other_buffer, 4, 8, 300, NO_SYNC));
    MUST(EXT(clCommandCopyBufferRectKHR)(INTO, buffer, other_buffer, origin, other_origin, region,
                                         16, 160, 32, 320, NO_SYNC));
    MUST(EXT(clCommandCopyBufferToImageKHR)(INTO, buffer, image, 28, origin, region, NO_SYNC));
    MUST(EXT(clCommandCopyImageKHR)(INTO, image, other_image, origin, other_origin, region,
                                    NO_SYNC));
    MUST(EXT(clCommandCopyImageToBufferKHR)(INTO, image, buffer, origin, region, 24, NO_SYNC));
    MUST(EXT(clCommandFillBufferKHR)(INTO, buffer, &pattern, sizeof pattern, 12, 400, NO_SYNC));
    MUST(EXT(clCommandFillImageKHR)(INTO, image, colour, origin, region, NO_SYNC));
    MUST(EXT(clCommandSVMMemcpyKHR)(INTO, host, &host[8], 6, NO_SYNC));
    MUST(EXT(clCommandSVMMemFillKHR)(INTO, host, &pattern, sizeof pattern, 8, NO_SYNC));
#undef INTO
}

static void call_command_buffer_functions(void)
{
    cl_uint point;
    void *command;
    cl_command_queue queue =
        MADE(EXT(clCreateCommandQueueWithPropertiesKHR)(rig.context, rig.device, NULL, NULL));
    void *commands = MADE(EXT(clCreateCommandBufferKHR)(1, &rig.queue, NULL, NULL));
    MUST(EXT(clCommandNDRangeKernelKHR)(commands, NULL, NULL, rig.kernel, 2, offsets, global_size,
                                        local_size, 0, NULL, &point, &command));
    MUST(
        EXT(clCommandBarrierWithWaitListKHR)(commands, NULL, NULL, 1, &point, &(cl_uint){0}, NULL));
    record_transfers(commands);
    MUST(EXT(clFinalizeCommandBufferKHR)(commands));
    MUST(EXT(clEnqueueCommandBufferKHR)(0, NULL, commands, NO_EVENTS));
    MUST(EXT(clGetCommandBufferInfoKHR)(commands, COMMAND_BUFFER_QUEUES, FOR_ANSWER));
    MUST(EXT(clGetMutableCommandInfoKHR)(command, MUTABLE_COMMAND_QUEUE, FOR_ANSWER));
    MUST(EXT(clUpdateMutableCommandsKHR)(commands, 0, NULL, NULL));
    void *copy = MADE(EXT(clRemapCommandBufferKHR)(commands, CL_FALSE, 1, &queue, 1, &command,
                                                   &(void *){NULL}, NULL));
    MUST(EXT(clRetainCommandBufferKHR)(commands));
    MUST(EXT(clReleaseCommandBufferKHR)(copy));
}

static void call_semaphore_functions(void)
{
    static const cl_ulong binary[] = {SEMAPHORE_TYPE, 1, 0};
    void *semaphore = MADE(EXT(clCreateSemaphoreWithPropertiesKHR)(rig.context, binary, NULL));
    MUST(EXT(clRetainSemaphoreKHR)(semaphore));
    MUST(EXT(clGetSemaphoreInfoKHR)(semaphore, SEMAPHORE_REFERENCE_COUNT, FOR_ANSWER));
    MUST(EXT(clGetSemaphoreHandleForTypeKHR)(semaphore, rig.device, SEMAPHORE_HANDLE_SYNC_FD,
                                             FOR_ANSWER));
    MUST(EXT(clReImportSemaphoreSyncFdKHR)(semaphore, NULL, -1));
    MUST(EXT(clEnqueueSignalSemaphoresKHR)(rig.queue, 1, &semaphore, &(cl_ulong){5}, NO_EVENTS));
    MUST(EXT(clEnqueueWaitSemaphoresKHR)(rig.queue, 1, &semaphore, NULL, NO_EVENTS));
    MUST(EXT(clReleaseSemaphoreKHR)(semaphore));
    MUST(EXT(clEnqueueAcquireExternalMemObjectsKHR)(rig.queue, 1, &buffer, NO_EVENTS));
    MUST(EXT(clEnqueueReleaseExternalMemObjectsKHR)(rig.queue, 1, &buffer, NO_EVENTS));
}

static void call_unified_memory_functions(void)
{
    void *unified = MADE(EXT(clSVMAllocWithPropertiesKHR)(rig.context, NULL, 2, 512, NULL));
    MUST(EXT(clGetSVMPointerInfoKHR)(rig.context, rig.device, unified, POINTER_SIZE, FOR_ANSWER));
    MUST(EXT(clGetSVMSuggestedTypeIndexKHR)(rig.context, 0, 0, NULL, 256, &(cl_uint){9}));
    MUST(EXT(clSVMFreeWithPropertiesKHR)(rig.context, NULL, 0, unified));

    void *on_host = MADE(EXT(clHostMemAllocINTEL)(rig.context, NULL, 1000, 8, NULL));
    void *on_device =
        MADE(EXT(clDeviceMemAllocINTEL)(rig.context, rig.device, NULL, 2000, 16, NULL));
    void *shared = MADE(EXT(clSharedMemAllocINTEL)(rig.context, rig.device, NULL, 3000, 32, NULL));
    MUST(EXT(clGetMemAllocInfoINTEL)(rig.context, shared, POINTER_SIZE, FOR_ANSWER));
    MUST(EXT(clSetKernelArgMemPointerINTEL)(rig.kernel, 0, on_device));
    MUST(EXT(clEnqueueMemcpyINTEL)(rig.queue, CL_TRUE, on_device, on_host, 110, NO_EVENTS));
    MUST(EXT(clEnqueueMemFillINTEL)(rig.queue, shared, &pattern, sizeof pattern, 120, NO_EVENTS));
    MUST(EXT(clEnqueueMemsetINTEL)(rig.queue, shared, 7, 130, NO_EVENTS));
    MUST(EXT(clEnqueueMigrateMemINTEL)(rig.queue, shared, 140, CL_MIGRATE_MEM_OBJECT_HOST,
                                       NO_EVENTS));
    MUST(EXT(clEnqueueMemAdviseINTEL)(rig.queue, shared, 150, 3, NO_EVENTS));
    MUST(EXT(clMemFreeINTEL)(rig.context, on_host));
    MUST(EXT(clMemBlockingFreeINTEL)(rig.context, on_device));
}

static void call_intel_functions(void)
{
    cl_uint count;
    cl_device_id device;
    MADE(EXT(clCreateBufferWithPropertiesINTEL)(rig.context, NULL, CL_MEM_READ_ONLY, 64, NULL,
                                                NULL));
    void *accelerator =
        MADE(EXT(clCreateAcceleratorINTEL)(rig.context, 0, sizeof pattern, &pattern, NULL));
    MUST(EXT(clRetainAcceleratorINTEL)(accelerator));
    MUST(EXT(clGetAcceleratorInfoINTEL)(accelerator, CL_ACCELERATOR_REFERENCE_COUNT_INTEL,
                                        FOR_ANSWER));
    MUST(EXT(clReleaseAcceleratorINTEL)(accelerator));
    MUST(EXT(clEnqueueReadHostPipeINTEL)(rig.queue, rig.program, "out", CL_TRUE, host, 160,
                                         NO_EVENTS));
    MUST(EXT(clEnqueueWriteHostPipeINTEL)(rig.queue, rig.program, "in", CL_FALSE, host, 170,
                                          NO_EVENTS));
    MUST(EXT(clGetDeviceIDsFromVA_APIMediaAdapterINTEL)(
        rig.platform, VA_API_DISPLAY, host, ALL_DEVICES_FOR_VA_API, 1, &device, &count));
    cl_mem surface = MADE(EXT(clCreateFromVA_APIMediaSurfaceINTEL)(rig.context, CL_MEM_READ_ONLY,
                                                                   (void *)answer, 1, NULL));
    MUST(EXT(clEnqueueAcquireVA_APIMediaSurfacesINTEL)(rig.queue, 1, &surface, NO_EVENTS));
    MUST(EXT(clEnqueueReleaseVA_APIMediaSurfacesINTEL)(rig.queue, 1, &surface, NO_EVENTS));
    MUST(EXT(clGetSupportedGLTextureFormatsINTEL)(rig.context, 0, CL_MEM_OBJECT_IMAGE2D, 1,
                                                  &(cl_uint){0}, &count));
    MUST(EXT(clGetSupportedVA_APIMediaSurfaceFormatsINTEL)(rig.context, 0, CL_MEM_OBJECT_IMAGE2D, 1,
                                                           0, NULL, &count));
}

static void call_arm_functions(void)
{
    MADE(EXT(clImportMemoryARM)(rig.context, CL_MEM_READ_WRITE, NULL, host, sizeof host, NULL));
    void *first = MADE(EXT(clSVMAllocARM)(rig.context, CL_MEM_READ_WRITE, 1024, 64));
    void *second = MADE(EXT(clSVMAllocARM)(rig.context, CL_MEM_READ_ONLY, 2048, 0));
    MUST(EXT(clEnqueueSVMMemcpyARM)(rig.queue, CL_TRUE, first, second, 210, NO_EVENTS));
    MUST(EXT(clEnqueueSVMMemFillARM)(rig.queue, first, &pattern, sizeof pattern, 220, NO_EVENTS));
    MUST(EXT(clEnqueueSVMMapARM)(rig.queue, CL_TRUE, CL_MAP_READ, first, 230, NO_EVENTS));
    MUST(EXT(clEnqueueSVMUnmapARM)(rig.queue, first, NO_EVENTS));
    MUST(EXT(clSetKernelArgSVMPointerARM)(rig.kernel, 0, first));
    MUST(EXT(clSetKernelExecInfoARM)(rig.kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM_ARM,
                                     sizeof(cl_bool), &(cl_bool){CL_FALSE}));
    MUST(EXT(clEnqueueSVMFreeARM)(rig.queue, 1, &second, NULL, NULL, NO_EVENTS));
    EXT(clSVMFreeARM)(rig.context, first);
}

static void call_other_functions(void)
{
    cl_event event;
    MUST(EXT(clEnqueueMigrateMemObjectEXT)(rig.queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, 0,
                                           NULL, &event));
    MUST(EXT(clSetMemObjectDestructorAPPLE)(buffer, ignore_memory, NULL));
    MUST(EXT(clSetKernelArgDevicePointerEXT)(rig.kernel, 0, 65536));
    MUST(EXT(clGetImageRequirementsInfoEXT)(rig.context, NULL, 0, &rgba, &picture,
                                            IMAGE_REQUIREMENTS_SIZE, FOR_ANSWER));
    clGetICDLoaderInfoOCLICD_call *loader_info =
        MADE(clGetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD"));
    MUST(loader_info(LOADER_VENDOR, FOR_ANSWER));
    MUST(EXT(clEnqueueAcquireGrallocObjectsIMG)(rig.queue, 1, &image, NO_EVENTS));
    MUST(EXT(clEnqueueReleaseGrallocObjectsIMG)(rig.queue, 1, &image, NO_EVENTS));
    MUST(EXT(clEnqueueGenerateMipmapIMG)(rig.queue, image, other_image, CL_MIPMAP_FILTER_BOX_IMG,
                                         NULL, NULL, NO_EVENTS));
    MUST(EXT(clCancelCommandsIMG)(&event, 1));
    MUST(EXT(clGetDeviceImageInfoQCOM)(rig.device, 640, 480, &rgba, CL_IMAGE_ROW_ALIGNMENT_QCOM,
                                       FOR_ANSWER));
    MUST(EXT(clSetPerfHintQCOM)(rig.context, PERF_HINT_HIGH));
    MUST(EXT(clSetContentSizeBufferPoCL)(buffer, other_buffer));
    MUST(EXT(clTerminateContextKHR)(rig.context));
}

static void call_unregistered_functions(void)
{
    size_t size, sizes[2] = {0};
    cl_program program = rig.program;
    MUST(EXT(clEnqueueReadGlobalVariableINTEL)(rig.queue, program, "g", CL_TRUE, 8, 4, host,
                                               NO_EVENTS));
    MUST(EXT(clEnqueueWriteGlobalVariableINTEL)(rig.queue, program, "g", CL_FALSE, 6, 2, host,
                                                NO_EVENTS));
    MUST(EXT(clGetDeviceGlobalVariablePointerINTEL)(rig.device, program, "g", NULL,
                                                    &(void *){NULL}));
    MUST(EXT(clGetDeviceFunctionPointerINTEL)(rig.device, program, "f", answer));
    MADE(EXT(clCreateImageWithPropertiesINTEL)(rig.context, NULL, CL_MEM_READ_ONLY, &rgba, &picture,
                                               NULL, NULL));
    MUST(EXT(clGetKernelSuggestedLocalWorkSizeINTEL)(rig.queue, rig.kernel, 2, offsets, global_size,
                                                     sizes));
    MUST(EXT(clGetKernelMaxConcurrentWorkGroupCountINTEL)(rig.queue, rig.kernel, 2, offsets,
                                                          local_size, &size));
    MUST(EXT(clEnqueueNDCountKernelINTEL)(rig.queue, rig.kernel, 2, offsets, global_size,
                                          local_size, NO_EVENTS));
    MUST(EXT(clEnqueueCopyBufferP2PAMD)(rig.queue, buffer, other_buffer, 4, 8, 310, NO_EVENTS));
    MUST(EXT(clEnqueueWriteSignalAMD)(rig.queue, buffer, 5, 16, NO_EVENTS));
    MUST(EXT(clEnqueueWaitSignalAMD)(rig.queue, buffer, 5, NO_EVENTS));
    MUST(EXT(clEnqueueMakeBuffersResidentAMD)(rig.queue, 1, &buffer, CL_TRUE, host, NO_EVENTS));
    MADE(EXT(clConvertImageAMD)(rig.context, image, &rgba, NULL));
    MADE(EXT(clGetPlaneFromImageAMD)(rig.context, image, 1, NULL));
    MADE(EXT(clCreateBufferFromImageAMD)(rig.context, image, NULL));
}

void call_extension_functions(void)
{
    call_command_buffer_functions();
    call_semaphore_functions();
    call_unified_memory_functions();
    call_intel_functions();
    call_arm_functions();
    call_unregistered_functions();
    call_other_functions();
}

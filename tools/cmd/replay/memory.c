#include "cmd/replay/memory.h"

#include "trace/string_hash.h"

enum { PIECE_BYTES = 4 << 20, DECLARATION_BYTES = 256 };

static const size_t origin[3];

size_t memory_piece_size(const struct memory *memory, size_t offset)
{
    return memory->is_image ? memory->size : MIN(memory->size - offset, PIECE_BYTES);
}

static cl_mem create_buffer(size_t size)
{
    cl_int status;
    cl_mem buffer = CL(clCreateBuffer)(replay.context, CL_MEM_READ_WRITE, size, NULL, &status);
    replay_check(status, "create a buffer of %zu bytes", size);
    return buffer;
}

/* The driver goes by the image's shape, and we by the size of its blob, so they must agree. */
static void check_image_size(cl_mem image, const struct memory *memory)
{
    size_t size = 0;
    bool is_sound = CL(clGetImageInfo)(image, CL_IMAGE_ELEMENT_SIZE, sizeof size, &size, NULL) == 0;
    for (size_t i = 0; i < G_N_ELEMENTS(memory->extent); i++)
        is_sound &= g_size_checked_mul(&size, size, memory->extent[i]);
    if (!is_sound || size != memory->size)
        replay_fail("an image's stored size does not fit its shape on this device");
}

static cl_mem create_image(const struct memory *memory)
{
    cl_image_format format = {(cl_uint)ocltrace_number(memory->note, "channel_order"),
                              (cl_uint)ocltrace_number(memory->note, "channel_type")};
    cl_image_desc shape = {.image_type = (cl_uint)ocltrace_number(memory->note, "image_type"),
                           .image_width = memory->extent[0],
                           .image_height = memory->extent[1],
                           .image_depth = memory->extent[2],
                           .image_array_size = memory->extent[2]};
    if (shape.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        shape.image_array_size = memory->extent[1];
    if (shape.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        shape.buffer = create_buffer(memory->size);
    cl_mem_flags flags = memory->after == memory->before ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    cl_int status;
    cl_mem image = CL(clCreateImage)(replay.context, flags, &format, &shape, NULL, &status);
    replay_check(status, "create an image like the recorded one");
    check_image_size(image, memory);
    return image;
}

static void *create_shared(size_t size)
{
    cl_device_svm_capabilities offered = 0;
    CL(clGetDeviceInfo)(replay.device, CL_DEVICE_SVM_CAPABILITIES, sizeof offered, &offered, NULL);
    void *address = offered && CL(clSVMAlloc)
                        ? CL(clSVMAlloc)(replay.context, CL_MEM_READ_WRITE, size, 0)
                        : NULL;
    if (!address)
        replay_fail("an argument points into the middle of shared memory, and the device "
                    "does not offer %zu bytes of SVM",
                    size);
    return address;
}

static cl_int set_memory(cl_uint index, const struct argument *argument)
{
    const struct memory *memory = capture_memory(replay.capture, argument->memory);
    void *whole = replay.memories[argument->memory];
    if (memory->needs_address)
        return CL(clSetKernelArgSVMPointer)(replay.kernel, index, (char *)whole + argument->offset);
    cl_mem part = whole;
    if (!memory->is_image && argument->size != memory->size) {
        cl_int status;
        part =
            CL(clCreateSubBuffer)(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                  &(cl_buffer_region){argument->offset, argument->size}, &status);
        replay_check(status, "create argument %u as a sub-buffer at offset %zu", index,
                     argument->offset);
    }
    return CL(clSetKernelArg)(replay.kernel, index, sizeof part, &part);
}

static cl_int set_sampler(cl_uint index, const struct ocltrace_note *note)
{
    cl_int status;
    cl_sampler sampler =
        CL(clCreateSampler)(replay.context, (cl_bool)ocltrace_number(note, "normalized"),
                            (cl_uint)ocltrace_number(note, "addressing"),
                            (cl_uint)ocltrace_number(note, "filter"), &status);
    return sampler ? CL(clSetKernelArg)(replay.kernel, index, sizeof sampler, &sampler) : status;
}

static bool query_argument(size_t index, cl_kernel_arg_info name, void *value, size_t room)
{
    return replay.knows_arguments &&
           CL(clGetKernelArgInfo)(replay.kernel, (cl_uint)index, name, room, value, NULL) == 0;
}

/* Bytes that were not known as a handle must not be taken for one. */
static cl_int set_value(cl_uint index, const struct argument *argument)
{
    static const char zeros[sizeof(uint64_t)];
    cl_kernel_arg_address_qualifier space = CL_KERNEL_ARG_ADDRESS_PRIVATE;
    query_argument(index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, &space, sizeof space);
    if (space != CL_KERNEL_ARG_ADDRESS_GLOBAL && space != CL_KERNEL_ARG_ADDRESS_CONSTANT)
        return CL(clSetKernelArg)(replay.kernel, index, argument->size, argument->bytes);
    if (argument->size > sizeof zeros || memcmp(argument->bytes, zeros, argument->size) != 0)
        replay_fail("the kernel takes memory as argument %u, where the capture has a value", index);
    return CL(clSetKernelArg)(replay.kernel, index, sizeof(cl_mem), NULL);
}

static cl_int set_argument(cl_uint index)
{
    const struct argument *argument = capture_argument(replay.capture, index);
    switch (argument->kind) {
    case ARGUMENT_MEMORY:
        return set_memory(index, argument);
    case ARGUMENT_SAMPLER:
        return set_sampler(index, argument->note);
    case ARGUMENT_VALUE:
        return set_value(index, argument);
    default:
        return CL(clSetKernelArg)(replay.kernel, index, argument->size, NULL);
    }
}

void memory_set_up(void)
{
    const struct capture *capture = replay.capture;
    cl_uint count = 0;
    CL(clGetKernelInfo)(replay.kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count != capture->arguments->len)
        replay_fail("the kernel takes %u arguments, and the capture has %u", count,
                    capture->arguments->len);
    replay.is_output = g_new0(bool, capture->memories->len);
    replay.memories = g_new0(void *, capture->memories->len);
    for (size_t i = 0; i < capture->memories->len; i++) {
        const struct memory *memory = capture_memory(capture, i);
        replay.memories[i] = memory->is_image        ? create_image(memory)
                             : memory->needs_address ? create_shared(memory->size)
                                                     : create_buffer(memory->size);
    }
    for (cl_uint i = 0; i < count; i++)
        replay_check(set_argument(i), "set argument %u", i);
}

void memory_read_blob(uint64_t blob, size_t offset, void *bytes, size_t size)
{
    if (ocltrace_blob_read(replay.capture->catalog->process, blob, offset, bytes, size) != size)
        replay_fail("the trace is damaged where it holds the launch's memory");
}

void memory_read_piece(size_t index, size_t offset, void *bytes)
{
    const struct memory *memory = capture_memory(replay.capture, index);
    void *source = replay.memories[index];
    size_t size = memory_piece_size(memory, offset);
    cl_int status;
    if (memory->is_image)
        status = CL(clEnqueueReadImage)(replay.queue, source, CL_TRUE, origin, memory->extent, 0, 0,
                                        bytes, 0, NULL, NULL);
    else if (memory->needs_address)
        status = CL(clEnqueueSVMMemcpy)(replay.queue, CL_TRUE, bytes, (char *)source + offset, size,
                                        0, NULL, NULL);
    else
        status = CL(clEnqueueReadBuffer)(replay.queue, source, CL_TRUE, offset, size, bytes, 0,
                                         NULL, NULL);
    replay_check(status, "read the results");
}

static cl_int write_piece(size_t index, size_t offset, const void *bytes)
{
    const struct memory *memory = capture_memory(replay.capture, index);
    void *target = replay.memories[index];
    size_t size = memory_piece_size(memory, offset);
    if (memory->is_image)
        return CL(clEnqueueWriteImage)(replay.queue, target, CL_TRUE, origin, memory->extent, 0, 0,
                                       bytes, 0, NULL, NULL);
    if (memory->needs_address)
        return CL(clEnqueueSVMMemcpy)(replay.queue, CL_TRUE, (char *)target + offset, bytes, size,
                                      0, NULL, NULL);
    return CL(clEnqueueWriteBuffer)(replay.queue, target, CL_TRUE, offset, size, bytes, 0, NULL,
                                    NULL);
}

void memory_restore(bool all)
{
    for (size_t i = 0; i < replay.capture->memories->len; i++) {
        const struct memory *memory = capture_memory(replay.capture, i);
        if (!all && !replay.is_output[i])
            continue;
        g_autofree void *bytes = g_malloc(memory_piece_size(memory, 0));
        for (size_t at = 0; at < memory->size; at += memory_piece_size(memory, at)) {
            memory_read_blob(memory->before, at, bytes, memory_piece_size(memory, at));
            replay_check(write_piece(i, at, bytes), "write the inputs");
        }
    }
}

const char *memory_declaration(size_t argument, cl_kernel_arg_info name)
{
    char text[DECLARATION_BYTES] = "";
    if (query_argument(argument, name, text, sizeof text - 1) && *text)
        return string_intern(text);
    return ocltrace_text(capture_argument(replay.capture, argument)->note,
                         name == CL_KERNEL_ARG_NAME ? "name" : "type");
}

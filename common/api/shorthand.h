/* Arguments, and runs of arguments, that several rows of the API table share. */
#pragma once

#include "common/api/columns.h"

/* clang-format off */

#define PLATFORM       (cl_platform_id, platform, OBJECT(platform))
#define DEVICE         (cl_device_id, device, OBJECT(device))
#define CONTEXT        (cl_context, context, OBJECT(context))
#define QUEUE          (cl_command_queue, queue, VALUE_(OBJECT, queue, QUEUE))
#define PROGRAM        (cl_program, program, OBJECT(program))
#define KERNEL         (cl_kernel, kernel, VALUE_(OBJECT, kernel, KERNEL))
#define EVENT          (cl_event, event, OBJECT(event))
#define MEM(name)      (cl_mem, name, OBJECT(mem))
#define SAMPLER        (cl_sampler, sampler, OBJECT(sampler))
#define SEMAPHORE      (void *, semaphore, OBJECT(semaphore))
#define ACCELERATOR    (void *, accelerator, OBJECT(accelerator))
#define COMMAND_BUFFER (void *, command_buffer, OBJECT(command_buffer))

#define DEVICES     UINT32(num_devices), \
                    (const cl_device_id *, devices, OBJECTS(device, num_devices))
#define DEVICES_OUT UINT32(num_entries), \
                    (cl_device_id *, devices, OUT_OBJECTS(device, num_entries)), \
                    (cl_uint *, num_devices, OUT_FILLED(cl_uint))
#define MEMS        UINT32(num_objects), \
                    (const cl_mem *, mem_objects, OBJECTS(mem, num_objects))
#define QUEUE_LIST  UINT32(num_queues), \
                    (const cl_command_queue *, queues, IN_(ARRAY, OBJECT, queue, QUEUES, void *, num_queues, 1))
#define SEMAPHORES  UINT32(num_semaphores), \
                    (void *const *, semaphores, OBJECTS(semaphore, num_semaphores)), \
                    (const cl_ulong *, payloads, NUMBERS(cl_ulong, num_semaphores))
#define WAITS       UINT32(num_events), \
                    (const cl_event *, wait_list, IN_(ARRAY, OBJECT, event, WAIT_LIST, void *, num_events, 1))
#define OUT_EVENT   (cl_event *, event, OUT_(FIXED, OBJECT, event, EVENT, void *, none, 1))
#define EVENTS      WAITS, OUT_EVENT

#define UINT32(name)    (cl_uint, name, UINT)
#define BUILD_OPTIONS   (const char *, options, TEXT)
#define SIZE(name)      (size_t, name, UINT)
#define BYTES           (size_t, size, VALUE_(UINT, none, BYTES))
#define BLOCKS          (cl_bool, blocking, VALUE_(BOOL, none, BLOCKING))
#define MEM_FLAGS       (cl_mem_flags, flags, FLAGS(mem_flags))
#define MAP_FLAGS       (cl_map_flags, flags, FLAGS(map_flags))
#define MIGRATION_FLAGS (cl_mem_migration_flags, flags, FLAGS(mem_migration_flags))
#define HOST_PTR        (void *, host_ptr, HOST)
#define NOTIFY(type)    (type, notify, FUNCTION), (void *, user_data, HOST)
#define ERRCODE         (cl_int *, errcode_ret, OUT_(STATUS, STATUS, none, STATUS, cl_int, none, 1))
#define PROPERTY_LIST(group) (const cl_ulong *, properties, PROPERTIES(group, cl_ulong))
#define CONTEXT_PROPERTIES \
    (const cl_context_properties *, properties, PROPERTIES(context_properties, intptr_t))

#define QUERY(group)   (cl_uint, param_name, VALUE_(ENUM, group, QUERY))
#define ANSWER         SIZE(param_value_size), (void *, param_value, OUT_ANSWER(param_value_size)), \
                       (size_t *, param_value_size_ret, OUT_FILLED(size_t))
#define INFO(group)    QUERY(group), ANSWER
#define SUB_GROUP_INFO KERNEL, DEVICE, QUERY(kernel_sub_group_info), SIZE(input_size), \
                       (const void *, input, DATA(input_size)), ANSWER

#define POINTER_ARG KERNEL, UINT32(index), (const void *, pointer, ADDRESS)
#define EXEC_INFO   KERNEL, (cl_uint, param_name, ENUM(kernel_exec_info)), SIZE(size), \
                    (const void *, value, DATA(size))
#define NDRANGE     KERNEL, UINT32(work_dim), \
                    (const size_t *, global_work_offset, WORK_SIZES(ROLE_GLOBAL_OFFSET)), \
                    (const size_t *, global_work_size, WORK_SIZES(ROLE_GLOBAL_SIZE))
#define LOCAL_SIZE  (const size_t *, local_work_size, WORK_SIZES(ROLE_LOCAL_SIZE))

#define FORMAT      (const cl_image_format *, image_format, IN_(FIXED, IMAGE_FORMAT, none, NONE, cl_uint, none, 2))
#define DESC        (const cl_image_desc *, image_desc, IN_(IMAGE_DESC, IMAGE_DESC, none, NONE, size_t, none, 0))
#define GL_TEXTURE  CONTEXT, MEM_FLAGS, (cl_GLenum, target, ENUM(gl_texture_target)), \
                    (cl_GLint, mip_level, INT), (cl_GLuint, texture, UINT)
#define USM_REQUEST PROPERTY_LIST(mem_properties), BYTES, UINT32(alignment), ERRCODE

#define AT(name) (const size_t *, name, IN_(FIXED, UINT, none, NONE, size_t, none, 3))
#define EXTENT   (const size_t *, region, IN_(FIXED, UINT, none, REGION, size_t, none, 3))
#define PATTERN  (const void *, pattern, DATA(pattern_size)), SIZE(pattern_size)
#define BUFFER_COPY     MEM(src_buffer), MEM(dst_buffer), SIZE(src_offset), SIZE(dst_offset), BYTES
#define BUFFER_FILL     MEM(buffer), PATTERN, SIZE(offset), BYTES
#define HOST_RECTANGLE  MEM(buffer), BLOCKS, AT(buffer_origin), AT(host_origin), EXTENT, \
                        SIZE(buffer_row_pitch), SIZE(buffer_slice_pitch), \
                        SIZE(host_row_pitch), SIZE(host_slice_pitch)
#define RECTANGLE_COPY  MEM(src_buffer), MEM(dst_buffer), AT(src_origin), AT(dst_origin), EXTENT, \
                        SIZE(src_row_pitch), SIZE(src_slice_pitch), \
                        SIZE(dst_row_pitch), SIZE(dst_slice_pitch)
#define IMAGE_COPY      (cl_mem, src_image, IMAGE), (cl_mem, dst_image, IMAGE), AT(src_origin), \
                        AT(dst_origin), EXTENT
#define IMAGE_TO_BUFFER (cl_mem, src_image, IMAGE), MEM(dst_buffer), AT(src_origin), EXTENT, SIZE(dst_offset)
#define BUFFER_TO_IMAGE MEM(src_buffer), (cl_mem, dst_image, IMAGE), SIZE(src_offset), AT(dst_origin), EXTENT
#define IMAGE_FILL      (cl_mem, image, IMAGE), \
                        (const void *, fill_color, IN_(FILL_COLOR, DATA, none, NONE, char, none, 16)), \
                        AT(origin), EXTENT
#define POINTER_COPY    (void *, dst, ADDRESS), (const void *, src, ADDRESS), BYTES
#define POINTER_FILL    (void *, pointer, ADDRESS), PATTERN, BYTES

#define RECORDS     COMMAND_BUFFER, QUEUE, PROPERTY_LIST(command_properties)
#define SYNC_POINTS UINT32(num_sync_points), \
                    (const cl_uint *, sync_points, NUMBERS(cl_uint, num_sync_points)), \
                    (cl_uint *, sync_point, OUT_UINT(cl_uint)), (void **, command, OUT_OBJECT(command))

/* The result of a function that creates an object whose C type is named after it. */
#define MAKES(type) RETURNS(cl_##type, OBJECT(type))
/* clang-format on */

#include "handles.h"

#include <stdio.h>

static cl_int identity_info(const struct identity *identity, cl_device_info name, QUERY_PARAMETERS)
{
    int version = identity_version(identity);
    char text[32];
    switch (name) {
    case CL_DEVICE_NAME:
        return answer_text(QUERY, identity->name);
    case CL_DEVICE_VENDOR:
        return answer_text(QUERY, identity->vendor);
    case CL_DEVICE_VERSION:
        return answer_text(QUERY, identity->version);
    case CL_DEVICE_PROFILE:
        return answer_text(QUERY, identity->profile);
    case CL_DEVICE_EXTENSIONS:
        return identity_answer_extensions(identity, QUERY);
    case CL_DEVICE_OPENCL_C_VERSION:
        REQUIRE(version >= 110, CL_INVALID_VALUE);
        snprintf(text, sizeof text, "OpenCL C 1.%d", version > 110 ? 2 : 1);
        return answer_text(QUERY, text);
    case CL_DEVICE_NUMERIC_VERSION:
        REQUIRE(version >= 300, CL_INVALID_VALUE);
        return ANSWER(cl_version, CL_MAKE_VERSION(version / 100, version / 10 % 10, 0));
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        REQUIRE(version >= 300, CL_INVALID_VALUE);
        return identity_answer_versioned_extensions(identity, QUERY);
    default:
        return CL_INVALID_VALUE;
    }
}

/* What no script changes. */
static cl_int fixed_info(cl_device_id device, cl_device_info name, QUERY_PARAMETERS)
{
    switch (name) {
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_IMAGE_SUPPORT:
        return ANSWER(cl_bool, CL_TRUE);
    case CL_DEVICE_ADDRESS_BITS:
        return ANSWER(cl_uint, 64);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
        return ANSWER(cl_uint, 128);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
        return ANSWER(cl_uint, 3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return ANSWER(size_t, 1024, 1024, 64);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return ANSWER(size_t, 1024);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
        return ANSWER(size_t, 1);
    case CL_DEVICE_LOCAL_MEM_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
        return ANSWER(cl_ulong, 65536);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
        return ANSWER(cl_command_queue_properties,
                      CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    default:
        return identity_info(&device->model->identity, name, capacity, value, size);
    }
}

CORE(100, cl_int, clGetDeviceInfo, cl_device_id device, cl_device_info name, QUERY_PARAMETERS)
{
    ENTER(device, DEVICE);
    const struct device_model *model = device->model;
    cl_device_id parent = object_is(device->object.parent, DEVICE) ? device->object.parent : NULL;
    if (script_answer(model, name))
        return ANSWER(cl_uint, (cl_uint)*script_answer(model, name));
    switch (name) {
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, model->type);
    case CL_DEVICE_PLATFORM:
        return ANSWER(cl_platform_id, device->object.platform);
    case CL_DEVICE_PARENT_DEVICE:
        REQUIRE(identity_version(&model->identity) >= 120, CL_INVALID_VALUE);
        return ANSWER(cl_device_id, parent);
    case CL_DEVICE_REFERENCE_COUNT:
        return ANSWER(cl_uint, device->object.references);
    case CL_DRIVER_VERSION:
        return answer_text(QUERY, model->driver_version);
    case CL_DEVICE_VENDOR_ID:
        return ANSWER(cl_uint, (cl_uint)model->vendor_id);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return ANSWER(cl_uint, parent ? device->compute_units : (cl_uint)model->compute_units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return ANSWER(cl_uint, (cl_uint)model->clock_mhz);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return ANSWER(cl_ulong, (cl_ulong)model->memory);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return ANSWER(cl_ulong, (cl_ulong)model->memory / 4);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(cl_bool, model->type == CL_DEVICE_TYPE_CPU);
    case CL_DEVICE_AVAILABLE:
        return ANSWER(cl_bool, !model->unavailable);
    case CL_DEVICE_UUID_KHR:
        REQUIRE(identity_extension(&model->identity, "cl_khr_device_uuid"), CL_INVALID_VALUE);
        return answer_bytes(QUERY, model->uuid, sizeof model->uuid);
    case CL_DEVICE_PCI_BUS_INFO_KHR:
        REQUIRE(identity_extension(&model->identity, "cl_khr_pci_bus_info"), CL_INVALID_VALUE);
        return answer_bytes(QUERY, model->pci, sizeof model->pci);
    case CL_DEVICE_BOARD_NAME_AMD:
        REQUIRE(model->amd_board, CL_INVALID_VALUE);
        return answer_text(QUERY, model->amd_board);
    case CL_DEVICE_TOPOLOGY_AMD: /* the type "PCIe", and the address in the last three of 24 bytes
                                  */
        REQUIRE(model->amd_board, CL_INVALID_VALUE);
        return ANSWER(cl_uint, 1, 0, 0, 0, 0,
                      model->pci[1] << 8 | model->pci[2] << 16 | model->pci[3] << 24);
    default:
        return fixed_info(device, name, capacity, value, size);
    }
}

/* Every kind of partition gives two halves. */
static cl_int partition(cl_device_id device, const void *properties, cl_uint capacity,
                        cl_device_id *halves, cl_uint *count)
{
    REQUIRE(properties && (!halves || capacity >= 2), CL_INVALID_VALUE);
    cl_uint units =
        device->compute_units ? device->compute_units : (cl_uint)device->model->compute_units;
    REQUIRE(units >= 2, CL_DEVICE_PARTITION_FAILED);
    for (int i = 0; halves && i < 2; i++) {
        halves[i] = object_new(DEVICE, sizeof *device, device);
        halves[i]->model = device->model;
        halves[i]->compute_units = units / 2;
    }
    if (count)
        *count = 2;
    return CL_SUCCESS;
}

CORE(120, cl_int, clCreateSubDevices, cl_device_id device, const void *properties, cl_uint capacity,
     cl_device_id *halves, cl_uint *count)
{
    ENTER(device, DEVICE);
    return partition(device, properties, capacity, halves, count);
}

TABLED(cl_ext_device_fission, cl_int, clCreateSubDevicesEXT, cl_device_id device,
       const void *properties, cl_uint capacity, cl_device_id *halves, cl_uint *count)
{
    ENTER(device, DEVICE);
    return partition(device, properties, capacity, halves, count);
}

REFERENCE_CALLS(CORE, 120, clRetainDevice, clReleaseDevice, DEVICE)
REFERENCE_CALLS(TABLED, cl_ext_device_fission, clRetainDeviceEXT, clReleaseDeviceEXT, DEVICE)

static cl_int read_timers(cl_device_id device, cl_ulong *device_time, cl_ulong *host_time)
{
    REQUIRE(!device->model->no_host_timer, CL_INVALID_OPERATION);
    REQUIRE(device_time && host_time, CL_INVALID_VALUE);
    *host_time = (cl_ulong)clock_now();
    *device_time = clock_on_device(device, (int64_t)*host_time);
    return CL_SUCCESS;
}

CORE(210, cl_int, clGetDeviceAndHostTimer, cl_device_id device, cl_ulong *device_time,
     cl_ulong *host_time)
{
    ENTER(device, DEVICE);
    return read_timers(device, device_time, host_time);
}

CORE(210, cl_int, clGetHostTimer, cl_device_id device, cl_ulong *host_time)
{
    ENTER(device, DEVICE);
    return read_timers(device, &(cl_ulong){0}, host_time);
}

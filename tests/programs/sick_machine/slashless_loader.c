/* Enough of a loader to list devices, with the habits of NVIDIA's: it reads no layer, puts no slash
 * after the directory, and takes a whole .icd file for the library's name. */
#include "common/api/opencl.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TABLE(object) (*(cl_icd_dispatch **)(object))

static cl_platform_id platform; /* the last that was found */

static void add_driver(const char *path)
{
    char name[PATH_MAX] = "";
    FILE *file = fopen(path, "r");
    if (!file)
        return;
    size_t length = fread(name, 1, sizeof name - 1, file);
    fclose(file);
    if (length && name[length - 1] == '\n')
        name[length - 1] = '\0';
    void *driver = dlopen(name, RTLD_NOW);
    void *(*look_up)(const char *) =
        driver ? (void *(*)(const char *))dlsym(driver, "clGetExtensionFunctionAddress") : NULL;
    if (look_up)
        ((__typeof__(clGetPlatformIDs) *)look_up("clIcdGetPlatformIDsKHR"))(1, &platform, NULL);
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    const char *directory = getenv("OCL_ICD_VENDORS");
    directory = directory ? directory : "/etc/OpenCL/vendors/";
    DIR *files = platform ? NULL : opendir(directory);
    for (struct dirent *file; files && (file = readdir(files));) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", directory, file->d_name);
        if (strstr(file->d_name, ".icd"))
            add_driver(path);
    }
    if (files)
        closedir(files);
    if (count)
        *count = platform != NULL;
    if (platform && room)
        platforms[0] = platform;
    return platform ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

cl_int clGetPlatformInfo(cl_platform_id handle, cl_platform_info name, size_t room, void *value,
                         size_t *size)
{
    return TABLE(handle)->clGetPlatformInfo(handle, name, room, value, size);
}

cl_int clGetDeviceIDs(cl_platform_id handle, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *count)
{
    return TABLE(handle)->clGetDeviceIDs(handle, type, room, devices, count);
}

cl_int clGetDeviceInfo(cl_device_id handle, cl_device_info name, size_t room, void *value,
                       size_t *size)
{
    return TABLE(handle)->clGetDeviceInfo(handle, name, room, value, size);
}

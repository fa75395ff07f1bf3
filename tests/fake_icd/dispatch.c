/* How a loader finds the driver's functions: the exports, the tables and lookup by name. */
#include "script.h"

#define EXPORTED __attribute__((visibility("default")))

static struct function *functions;

void dispatch_register(struct function *function)
{
    function->next = functions;
    functions = function;
}

/* After every function has registered. */
__attribute__((constructor(102))) static void load(void)
{
    script_load();
    for (cl_uint i = 0; i < script.platform_count; i++)
        dispatch_fill_table(script.platforms[i]);
    faults_enter("load");
}

void dispatch_fill_table(cl_platform_id platform)
{
    int version = identity_version(&platform->identity);
    for (const struct function *each = functions; each; each = each->next)
        if (each->slot != NO_SLOT && each->since <= version && !faults_withhold(each->name))
            platform->table[each->slot] = each->address;
}

void dispatch_add_all_extensions(void *identity)
{
    for (const struct function *each = functions; each; each = each->next) {
        if (!each->extension || identity_extension(identity, each->extension) ||
            strcmp(each->extension, "cl_nv_create_buffer") == 0)
            continue;
        bool provisional = strstr(each->extension, "cl_khr_command_buffer");
        identity_add_extension(identity, each->extension,
                               provisional ? CL_MAKE_VERSION(0, 9, 8) : CL_MAKE_VERSION(1, 0, 0));
    }
}

static const cl_name_version *find_extension(cl_platform_id platform, const char *name)
{
    for (cl_uint i = 0; i < platform->device_count; i++) {
        const cl_name_version *found =
            identity_extension(&platform->devices[i]->model->identity, name);
        if (found)
            return found;
    }
    return identity_extension(&platform->identity, name);
}

static void *find_function(cl_platform_id platform, const char *name)
{
    const struct function *best = NULL;
    for (const struct function *each = functions; each; each = each->next) {
        if (!each->extension || strcmp(each->name, name) != 0)
            continue;
        const cl_name_version *extension = find_extension(platform, each->extension);
        if (extension && (each->before ? extension->version < each->before : !best))
            best = each;
    }
    return best && !faults_withhold(name) ? (void *)best->address : NULL;
}

EXTENSION(cl_khr_icd, cl_int, clIcdGetPlatformIDsKHR, cl_uint capacity, cl_platform_id *platforms,
          cl_uint *count)
{
    TRY(faults_enter(THIS_CALL));
    TRY(answer_list(script.platforms, script.platform_count, sizeof *platforms, capacity, platforms,
                    count));
    return script.platform_count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

EXTENSION(cl_khr_icd, cl_int, clFakeUnknownFunctionFAKE, cl_int number)
{
    faults_enter(THIS_CALL);
    return number + 1;
}

CORE(100, cl_int, clGetPlatformIDs, cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    return fake_clIcdGetPlatformIDsKHR(capacity, platforms, count);
}

CORE(120, void *, clGetExtensionFunctionAddressForPlatform, cl_platform_id platform,
     const char *name)
{
    if (object_enter(THIS_CALL, platform, PLATFORM) || !name)
        return NULL;
    return find_function(platform, name);
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, QUERY_PARAMETERS)
{
    REQUIRE(object_is(platform, PLATFORM), CL_INVALID_PLATFORM);
    cl_int (*get_info)(cl_platform_id, cl_platform_info, size_t, void *, size_t *) =
        (__typeof__(get_info))platform->table[SLOT(clGetPlatformInfo)];
    return get_info(platform, name, capacity, value, size);
}

CORE(100, void *, clGetExtensionFunctionAddress, const char *name)
{
    if (faults_enter(THIS_CALL) || !name || faults_withhold(name))
        return NULL;
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)fake_clIcdGetPlatformIDsKHR;
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return (void *)platform_info;
    return script.platform_count ? find_function(script.platforms[0], name) : NULL;
}

EXPORTED void *clGetExtensionFunctionAddress(const char *name)
{
    return fake_clGetExtensionFunctionAddress(name);
}

EXPORTED cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, QUERY_PARAMETERS)
{
    return platform_info(platform, name, capacity, value, size);
}

EXPORTED cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    return fake_clIcdGetPlatformIDsKHR(capacity, platforms, count);
}

/* The child that host/probe.c starts. It answers on stdout, and leaves stderr to the drivers. */
#include "host/probe.h"

#include "cli/command.h"
#include "common/drivers/listing.h"

#include <dlfcn.h>
#include <link.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* libocltrace.so describes whatever these calls return. */
static void list_devices(void *loader)
{
    clGetPlatformIDs_call *get_platforms =
        (clGetPlatformIDs_call *)dlsym(loader, "clGetPlatformIDs");
    clGetDeviceIDs_call *get_devices = (clGetDeviceIDs_call *)dlsym(loader, "clGetDeviceIDs");
    if (!get_platforms || !get_devices)
        return;
    struct listing platforms = listing_of_platforms(get_platforms);
    for (cl_uint i = 0; i < platforms.count; i++)
        free(listing_of_devices(get_devices, platforms.handles[i]).handles);
    free(platforms.handles);
}

static int run(const struct invocation *invocation)
{
    if (invocation->argument_count != 2)
        command_refuse("this command is for ocltrace's own use");
    int answer = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setlocale(LC_ALL, "C"); /* doctor reads the linker's messages */

    struct link_map *map = NULL;
    void *library = dlopen(invocation->arguments[1], RTLD_LAZY);
    bool as_driver = g_str_equal(invocation->arguments[0], "driver");
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0 ||
        (as_driver && !dlsym(library, "clGetExtensionFunctionAddress"))) {
        dprintf(answer, "%s", dlerror());
        return PROBE_STATUS_NOT_LOADED;
    }
    if (g_str_equal(invocation->arguments[0], "list"))
        list_devices(library);
    g_autofree char *path = realpath(map->l_name, NULL);
    dprintf(answer, "%s", path ? path : map->l_name);
    return STATUS_OK;
}

COMMAND(.name = "probe", .purpose = "Load a library, and list what it offers",
        .usage = "locate|driver|list LIBRARY", .run = run)

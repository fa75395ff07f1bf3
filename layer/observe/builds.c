/* Builds, compiles and links: a `build` note before the driver starts, so that one which never
 * ends still shows, and a `built` note with the outcome and the logs. */
#include "observe/includes.h"
#include "os/readable.h"
#include "record/blob.h"
#include "record/config.h"
#include "record/facts.h"
#include "record/hash.h"
#include "record/hook.h"
#include "state/callback.h"
#include "state/devices.h"
#include "state/programs.h"
#include "state/query.h"

#include <stdlib.h>

/* Where the three functions differ. The first four arguments are alike in all. */
struct step {
    const char *name;
    cl_int failure;
    int notify; /* user_data follows it */
};

struct build {
    atomic_int users; /* the call, and the callback if there is one */
    const struct step *step;
    struct loader *loader;
    struct program program;
    uint64_t start;
    program_callback_fn notify;
    void *user_data;
    atomic_bool noted;
    size_t device_count; /* 0 for all the program's devices */
    cl_device_id devices[];
};

static const struct step *step_of(enum call_id id)
{
    static const struct step steps[] = {
        {"build", CL_BUILD_PROGRAM_FAILURE, clBuildProgram_notify},
        {"compile", CL_COMPILE_PROGRAM_FAILURE, clCompileProgram_notify},
        {"link", CL_LINK_PROGRAM_FAILURE, clLinkProgram_notify},
    };
    return &steps[id == CALL_clBuildProgram ? 0 : id == CALL_clCompileProgram ? 1 : 2];
}

static struct program note_linked_program(const struct call *call)
{
    const cl_program *inputs = POINTER(call, clLinkProgram, inputs);
    size_t count = readable_count(inputs, ARG(call, clLinkProgram, num_inputs));
    struct program linked = {0};
    struct note note = note_new("program");
    note_text(&note, "origin", "link");
    for (size_t i = 0; i < count; i++) {
        struct program input = programs_find(inputs[i]);
        note_number(&note, "input", input.id);
        linked.content = hash_add(linked.content, input.built);
    }
    linked.id = programs_add_note(&note);
    return linked;
}

static void add_headers(struct note *note, const struct call *call, struct program *program)
{
    const cl_program *headers = POINTER(call, clCompileProgram, headers);
    const char *const *names = POINTER(call, clCompileProgram, header_names);
    size_t count = readable_count(headers, ARG(call, clCompileProgram, num_headers));
    count = readable_count(names, count);
    for (size_t i = 0; i < count; i++) {
        struct program header = programs_find(headers[i]);
        note_text(note, "header_name", readable_text(names[i]) ? names[i] : "");
        note_number(note, "header", header.id);
        program->built = hash_add(program->built, header.content);
    }
}

/* The program is valid, since it has an id. */
static void note_includes(const struct build *build, const struct call *call, const char *options)
{
    if (!(config.settings.data || config.settings.capture.count) || !build->program.id ||
        call->id == CALL_clLinkProgram)
        return;
    size_t size;
    char *source =
        query_copy(ABOUT(build->loader, clGetProgramInfo, POINTER(call, clBuildProgram, program)),
                   CL_PROGRAM_SOURCE, &size);
    if (source)
        includes_store(build->program.build, source, options);
    free(source);
}

static void note_start(struct build *build, const struct call *call)
{
    static atomic_uint count;
    const char *options = POINTER(call, clBuildProgram, options);
    options = readable_text(options) ? options : "";
    build->program.build = ++count;
    build->program.built = hash_add(build->program.content, hash_text(options));

    struct note note = note_new("build");
    note_number(&note, "id", build->program.build);
    note_text(&note, "step", build->step->name);
    note_number(&note, "program", build->program.id);
    note_text(&note, "options", options);
    note_number(&note, "asynchronous", build->notify != NULL);
    for (size_t i = 0; i < build->device_count; i++)
        note_number(&note, "device", devices_id(build->devices[i]));
    if (call->id == CALL_clCompileProgram)
        add_headers(&note, call, &build->program);
    facts_add(&note);
    note_includes(build, call, options);
}

static struct build *begin(const struct call *call)
{
    const cl_device_id *devices = POINTER(call, clBuildProgram, devices);
    size_t count = readable_count(devices, ARG(call, clBuildProgram, num_devices));
    struct build *build = calloc(1, sizeof *build + count * sizeof(void *));
    if (!build)
        return NULL;
    build->users = 1;
    build->step = step_of(call->id);
    build->loader = call_loader(call);
    build->notify = (program_callback_fn)call_as_pointer(call->args[build->step->notify]);
    build->user_data = call_as_pointer(call->args[build->step->notify + 1]);
    for (; build->device_count < count; build->device_count++)
        build->devices[build->device_count] = devices[build->device_count];
    build->program = call->id == CALL_clLinkProgram
                         ? note_linked_program(call)
                         : programs_find(POINTER(call, clBuildProgram, program));
    note_start(build, call);
    build->start = clock_ticks();
    return build;
}

/* Returns whether the build failed on the device. */
static bool add_device_outcome(struct note *note, struct query query)
{
    cl_build_status status = CL_BUILD_NONE;
    query_into(query, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL);
    char *log = query_copy(query, CL_PROGRAM_BUILD_LOG, NULL);
    note_number(note, "device", devices_id(query.device));
    note_signed(note, "device_status", status);
    note_number(note, "log", log && *log ? blob_store(log, strlen(log)) : 0);
    free(log);
    return status == CL_BUILD_ERROR;
}

/* Returns whether the build failed on any device. Unknown ones are not asked about. */
static bool add_outcomes(struct note *note, const struct build *build, cl_program program)
{
    size_t size;
    bool failed = false;
    cl_device_id *devices =
        query_copy(ABOUT(build->loader, clGetProgramInfo, program), CL_PROGRAM_DEVICES, &size);
    struct query query = ABOUT(build->loader, clGetProgramBuildInfo, program);
    size_t count = build->device_count ? build->device_count : size / sizeof(void *);
    for (size_t i = 0; i < count; i++) {
        query.device = build->device_count ? build->devices[i] : devices[i];
        if (devices_id(query.device))
            failed |= add_device_outcome(note, query);
    }
    free(devices);
    return failed;
}

/* `program` is NULL if the driver refused to start. */
static void note_end(struct build *build, cl_program program, cl_int status, uint64_t end)
{
    struct note note = note_new("built");
    note_number(&note, "build", build->program.build);
    note_number(&note, "ticks", end - build->start);
    if (program) {
        if (add_outcomes(&note, build, program) && status == CL_SUCCESS)
            status = build->step->failure;
        programs_set(program, build->program);
    }
    note_signed(&note, "status", status);
    facts_add(&note);
    build->noted = true;
}

static void drop(struct build *build)
{
    if (--build->users)
        return;
    build->loader->users--;
    free(build);
}

/* The program's callback may release the program or exit, so ours goes first. */
static void CL_CALLBACK on_built(cl_program program, void *argument)
{
    struct build *build = argument;
    uint64_t end = clock_ticks();
    struct callback callback;
    callback_enter(&callback, build->loader, NULL);
    note_end(build, program, program ? CL_SUCCESS : build->step->failure, end);
    callback_yield(&callback);
    build->notify(program, build->user_data);
    callback_leave(&callback);
    drop(build);
}

/* Drivers call back at once, later or never, whatever they return, so only the callback can
 * tell us that it is done with the state. */
static void proceed_with_callback(struct call *call, struct build *build)
{
    build->users++;
    build->loader->users++;
    uint64_t *notify = &call->args[build->step->notify];
    notify[0] = (uintptr_t)on_built;
    notify[1] = (uintptr_t)build;
    hook_proceed(call);
    notify[0] = (uintptr_t)build->notify;
    notify[1] = (uintptr_t)build->user_data;
}

static bool wants(enum call_id id)
{
    return api_functions[id].action == ACTION_BUILD;
}

static void around(struct call *call)
{
    struct build *build = begin(call);
    bool calls_back = build && build->notify;
    if (calls_back)
        proceed_with_callback(call, build);
    else
        hook_proceed(call);
    if (!build)
        return;

    bool links = call->id == CALL_clLinkProgram;
    cl_program program = call_as_pointer(links ? call->result : ARG(call, clBuildProgram, program));
    bool started = call->status == CL_SUCCESS || call->status == build->step->failure ||
                   call->status == CL_BUILD_PROGRAM_FAILURE;
    bool has_log = started || call->status == CL_INVALID_BUILD_OPTIONS;
    call_add_extra(call, EXTRA_BUILD, build->program.build);
    if (links)
        call_add_extra(call, EXTRA_PROGRAM, build->program.id);

    if (!calls_back) {
        build->start = call->start;
        note_end(build, has_log ? program : NULL, call->status, call->end);
        free(build);
        return;
    }
    if (!started || (call->status != CL_SUCCESS && !build->noted)) {
        /* This overrides what a callback may have concluded from an earlier build's status. */
        note_end(build, has_log && !build->noted ? program : NULL, call->status, call->end);
    } else if (program && !build->noted) {
        programs_set(program, build->program);
    }
    drop(build);
}

HOOK(builds, .stage = STAGE_DRIVER, .is_slow = true, .wants = wants, .around = around);

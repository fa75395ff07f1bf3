/* OCLTRACE_REPLACE and OCLTRACE_BUILD_OPTIONS. The notes of programs and builds describe what the
 * driver got; the calls keep the program's own arguments. */
#include "alter/replace/originals.h"
#include "os/message.h"
#include "record/blob.h"
#include "record/config.h"
#include "record/hook.h"
#include "state/programs.h"
#include "state/query.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_LOG_LINES = 40 };

static bool reports_at_exit;

static void begin(void)
{
    reports_at_exit = config.settings.replace;
    if (config.settings.replace)
        replace_sources_load(config.settings.replace);
}

static bool wants(enum call_id id)
{
    const struct api_function *function = &api_functions[id];
    return (config.settings.replace || config.settings.build_options) &&
           (function->action == ACTION_BUILD || id == CALL_clGetProgramInfo ||
            (function->class == CLASS_PROGRAM && function->action == ACTION_CREATE));
}

static uint32_t note_substitute(cl_program substitute, cl_program replaced,
                                const struct edit_file *file)
{
    struct program program = {.content = blob_store(file->text, file->size)};
    struct note note = note_new("program");
    note_text(&note, "origin", "source");
    note_number(&note, "blob", program.content);
    note_number(&note, "replaces", programs_find(replaced).id);
    program.built = program.content;
    program.id = programs_add_note(&note);
    programs_add(substitute, program);
    return program.id;
}

/* Swaps the program that the call has made, along with the extras that name it. */
static bool substitute(struct call *call, struct replace_source *source, size_t extras_before)
{
    struct loader *loader = call_loader(call);
    const char *text = source->file.text;
    cl_program replaced = call_as_pointer(call->result);
    cl_program program = DRIVER(loader, clCreateProgramWithSource)(
        POINTER(call, clCreateProgramWithSource, context), 1, &text, NULL, NULL);
    bool is_first = !atomic_exchange(&source->is_used, true);
    if (!program) {
        message_say("the driver refuses %s, so the program keeps its own code", source->file.path);
        return false;
    }
    call->extras_size = extras_before;
    call_add_extra(call, EXTRA_PROGRAM, note_substitute(program, replaced, &source->file));
    call_add_extra(call, EXTRA_ALTERED, 1);
    struct object *entry = objects_find(OBJECT_PROGRAM, replaced);
    if (entry)
        objects_release(entry);
    DRIVER(loader, clReleaseProgram)(replaced);
    call->result = (uintptr_t)program;
    if (is_first && !config.settings.quiet)
        message_say("building %s instead of the program's %s", source->file.path,
                    call->id == CALL_clCreateProgramWithSource ? "source" : "binary");
    return true;
}

static void create(struct call *call)
{
    size_t extras_before = call->extras_size;
    hook_proceed(call);
    if (call->status != CL_SUCCESS || !call->result)
        return;
    struct original *original = replace_originals_of_creation(call);
    struct replace_match match = {0};
    if (original)
        match = replace_sources_find(original->build_spec.key);
    /* Options can reach a binary only through its source. */
    if (match.source &&
        (match.source->is_edited || (match.options && config.settings.build_options)) &&
        substitute(call, match.source, extras_before)) {
        original->match = match;
        original->is_altered = true;
    }
    replace_originals_set(call_as_pointer(call->result), original);
}

static void show_log(const struct call *call, const struct original *original, cl_program program)
{
    struct query query = ABOUT(call_loader(call), clGetProgramBuildInfo, program);
    cl_device_id *devices = program ? query_copy(ABOUT(query.loader, clGetProgramInfo, program),
                                                 CL_PROGRAM_DEVICES, NULL)
                                    : NULL;
    const cl_device_id *chosen = POINTER(call, clBuildProgram, devices);
    query.device = !devices ? NULL : chosen ? *chosen : *devices;
    char *log = query.device ? query_copy(query, CL_PROGRAM_BUILD_LOG, NULL) : NULL, *rest = log;
    if (original->match.source)
        message_say("%s does not build:", original->match.source->file.path);
    else
        message_say("a build that OCLTRACE_BUILD_OPTIONS or OCLTRACE_REPLACE changed has failed:");
    for (int lines = 0; lines < MOST_LOG_LINES && rest && *rest; lines++)
        message_say("  %s", strsep(&rest, "\n"));
    if (rest && *rest)
        message_say("  (`ocltrace extract` writes the whole log)");
    free(log);
    free(devices);
}

/* Returns new options, or NULL to leave them alone. */
static char *choose_options(const struct original *original)
{
    static atomic_bool said;
    const char *added = config.settings.build_options;
    bool is_binary = original->build_spec.origin == BUILD_SPEC_BINARY && !original->match.source;
    if (added && is_binary && !atomic_exchange(&said, true))
        message_say("OCLTRACE_BUILD_OPTIONS cannot change a program that is loaded as a binary. "
                    "Clear the program's cache, or give its source with OCLTRACE_REPLACE.");
    if (is_binary || original->build_spec.origin == BUILD_SPEC_LINK ||
        !(added || original->match.options))
        return NULL;
    const char *own =
        original->match.options ? original->match.options : original->build_spec.options;
    own = own ? value_skip_blanks(own) : "";
    char *options;
    return asprintf(&options, "%s%s%s", own, *own && added ? " " : "", added ? added : "") < 0
               ? NULL
               : options;
}

static bool has_failed_with_log(cl_int status)
{
    return status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
           status == CL_LINK_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS ||
           status == CL_INVALID_COMPILER_OPTIONS;
}

static void build(struct call *call)
{
    bool links = call->id == CALL_clLinkProgram;
    cl_program program = links ? NULL : POINTER(call, clBuildProgram, program);
    struct original *original = replace_originals_of_build(call);
    char *options = original ? choose_options(original) : NULL;
    uint64_t own_options = ARG(call, clBuildProgram, options);
    if (options) {
        original->is_altered = true;
        ARG(call, clBuildProgram, options) = (uintptr_t)options;
    }
    /* Beforehand, since the program's callback may ask for the binary. */
    if (program && original)
        replace_originals_set(program, original);
    hook_proceed(call);
    ARG(call, clBuildProgram, options) = own_options;
    free(options);

    if (links && (program = call_as_pointer(call->result)))
        replace_originals_set(program, original);
    if (!original || !original->is_altered)
        return;
    call_add_extra(call, EXTRA_ALTERED, 1);
    if (has_failed_with_log(call->status))
        show_log(call, original, program);
}

static void answer(struct call *call)
{
    struct original *original = replace_originals_find(POINTER(call, clGetProgramInfo, program));
    uint64_t name = call_role(call, ROLE_QUERY);
    if ((name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES) && original &&
        original->is_altered && original->build_spec.step != BUILD_SPEC_AS_IT_IS) {
        replace_originals_answer(call, original);
        call_add_extra(call, EXTRA_ALTERED, 1);
    } else {
        hook_proceed(call);
    }
}

static void around(struct call *call)
{
    if (call->id == CALL_clGetProgramInfo)
        answer(call);
    else if (api_functions[call->id].action == ACTION_BUILD)
        build(call);
    else
        create(call);
}

static void enter_child(void)
{
    reports_at_exit = false;
}

__attribute__((destructor)) static void report_unused(void)
{
    if (reports_at_exit)
        replace_sources_report_unused();
}

HOOK(replace, .stage = STAGE_ALTER, .is_slow = true, .begin = begin, .wants = wants,
     .around = around, .enter_child = enter_child);

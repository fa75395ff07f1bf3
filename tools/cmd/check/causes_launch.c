/* Launches, beside the limits that the library asked for when one was refused. */
#include "cmd/check/causes.h"
#include "common/api/opencl.h"

#include <inttypes.h>

enum { MOST_ARGUMENTS = 256, MOST_NOTES = 4096 };

struct launch {
    const struct object *kernel;
    const struct device *device;        /* may be NULL */
    const struct ocltrace_note *limits; /* likewise */
    const struct ocltrace_value *global, *local;
};

static const struct ocltrace_note *find_limits(const struct failure *failure,
                                               const struct launch *launch)
{
    const struct ocltrace_facts *facts = failure->walk->facts;
    size_t count = launch->device ? ocltrace_note_count(facts, "refused-launch") : 0;
    for (size_t i = 0; i < MIN(count, MOST_NOTES); i++) {
        const struct ocltrace_note *note = ocltrace_note(facts, "refused-launch", i);
        if (ocltrace_number(note, "kernel") == launch->kernel->id &&
            ocltrace_number(note, "device") == launch->device->id &&
            (int32_t)ocltrace_number(note, "status") == failure->call->status)
            return note;
    }
    return NULL;
}

static uint64_t limit_in(const struct launch *launch, const char *key, size_t dimension)
{
    const struct ocltrace_field *field = ocltrace_field(launch->limits, key, NULL);
    for (; field && dimension; dimension--)
        field = ocltrace_field(launch->limits, key, field);
    return field ? field->number : 0;
}

static const char *unlike_required(const struct launch *launch)
{
    bool differs = false;
    for (size_t i = 0; i < 3; i++)
        differs |= limit_in(launch, "required", i) !=
                   (i < launch->local->count ? launch->local->numbers[i] : 1);
    if (!differs || !limit_in(launch, "required", 0))
        return NULL;
    return words_intern("The kernel's reqd_work_group_size is %" PRIu64 "x%" PRIu64 "x%" PRIu64
                        ", and the launch must give just that.",
                        limit_in(launch, "required", 0), limit_in(launch, "required", 1),
                        limit_in(launch, "required", 2));
}

static const char *too_many_items(const struct launch *launch)
{
    uint64_t items = 1, most = limit_in(launch, "max_work_group", 0);
    uint64_t of_device = launch->device ? launch->device->max_work_group : 0;
    for (size_t i = 0; i < launch->local->count; i++)
        if (!g_uint64_checked_mul(&items, items, launch->local->numbers[i]))
            return NULL;
    if (most && most < of_device && items > most)
        return words_intern(
            "A work-group of %s items is more than the %s that this kernel can have "
            "on this device, though others can have %s.",
            units_count(items).text, units_count(most).text, units_count(of_device).text);
    if (of_device && items > of_device)
        return words_intern("A work-group of %s items is more than the %s that this device allows.",
                            units_count(items).text, units_count(of_device).text);
    return items ? NULL : "The local size is 0. To let the driver choose, pass NULL.";
}

static const char *too_wide(const struct launch *launch)
{
    for (size_t i = 0; i < launch->local->count; i++) {
        uint64_t most = limit_in(launch, "max_items", i);
        if (most && launch->local->numbers[i] > most)
            return words_intern("In dimension %zu, the local size %" PRIu64 " is more than the "
                                "%" PRIu64 " that this device allows.",
                                i, launch->local->numbers[i], most);
    }
    return NULL;
}

static const char *uneven(const struct launch *launch)
{
    for (size_t i = 0; i < MIN(launch->global->count, launch->local->count); i++) {
        uint64_t local = launch->local->numbers[i], global = launch->global->numbers[i];
        if (local && global % local)
            return words_intern("In dimension %zu, the local size %" PRIu64 " does not divide the "
                                "global size %" PRIu64 ". Round the global size up, and have the "
                                "kernel skip the extra items.",
                                i, local, global);
    }
    return NULL;
}

static const char *bad_work_group(const struct launch *launch)
{
    static const char *(*const tests[])(const struct launch *) = {unlike_required, too_many_items,
                                                                  too_wide, uneven};
    const char *cause = NULL;
    for (size_t i = 0; !cause && i < G_N_ELEMENTS(tests); i++)
        cause = tests[i](launch);
    return cause;
}

static const char *unset_arguments(const struct failure *failure, const struct launch *launch)
{
    const struct parameters *all = failure_parameters(failure);
    uint64_t count = launch->limits ? limit_in(launch, "arguments", 0) : all ? all->count : 0;
    if (!failure->has_history || !launch->kernel->creator)
        return NULL;
    g_autoptr(GPtrArray) unset = g_ptr_array_new();
    for (unsigned i = 0; i < MIN(count, MOST_ARGUMENTS); i++)
        if (accesses_is_set(failure->walk->accesses, launch->kernel, i))
            continue;
        else if (all && all->count == count)
            words_addf(unset, "%u (`%s`)", i, all->at[i].declaration);
        else
            words_addf(unset, "%u", i);
    if (!unset->len)
        return NULL;
    return words_intern("No call had succeeded in setting %s %s of %s.",
                        unset->len > 1 ? "arguments" : "argument", words_join(unset),
                        launch->kernel->name);
}

static const char *too_much_local_memory(const struct launch *launch)
{
    uint64_t needed = limit_in(launch, "local_memory", 0);
    if (!launch->device || !launch->device->local_memory || needed <= launch->device->local_memory)
        return NULL;
    return words_intern("The kernel needs %s bytes of local memory, and the device has %s.",
                        units_count(needed).text, units_count(launch->device->local_memory).text);
}

static const char *empty_range(const struct failure *failure, const struct launch *launch)
{
    if (failure_has(failure, "global_work_size") && launch->global->pointee == OCLTRACE_NULL)
        return "The global size is NULL.";
    for (size_t i = 0; i < launch->global->count; i++)
        if (!launch->global->numbers[i])
            return words_intern("In dimension %zu the global size is 0, which this driver refuses.",
                                i);
    return NULL;
}

const char *causes_of_launch(const struct failure *failure)
{
    const struct object *queue = failure_object(failure, "queue");
    struct launch launch = {failure_object(failure, "kernel"),
                            queue && queue->type == OBJECT_QUEUE
                                ? catalog_device(failure->walk->catalog, queue->id)
                                : NULL,
                            NULL, ocltrace_arg_by_role(failure->call, ROLE_GLOBAL_SIZE),
                            ocltrace_arg_by_role(failure->call, ROLE_LOCAL_SIZE)};
    if (!launch.kernel || launch.kernel->type != OBJECT_KERNEL)
        return NULL;
    launch.limits = find_limits(failure, &launch);
    const char *cause = NULL;
    switch (failure->call->status) {
    case CL_INVALID_WORK_GROUP_SIZE:
        return bad_work_group(&launch);
    case CL_INVALID_WORK_ITEM_SIZE:
        return too_wide(&launch);
    case CL_INVALID_GLOBAL_WORK_SIZE:
        return empty_range(failure, &launch);
    case CL_INVALID_KERNEL_ARGS:
        return unset_arguments(failure, &launch);
    case CL_OUT_OF_RESOURCES:
        cause = too_much_local_memory(&launch);
        return cause || !launch.local->count ? cause : too_many_items(&launch);
    default:
        return NULL;
    }
}

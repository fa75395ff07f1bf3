/* Leaves out the calls that are outside the chosen time, launches or classes. Facts are still
 * noted, so that what is recorded has its names. */
#include "record/config.h"
#include "record/hook.h"
#include "record/process.h"

static _Atomic uint64_t launches;

static bool is_chosen_class(enum call_id id)
{
    return !config.settings.classes || config.settings.classes >> api_functions[id].class & 1;
}

static bool is_in_time(void)
{
    const struct settings *settings = &config.settings;
    if (!settings->delay && !settings->duration)
        return true;
    uint64_t now = clock_ns_since_origin();
    return now >= settings->delay &&
           (!settings->duration || now - settings->delay < settings->duration);
}

/* A call belongs to the next launch, so that a launch comes with its arguments. */
static bool is_in_launches(void)
{
    value_range range = config.settings.launches;
    uint64_t next = atomic_load_explicit(&launches, memory_order_relaxed) + 1;
    return !range.first || (next >= range.first && next <= range.last);
}

static bool wants(enum call_id id)
{
    const struct settings *settings = &config.settings;
    return settings->delay || settings->duration || settings->launches.first ||
           !is_chosen_class(id);
}

static void around(struct call *call)
{
    if (!call->unrecorded && !(is_chosen_class(call->id) && is_in_time() && is_in_launches())) {
        call->unrecorded = true;
        process_count(&process_state()->skipped_calls);
    }
    hook_proceed(call);
    if (api_functions[call->id].class == CLASS_LAUNCH && call->status == CL_SUCCESS)
        launches++;
}

HOOK(window, .stage = STAGE_SELECT, .wants = wants, .around = around);

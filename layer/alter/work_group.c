/* OCLTRACE_WORK_GROUP: launches named kernels with another work-group size. A launch that the
 * driver refuses with that size goes ahead with the program's own. */
#include "common/api/errors.h"
#include "os/message.h"
#include "record/config.h"
#include "record/hook.h"
#include "state/kernels.h"

static const value_work_groups *const rules = &config.settings.work_group;
static atomic_bool in_use, matched[RULES_MOST], refused[RULES_MOST];

static void begin(void)
{
    in_use = true;
}

static bool wants(enum call_id id)
{
    return rules->count &&
           (id == CALL_clEnqueueNDRangeKernel || id == CALL_clCommandNDRangeKernelKHR);
}

/* The last rule for a name counts. Returns its index, or -1. */
static int find_rule(const struct kernel_function *kernel)
{
    int found = -1;
    for (int i = 0; kernel && i < (int)rules->count; i++)
        if (rule_names(rules->at[i].kernel, kernel->name))
            matched[found = i] = true;
    return found;
}

static uint64_t dimensions_of(const struct call *call)
{
    return call->args[call_roles[call->id][ROLE_KERNEL] + 1];
}

/* Returns why the size cannot be used, or NULL once the call has succeeded with it. */
static const char *try_rule(struct call *call, const struct work_group_rule *rule)
{
    for (uint64_t i = dimensions_of(call); i < 3; i++)
        if (rule->size[i] > 1)
            return "the launch has fewer dimensions";
    uint64_t *slot = &call->args[call_roles[call->id][ROLE_LOCAL_SIZE]], own = *slot;
    *slot = rule->dimensions ? (uintptr_t)rule->size : 0;
    hook_proceed(call);
    *slot = own;
    if (call->status == CL_SUCCESS)
        return NULL;
    const char *name = error_name(call->status);
    return name ? name : "the driver refused it";
}

static void record_rule(struct call *call, const struct work_group_rule *rule)
{
    call_add_extra(call, EXTRA_ALTERED, 1);
    for (uint64_t i = 0; i < dimensions_of(call) && i < COUNT_OF(rule->size); i++)
        call_add_extra(call, EXTRA_LOCAL_SIZE, rule->dimensions ? rule->size[i] : 0);
}

static void around(struct call *call)
{
    const struct kernel_function *kernel = kernels_function(call_role_pointer(call, ROLE_KERNEL));
    int index = find_rule(kernel);
    const char *problem = index < 0 ? NULL : try_rule(call, &rules->at[index]);
    if (index >= 0 && !problem) {
        record_rule(call, &rules->at[index]);
        return;
    }
    hook_proceed(call);
    if (problem && call->status == CL_SUCCESS && !atomic_exchange(&refused[index], true))
        message_say("OCLTRACE_WORK_GROUP does not suit a launch of %s (%s). Such launches keep "
                    "the program's own size.",
                    kernel->name, problem);
}

static void enter_child(void)
{
    in_use = false;
}

__attribute__((destructor)) static void report_unmatched(void)
{
    for (size_t i = 0; in_use && i < rules->count; i++)
        if (!matched[i])
            message_say("OCLTRACE_WORK_GROUP had no effect: no kernel named %.*s was launched",
                        rules->at[i].kernel.length, rules->at[i].kernel.text);
}

HOOK(work_group, .stage = STAGE_ALTER, .begin = begin, .wants = wants, .around = around,
     .enter_child = enter_child);

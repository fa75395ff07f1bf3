/* OCLTRACE_INJECT: chosen calls fail without reaching the driver. */
#include "common/api/errors.h"
#include "os/message.h"
#include "record/config.h"
#include "record/hook.h"

#include <inttypes.h>

static const value_faults *const rules = &config.settings.inject;
static _Atomic uint64_t calls_made[CALL_COUNT];

static bool wants(enum call_id id)
{
    for (size_t i = 0; i < rules->count; i++)
        if (rules->at[i].call == id)
            return true;
    return false;
}

static const struct fault_rule *find_due(enum call_id id, uint64_t number)
{
    for (const struct fault_rule *rule = rules->at; rule < rules->at + rules->count; rule++)
        if (rule->call == id && number >= rule->when.first && number <= rule->when.last &&
            (number - rule->when.first) % rule->step == 0)
            return rule;
    return NULL;
}

/* The others, such as clSVMAlloc, fail by returning NULL. */
static bool has_status(enum call_id id)
{
    const struct api_function *function = &api_functions[id];
    return call_has(id, ROLE_STATUS) ||
           function->args[function->arg_count].layout.shape == SHAPE_STATUS;
}

static void around(struct call *call)
{
    uint64_t number = ++calls_made[call->id];
    const struct fault_rule *rule = find_due(call->id, number);
    if (!rule) {
        hook_proceed(call);
        return;
    }
    call_set_status(call, has_status(call->id) ? rule->error : CL_SUCCESS);
    call_add_extra(call, EXTRA_ALTERED, 1);
    if (number != rule->when.first || config.settings.quiet)
        return;
    const char *name = error_name(rule->error);
    message_say("injected %s (%d) into call %" PRIu64 " of %s%s", name ? name : "an error",
                rule->error, number, api_functions[call->id].name,
                rule->when.last > number ? "; later ones are not announced" : "");
}

static void enter_child(void)
{
    for (enum call_id id = 0; id < CALL_COUNT; id++)
        calls_made[id] = 0;
}

HOOK(inject, .stage = STAGE_REFUSE, .wants = wants, .around = around, .enter_child = enter_child);

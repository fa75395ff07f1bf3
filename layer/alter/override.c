/* OCLTRACE_OVERRIDE: devices and platforms give the answers that the user chose. The versioned form
 * of a query is made from its text, so the two cannot disagree. */
#include "record/config.h"
#include "record/hook.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define EACH_RULE(rule, name)                                                                   \
    for (const struct override_rule *rule = rules->at; rule < rules->at + rules->count; rule++) \
        if (rule->query->value == (name))

/* The two functions take their arguments in the same places. */
enum {
    NAME = clGetDeviceInfo_param_name,
    ROOM = clGetDeviceInfo_param_value_size,
    VALUE = clGetDeviceInfo_param_value,
    SIZE = clGetDeviceInfo_param_value_size_ret,
};

static const value_overrides *const rules = &config.settings.override;

struct answer {
    char *bytes; /* with a NUL after them; NULL if there are none */
    size_t size;
    cl_int status;
};

static bool has_rule(cl_uint name)
{
    EACH_RULE(rule, name)
        return true;
    return false;
}

static void append(struct answer *answer, const void *bytes, size_t size)
{
    char *longer = answer->status ? NULL : realloc(answer->bytes, answer->size + size + 1);
    if (!longer) {
        answer->status = answer->status ? answer->status : CL_OUT_OF_HOST_MEMORY;
        return;
    }
    *(char *)mempcpy(longer + answer->size, bytes, size) = '\0';
    answer->bytes = longer;
    answer->size += size;
}

static struct rule_name text_of(struct answer answer)
{
    const char *text = answer.bytes ? answer.bytes : "";
    return (struct rule_name){text, (int)strlen(text)};
}

/* The driver's own answer about the call's object. It leaves the call's arguments changed. */
static struct answer ask(struct call *call, cl_uint name)
{
    struct answer answer = {0};
    call->args[NAME] = name;
    call->args[ROOM] = call->args[VALUE] = 0;
    call->args[SIZE] = (uintptr_t)&answer.size;
    hook_proceed(call);
    if (call->status == CL_SUCCESS && answer.size) {
        answer.bytes = calloc(1, answer.size + 1);
        call->args[ROOM] = answer.size;
        call->args[VALUE] = (uintptr_t)answer.bytes;
        call->args[SIZE] = 0;
        answer.bytes ? hook_proceed(call) : call_set_status(call, CL_OUT_OF_HOST_MEMORY);
    }
    if (call->status == CL_SUCCESS)
        return answer;
    free(answer.bytes);
    return (struct answer){.status = call->status};
}

/* A query that the driver does not know can be given an answer. A bad handle cannot. */
static struct answer ask_or_empty(struct call *call, cl_uint name)
{
    struct answer answer = ask(call, name);
    return answer.status == CL_INVALID_VALUE ? (struct answer){0} : answer;
}

static bool has_name(struct rule_name list, struct rule_name name)
{
    for (struct rule_name other; (other = overrides_next_name(&list)).length;)
        if (other.length == name.length && !memcmp(other.text, name.text, (size_t)name.length))
            return true;
    return false;
}

static void append_names(struct answer *answer, struct rule_name list, struct rule_name except,
                         cl_uint query)
{
    for (struct rule_name name; (name = overrides_next_name(&list)).length;) {
        if (has_name(except, name) || has_name(text_of(*answer), name))
            continue;
        append(answer, query == CL_DEVICE_BUILT_IN_KERNELS ? ";" : " ", answer->size > 0);
        append(answer, name.text, (size_t)name.length);
    }
}

/* Takes over `answer`. The result's size counts its NUL. */
static struct answer edit_text(struct answer answer, cl_uint name)
{
    static const struct rule_name nothing = {"", 0};
    EACH_RULE(rule, name) {
        struct answer edited = {.status = answer.status};
        if (rule->edit != OVERRIDE_SET)
            append_names(&edited, text_of(answer),
                         rule->edit == OVERRIDE_REMOVE ? rule->text : nothing, name);
        if (!overrides_lists_names(rule->query)) {
            append(&edited, rule->prefix, strlen(rule->prefix));
            append(&edited, rule->text.text, (size_t)rule->text.length);
        } else if (rule->edit != OVERRIDE_REMOVE) {
            append_names(&edited, rule->text, nothing, name);
        }
        append(&edited, "", 1);
        free(answer.bytes);
        answer = edited;
    }
    return answer;
}

static struct answer answer_numbers(struct call *call, cl_uint name)
{
    struct answer own = ask_or_empty(call, name), answer = {.status = own.status};
    uint64_t flags = 0;
    memcpy(&flags, own.bytes ? own.bytes : "", MIN(own.size, sizeof flags));
    free(own.bytes);
    EACH_RULE(rule, name) {
        flags = rule->edit == OVERRIDE_SET   ? rule->numbers[0]
                : rule->edit == OVERRIDE_ADD ? flags | rule->numbers[0]
                                             : flags & ~rule->numbers[0];
        answer.size = 0;
        for (size_t i = 0; i < rule->count; i++)
            append(&answer, i ? &rule->numbers[i] : &flags, rule->query->width);
    }
    return answer;
}

static cl_version version_given(struct call *call, cl_uint name)
{
    struct answer text = edit_text(ask_or_empty(call, name), name);
    cl_version version = queries_version_in(queries_pair(name), text_of(text).text);
    free(text.bytes);
    return version;
}

/* A name keeps the version that the driver gave it. That of an IL ends its name: SPIR-V_1.2. */
static cl_name_version entry_for(struct rule_name name, struct answer own, cl_uint query)
{
    cl_name_version entry = {.version = CL_MAKE_VERSION(1, 0, 0)};
    snprintf(entry.name, sizeof entry.name, "%.*s", name.length, name.text);
    char *ending = query == CL_DEVICE_ILS_WITH_VERSION ? strrchr(entry.name, '_') : NULL;
    if (ending && queries_read_version(ending + 1, &entry.version)) {
        *ending = '\0';
        return entry;
    }
    const cl_name_version *known = (const void *)own.bytes;
    for (size_t i = 0; i < own.size / sizeof entry; i++)
        if (strncmp(known[i].name, entry.name, sizeof entry.name) == 0)
            return known[i];
    return entry;
}

static struct answer names_in(struct answer list)
{
    struct answer names = {.status = list.status};
    const cl_name_version *entries = (const void *)list.bytes;
    for (size_t i = 0; i < list.size / sizeof *entries; i++) {
        append(&names, entries[i].name, strnlen(entries[i].name, sizeof entries[i].name));
        append(&names, " ", 1);
    }
    return names;
}

static struct answer answer_versioned_names(struct call *call, cl_uint name, struct answer own)
{
    const struct query_pair *pair = queries_pair(name);
    struct answer names = pair ? edit_text(ask_or_empty(call, pair->text), pair->text)
                               : edit_text(names_in(own), name);
    struct answer answer = {.status = names.status};
    for (struct rule_name list = text_of(names), each;
         (each = overrides_next_name(&list)).length;) {
        cl_name_version entry = entry_for(each, own, name);
        append(&answer, &entry, sizeof entry);
    }
    free(names.bytes);
    return answer;
}

/* The chosen version of the language is the newest. */
static struct answer answer_languages(struct call *call, struct answer own)
{
    struct answer answer = {0};
    cl_name_version newest = {version_given(call, CL_DEVICE_OPENCL_C_VERSION), "OpenCL C"};
    const cl_name_version *known = (const void *)own.bytes;
    for (size_t i = 0; i < own.size / sizeof newest; i++)
        if (known[i].version < newest.version)
            append(&answer, &known[i], sizeof newest);
    if (newest.version)
        append(&answer, &newest, sizeof newest);
    return answer;
}

/* The query whose rules decide the answer. */
static cl_uint source_of(cl_uint name)
{
    if (name == CL_DEVICE_OPENCL_C_ALL_VERSIONS)
        return CL_DEVICE_OPENCL_C_VERSION;
    return queries_pair(name) ? queries_pair(name)->text : name;
}

static cl_uint version_query(const struct call *call)
{
    return call->id == CALL_clGetDeviceInfo ? CL_DEVICE_VERSION : CL_PLATFORM_VERSION;
}

/* A driver from before OpenCL 3.0 lacks the versioned forms, until it is made to claim that. */
static struct answer answer_versioned(struct call *call, const struct query_kind *query)
{
    cl_uint name = query->value, source = source_of(name);
    struct answer own = ask(call, name), answer = {0};
    bool is_missing = own.status == CL_INVALID_VALUE;
    if (is_missing
            ? !has_rule(name) && version_given(call, version_query(call)) < CL_MAKE_VERSION(3, 0, 0)
            : own.status || !has_rule(source))
        return own;
    own.status = CL_SUCCESS;
    if (query->form == QUERY_VERSION)
        append(&answer, &(cl_version){version_given(call, source)}, sizeof(cl_version));
    else if (name == CL_DEVICE_OPENCL_C_ALL_VERSIONS)
        answer = answer_languages(call, own);
    else
        answer = answer_versioned_names(call, name, own);
    free(own.bytes);
    return answer;
}

static bool is_versioned(const struct query_kind *query)
{
    return query->form == QUERY_NAME_VERSION || source_of(query->value) != query->value;
}

static bool takes_over(const struct call *call, const struct query_kind *query)
{
    bool is_for_platform = strstr(query->name, "CL_PLATFORM_") == query->name;
    return is_for_platform == (call->id == CALL_clGetPlatformInfo) &&
           (has_rule(source_of(query->value)) ||
            (is_versioned(query) && has_rule(version_query(call))));
}

static void around(struct call *call)
{
    const struct query_kind *query = queries_find((cl_uint)call->args[NAME]);
    if (!query || !takes_over(call, query)) {
        hook_proceed(call);
        return;
    }
    uint64_t args[SIZE + 1];
    memcpy(args, call->args, sizeof args);
    struct answer answer = is_versioned(query) ? answer_versioned(call, query)
                           : query->form == QUERY_TEXT
                               ? edit_text(ask_or_empty(call, query->value), query->value)
                               : answer_numbers(call, query->value);
    memcpy(call->args, args, sizeof args);
    if (answer.status == CL_SUCCESS)
        call_fill(call, answer.bytes, answer.size);
    else
        call_set_status(call, answer.status);
    free(answer.bytes);
    call_add_extra(call, EXTRA_ALTERED, 1);
}

static bool wants(enum call_id id)
{
    return rules->count && (id == CALL_clGetDeviceInfo || id == CALL_clGetPlatformInfo);
}

HOOK(override, .stage = STAGE_ALTER, .wants = wants, .around = around);

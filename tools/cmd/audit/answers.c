#include "cmd/audit/answers.h"

#include "common/api/opencl.h"
#include "common/settings/overrides.h"
#include "output/decode/value.h"
#include "output/words.h"
#include "trace/string_hash.h"

enum { MOST_BYTES = 16 << 10, LONGEST_TEXT = 80, MOST_ELEMENTS = 4 };

static const struct constant *constant_of(const struct answer *answer)
{
    return constants_find(answer->of_platform ? GROUP_platform_info : GROUP_device_info,
                          answer->query);
}

static void drop(struct answers *answers, size_t index)
{
    g_bytes_unref(answers->at[index].bytes);
    memmove(&answers->at[index], &answers->at[index + 1],
            (--answers->count - index) * sizeof *answers->at);
}

void answers_add(struct answers *answers, const struct walk *walk, const struct ocltrace_call *call,
                 uint64_t order)
{
    const struct ocltrace_value *value = ocltrace_arg_by_role(call, ROLE_ANSWER);
    struct answer answer = {.query = (uint32_t)ocltrace_arg_by_role(call, ROLE_QUERY)->number,
                            .of_platform = g_str_equal(call->function->name, "clGetPlatformInfo"),
                            .status = call->status,
                            .pointer_bytes = walk->process->pointer_bytes == 4 ? 4 : 8,
                            .order = order};
    const struct constant *known = constant_of(&answer);
    if ((!call->failed && !value->bytes) || (known && known->type.form == FORM_OBJECT))
        return;
    for (size_t i = 0; i < answers->count; i++)
        if (answers->at[i].query == answer.query)
            drop(answers, i);
    if (answers->count == ANSWERS_KEPT)
        drop(answers, 0);
    answer.bytes = g_bytes_new(value->bytes, value->bytes ? MIN(value->count, MOST_BYTES) : 0);
    answers->at[answers->count++] = answer;
}

void answers_clear(struct answers *answers)
{
    while (answers->count)
        drop(answers, 0);
}

GPtrArray *answers_newest(const struct answers *device, const struct answers *platform)
{
    GPtrArray *list = g_ptr_array_new();
    size_t own = device->count, shared = platform ? platform->count : 0;
    while (list->len < ANSWERS_KEPT && own + shared) {
        bool is_own =
            !shared || (own && device->at[own - 1].order > platform->at[shared - 1].order);
        g_ptr_array_add(list, (void *)(is_own ? &device->at[--own] : &platform->at[--shared]));
    }
    return list;
}

const char *answer_name(const struct answer *answer)
{
    const struct constant *known = constant_of(answer);
    return known ? known->name : words_intern("0x%x", answer->query);
}

const char *answer_text(const struct answer *answer)
{
    gsize size;
    const char *text = g_bytes_get_data(answer->bytes, &size);
    return words_intern("%.*s", (int)size, size ? text : "");
}

uint64_t answer_number(const struct answer *answer)
{
    gsize size;
    uint64_t number = 0;
    const void *bytes = g_bytes_get_data(answer->bytes, &size);
    if (size)
        memcpy(&number, bytes, MIN(size, sizeof number));
    return number;
}

static GPtrArray *names_of(const struct answer *answer)
{
    GPtrArray *names = g_ptr_array_new();
    const struct query_kind *kind = queries_find(answer->query);
    if (kind && kind->form == QUERY_NAME_VERSION) {
        gsize size;
        const cl_name_version *entries = g_bytes_get_data(answer->bytes, &size);
        for (size_t i = 0; i < size / sizeof *entries; i++)
            words_addf(names, "%.*s", (int)sizeof entries->name, entries[i].name);
        return names;
    }
    const char *text = answer_text(answer);
    for (struct rule_name list = {text, (int)strlen(text)}, name;
         (name = overrides_next_name(&list)).length;)
        words_addf(names, "%.*s", name.length, name.text);
    return names;
}

bool answer_has_name(const struct answer *answer, const char *name)
{
    g_autoptr(GPtrArray) names = names_of(answer);
    return g_ptr_array_find(names, string_intern(name), NULL);
}

const char *answer_shown(const struct answer *answer)
{
    if (answer->status)
        return words_intern("the error %s", words_status(answer->status));
    const struct query_pair *pair = queries_pair(answer->query);
    gsize size;
    const unsigned char *bytes = g_bytes_get_data(answer->bytes, &size);
    if (pair && pair->text == CL_DEVICE_EXTENSIONS && size > LONGEST_TEXT) {
        g_autoptr(GPtrArray) names = names_of(answer);
        return words_intern("%s, %s cl_khr_fp64", words_count(names->len, "extension"),
                            answer_has_name(answer, "cl_khr_fp64") ? "with" : "without");
    }
    const struct constant *known = constant_of(answer);
    struct value_type type = known ? known->type : (struct value_type){.form = FORM_DATA};
    bool is_text = type.form == FORM_TEXT || type.form == FORM_NAME_VERSION;
    g_autoptr(GString) text = g_string_new(NULL);
    struct value_writer writer = {text,
                                  {.limit = is_text ? LONGEST_TEXT : MOST_ELEMENTS},
                                  .pointer_bytes = answer->pointer_bytes};
    if (!size || type.form == FORM_ADDRESS)
        return size ? "an address" : "nothing";
    value_bytes(&writer, type, bytes, size);
    bool is_bracketed = !type.is_list && *text->str == '[';
    return words_intern("%.*s", (int)text->len - 2 * is_bracketed, text->str + is_bracketed);
}

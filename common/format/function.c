#include "common/format/function.h"

#include "common/containers/heap.h"
#include "common/format/format.h"

enum { WORD_NAME, WORD_WIRE, WORD_STYLE, WORD_GROUP, WORD_ROLE, WORD_DIRECTION, WORD_COUNT };
enum { LONGEST_NAME = 128 };

struct function {
    struct ocltrace_function public;
    struct ocltrace_param params[OCLTRACE_MAX_ARGS];
    char *texts[OCLTRACE_MAX_ARGS + 2]; /* the name, and each description cut into words */
    size_t text_count;
};

/* A word from a later version reads as the fallback. */
static unsigned find_word(const char *word, const char *const *words, unsigned count,
                          unsigned fallback)
{
    for (unsigned i = 0; i < count; i++)
        if (*word == *words[i] && strcmp(word, words[i]) == 0)
            return i;
    return fallback;
}

/* Names of functions, parameters and groups are identifiers, so they are safe to show anywhere. */
static bool is_identifier(const char *text)
{
    size_t length = 0;
    for (char c; (c = text[length]) == '_' || (c >= '0' && c <= '9') ||
                 ((c | 32) >= 'a' && (c | 32) <= 'z');)
        length++;
    return length > 0 && length <= LONGEST_NAME && text[length] == '\0';
}

static char *keep_text(struct function *function, const char *text)
{
    return function->texts[function->text_count++] = heap_copy(text, strlen(text) + 1);
}

static bool parse_param(struct function *function, const char *text, struct ocltrace_param *param)
{
    char *words[WORD_COUNT], *rest = keep_text(function, text);
    for (size_t i = 0; i < WORD_COUNT; i++)
        words[i] = strsep(&rest, " ");
    if (!words[WORD_COUNT - 1] || !is_identifier(words[WORD_NAME]) ||
        !is_identifier(words[WORD_GROUP]))
        return false;
    *param = (struct ocltrace_param){
        .name = words[WORD_NAME],
        .group = words[WORD_GROUP],
        .wire = find_word(words[WORD_WIRE], api_wire_words, WIRE_COUNT, WIRE_COUNT),
        .style = find_word(words[WORD_STYLE], api_style_words, STYLE_COUNT, STYLE_UINT),
        .role = find_word(words[WORD_ROLE], api_role_words, ROLE_COUNT, ROLE_NONE),
        .out = strcmp(words[WORD_DIRECTION], "out") == 0,
    };
    return param->wire != WIRE_COUNT;
}

static bool parse_params(struct function *function, const struct ocltrace_note *note)
{
    struct ocltrace_function *public = &function->public;
    memset(public->role_index, -1, sizeof public->role_index);
    const struct ocltrace_field *field = NULL;
    while ((field = ocltrace_field(note, "argument", field))) {
        unsigned index = public->param_count++;
        if (index == OCLTRACE_MAX_ARGS ||
            !parse_param(function, field->text, &function->params[index]))
            return false;
        enum api_role role = function->params[index].role;
        if (role != ROLE_NONE && public->role_index[role] < 0)
            function->public.role_index[role] = (int)index;
    }
    return parse_param(function, ocltrace_text(note, "result"), &public->result);
}

struct ocltrace_function *function_from_note(const struct ocltrace_note *note)
{
    uint64_t kind = ocltrace_number(note, "kind");
    const char *name = ocltrace_text(note, "name");
    if (kind < RECORD_FIRST_CALL || kind >= OCLTRACE_MAX_FUNCTIONS || !is_identifier(name))
        return NULL;

    struct function *function = HEAP_NEW(struct function);
    function->public = (struct ocltrace_function){
        .name = keep_text(function, name),
        .kind = (unsigned)kind,
        .api_class =
            find_word(ocltrace_text(note, "class"), api_class_words, CLASS_COUNT, CLASS_DEVICE),
        .action =
            find_word(ocltrace_text(note, "action"), api_action_words, ACTION_COUNT, ACTION_OTHER),
        .params = function->params,
    };
    if (parse_params(function, note))
        return &function->public;
    function_free(&function->public);
    return NULL;
}

void function_free(struct ocltrace_function *public)
{
    struct function *function = (struct function *)public;
    for (size_t i = 0; function && i < function->text_count; i++)
        free(function->texts[i]);
    free(function);
}

int ocltrace_param_index(const struct ocltrace_function *function, const char *name)
{
    for (unsigned i = 0; i < function->param_count; i++)
        if (*function->params[i].name == *name && strcmp(function->params[i].name, name) == 0)
            return (int)i;
    return -1;
}

#include "common/model/object.h"

#include <string.h>

const char *const object_type_words[OBJECT_TYPE_COUNT] = {OBJECT_TYPES(API_WORD)};

enum object_type objects_type_of(const char *group)
{
    for (enum object_type type = 0; type < OBJECT_TYPE_COUNT; type++)
        if (strcmp(group, object_type_words[type]) == 0)
            return type;
    return OBJECT_OTHER;
}

void object_set_name(struct object *object)
{
    char digits[24], *first = digits + sizeof digits;
    *--first = '\0';
    for (uint64_t rest = object->number; rest; rest /= 10)
        *--first = (char)('0' + rest % 10);
    char *end = stpcpy(object->name, object_type_words[object->type]);
    *end = '#';
    stpcpy(end + 1, first);
}

void holdings_add(struct holdings *sum, const struct holdings *more)
{
    sum->memory_bytes += more->memory_bytes;
    for (size_t type = 0; type < OBJECT_TYPE_COUNT; type++)
        sum->counts[type] += more->counts[type];
}

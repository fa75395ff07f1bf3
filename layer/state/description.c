#include "state/description.h"

#include <stdlib.h>

void description_add(struct note *note, struct query query, const struct description_field *fields,
                     size_t count)
{
    for (const struct description_field *field = fields; field < fields + count; field++) {
        uint64_t number = 0;
        if (!field->width) {
            char *text = query_copy(query, field->name, NULL);
            note_text(note, field->key, text);
            free(text);
        } else if (query_into(query, field->name, field->width, &number, NULL) == CL_SUCCESS) {
            note_number(note, field->key, number);
        }
    }
}

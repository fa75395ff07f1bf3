/* Shows one value of a call, as text or as JSON. */
#pragma once

#include "common/model/objects.h"
#include "output/decode/constants.h"
#include "output/line.h"

struct value_style {
    bool json;
    bool steady;  /* leaves out addresses, times and whatever else varies between equal runs */
    size_t limit; /* on the elements or bytes shown of a list or an answer; 0 is none */
};

enum { VALUE_SHORT_LABEL = 64 };

struct value_writer {
    GString *out;
    struct value_style style;
    struct objects *objects;
    unsigned pointer_bytes;
    bool trusts_handles; /* a call that failed may have been given anything, so it names nothing new
                          */
    bool labels_devices;
    const struct ocltrace_process *process;
    const struct ocltrace_call *call; /* that is being shown */
    const char *label; /* the latest object's, if it was short enough to keep as shown */
    size_t shown_length;
    char shown_label[VALUE_SHORT_LABEL];
};

/* value.c: one element. */
void value_number(struct value_writer *writer, struct value_type type, uint64_t number);
void value_null(struct value_writer *writer);
void value_word(struct value_writer *writer, const char *word); /* a string in JSON */
void value_object(struct value_writer *writer, const struct object *object, const char *suffix);
void value_field(GString *out, const struct ocltrace_field *field, bool json); /* of a note */

/* value_list.c: what a pointer to numbers leads to. */
void value_numbers(struct value_writer *writer, struct value_type type, const uint64_t *numbers,
                   size_t count);

/* value_bytes.c: what a pointer to bytes leads to. */
void value_bytes(struct value_writer *writer, struct value_type type, const unsigned char *bytes,
                 size_t count);

/* A kernel's argument of 1, 2, 4 or 8 bytes, as text. One of unknown type shows as an integer, and
 * as a real number too if that is likely. */
enum value_scalar { SCALAR_UNKNOWN, SCALAR_SIGNED, SCALAR_UNSIGNED, SCALAR_REAL };
void value_scalar(GString *out, uint64_t bits, size_t width, enum value_scalar type);

/* The live object that a kernel's argument of a pointer's size may stand for, or NULL. */
const struct object *value_kernel_object(struct objects *objects, uint64_t bits);

/* In JSON, these enclose what is not a number. */
static inline void value_quote(struct value_writer *writer)
{
    if (writer->style.json)
        line_char(writer->out, '"');
}

/* Opens element `index` of a list. Returns false, having said so, if it is past the limit. */
static inline bool value_next_element(struct value_writer *writer, size_t index)
{
    if (index)
        line_text(writer->out, ", ");
    if (index != writer->style.limit || index == 0)
        return true;
    value_word(writer, "...");
    return false;
}

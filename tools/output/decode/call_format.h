/* Shows a process's calls as `ocltrace dump` does. */
#pragma once

#include "output/decode/value.h"

struct call_format;

/* The caller keeps `objects` up to date with objects_update(), before each call is shown. */
struct call_format *call_format_new(const struct ocltrace_process *process, struct objects *objects,
                                    struct value_style style);
void call_format_free(struct call_format *format);

/* Appends text that is safe for a terminal, with no times and no newline:
 *     clCreateBuffer(context#1, CL_MEM_READ_ONLY, 262144, NULL) = buffer#3
 * or in JSON these members, with no braces around them:
 *     "name": "clCreateBuffer", "args": {"context": "context#1", ...}, "result": "buffer#3", ... */
void call_format_append(struct call_format *format, GString *out, const struct ocltrace_call *call);

/* The name and the arguments alone. */
void call_format_unfinished(struct call_format *format, GString *out,
                            const struct ocltrace_call *call);

/* One value alone: the argument with that index, or for `param_count` the result. */
void call_format_value(struct call_format *format, GString *out, const struct ocltrace_call *call,
                       unsigned index);

/* CL_INVALID_VALUE (-30), or for a code with no name, error -9999. */
void call_format_status(GString *out, int32_t status);

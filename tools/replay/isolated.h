/* Work with a driver, in a process of its own, so that a crash or a hang is only a result. */
#pragma once

#include "common/api/api.h"

#include <glib.h>
#include <jansson.h>

typedef void isolated_work(void *context, json_t *result);

/* Returns what the work put in `result`. If the process died, or took no step for `timeout_s`
 * seconds (0: no limit), it is an object with "error" and "crashed" instead, with "hung" for a
 * hang, "is_wild" for a kernel's access far outside its memory, and with the last "kernel" and
 * "launch" if there was one. What the work prints goes to stderr. */
json_t *isolated_run(isolated_work *work, void *context, unsigned timeout_s);

/* The rest is for the work. */

json_t *isolated_result(void);

/* Ends it, with the text as the result's "error". */
G_GNUC_NORETURN G_GNUC_PRINTF(1, 2) void isolated_fail(const char *format, ...);

/* Fails with "cannot WHAT: STATUS". */
G_GNUC_PRINTF(2, 3) void isolated_check(cl_int status, const char *what, ...);

/* Tells that it is moving, and what to name if it then stops. */
void isolated_at_call(enum call_id id);
void isolated_at_launch(const char *kernel, uint64_t number);

/* What goes to stderr between the two is shown only if the process dies or hangs there, or if it is
 * ocltrace's own message. */
void isolated_hush(void);
void isolated_unhush(void);

/* For "is_wild", where kernels run on the CPU. Call it after a build: LLVM sets a handler then,
 * which lets a second thread's fault end the process before any other has seen the first. */
void isolated_watch_faults(void);

/* Has all its calls from now on recorded, as by `ocltrace run -o TRACE`. `settings` is NULL, or a
 * variable, its value, and so on up to a NULL. Call it before any driver is loaded. */
void isolated_record(const char *trace, const char *const *settings);

/* The library that OpenCL's functions are to be looked up in. */
void *isolated_loader(void);

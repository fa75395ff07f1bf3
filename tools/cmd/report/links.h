/* The attributes by which an element leads to the timeline or into a source. assets/links.js
 * follows them. Each opens with a blank, and goes within a tag. */
#pragma once

#include "cmd/report/sections.h"

/* To the longest slice of a name; `device` is an id, and `detail` such as "direction=fill". Each
 * may be NULL. With links_span() too, it is the first command from there on. */
void links_slices(GString *out, const char *name, const char *device, const char *detail);

/* To a stretch of a process's own clock, or with no length to the call at that instant. */
void links_span(const struct html_page *page, const struct ocltrace_process *process,
                struct span span);

/* The same as a whole link, unless the timeline is empty. */
void links_span_anchor(const struct html_page *page, const struct ocltrace_process *process,
                       struct span span, const char *text);

/* The id of the listing of a build's source, interned; NULL if it cannot have one. */
const char *links_source_id(const struct html_page *page, const struct build *build);

/* To a kernel's longest launch, and to its definition. All but the name may be NULL. */
void links_kernel(const struct html_page *page, const char *name, const char *device,
                  const char *code, const struct build *build);

/* To the slices that mention an object, such as "buffer#3". */
void links_object(GString *out, const struct ocltrace_process *process, const char *name);

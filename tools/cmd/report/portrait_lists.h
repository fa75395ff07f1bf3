/* A portrait's details, arguments and call site, each as a list of texts within one budget. */
#pragma once

#include "cmd/report/numbering.h"
#include "cmd/report/pieces.h"
#include "model/profile.h"
#include "model/source/sources.h"

enum { LIST_EMPTY, LIST_LEFT_OUT };

struct portrait_lists {
    struct numbering texts, lists;
    GHashTable *declared; /* the names of the kernels whose parameters are looked up */
    struct sources sources;
    struct pool *pool;
    GHashTable *by_details, *by_stack, *by_argument;
    GString *text;
};

struct portrait_lists portrait_lists_new(const struct profile *profile, bool with_sources);
void portrait_lists_clear(struct portrait_lists *lists);

/* Each gives a list's number, which is LIST_LEFT_OUT for a new one once the budget is spent. */
guint portrait_lists_details(struct portrait_lists *lists, const struct portrait *portrait);
guint portrait_lists_site(struct portrait_lists *lists, const struct portrait *portrait);
guint portrait_lists_arguments(struct portrait_lists *lists, const struct portrait *portrait,
                               const struct ocltrace_process *process);

/* How process images follow one another, and whether one is still running. */
#include "trace/process.h"

#include "trace/writers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int order_by_start(const void *left, const void *right)
{
    const struct process *a = *(struct process *const *)left, *b = *(struct process *const *)right;
    if (a->public.rank != b->public.rank)
        return ORDER(a->public.rank, b->public.rank);
    if (a->public.origin_realtime_ns != b->public.origin_realtime_ns)
        return ORDER(a->public.origin_realtime_ns, b->public.origin_realtime_ns);
    return ORDER(a->id, b->id);
}

/* A pid and the kernel's start time name a process on one host, and both survive an exec. */
static int order_by_identity(const struct process *a, const struct process *b)
{
    if (a->public.pid != b->public.pid)
        return ORDER(a->public.pid, b->public.pid);
    return a->started != b->started ? ORDER(a->started, b->started)
                                    : strcmp(a->public.host, b->public.host);
}

static gint order_by_image(gconstpointer left, gconstpointer right)
{
    const struct process *a = *(struct process *const *)left, *b = *(struct process *const *)right;
    int order = order_by_identity(a, b);
    return order ? order : ORDER(a->public.origin_raw_ns, b->public.origin_raw_ns);
}

static void link_successors(GPtrArray *processes)
{
    g_autoptr(GPtrArray) images = g_ptr_array_copy(processes, NULL, NULL);
    g_ptr_array_sort(images, order_by_image);
    const struct process *later = NULL;
    for (guint i = images->len; i-- > 0;) {
        struct process *image = images->pdata[i];
        struct ocltrace_process *public = &image->public;
        bool replaced =
            later && public->note && !public->exited && !order_by_identity(image, later);
        public->successor = replaced ? &later->public : NULL;
        public->complete = replaced ? later->public.complete : public->exited;
        later = image;
    }
}

void process_arrange(GPtrArray *processes, guint first)
{
    if (first < processes->len)
        qsort(processes->pdata + first, processes->len - first, sizeof(gpointer), order_by_start);
    for (guint i = first; i < processes->len; i++)
        ((struct process *)processes->pdata[i])->public.index = i;
    link_successors(processes);
}

/* Its letter in /proc, or 0 if it is not alive there. */
static char state_here(const struct ocltrace_process *process)
{
    enum { STATE_FIELD = 0, THREADS_FIELD = 17, STARTED_FIELD = 19 }; /* after the name */
    if (process->successor || process_of(process)->state.departure ||
        strcmp(process->host, g_get_host_name()) != 0)
        return 0;
    g_autofree char *path = g_strdup_printf("/proc/%" PRIu64 "/stat", process->pid);
    g_autofree char *line = NULL;
    const char *name_end = g_file_get_contents(path, &line, NULL, NULL) ? strrchr(line, ')') : NULL;
    if (!name_end || !name_end[1])
        return 0;
    g_auto(GStrv) fields = g_strsplit(name_end + 2, " ", STARTED_FIELD + 2);
    if (g_strv_length(fields) <= STARTED_FIELD)
        return 0;
    /* A process whose main thread has ended shows as a zombie while its other threads run. */
    bool is_dead = fields[STATE_FIELD][0] == 'Z' && strtoul(fields[THREADS_FIELD], NULL, 10) <= 1;
    if (is_dead || strtoull(fields[STARTED_FIELD], NULL, 10) != process_of(process)->started)
        return 0;
    return fields[STATE_FIELD][0];
}

bool ocltrace_is_running(const struct ocltrace_process *process)
{
    return state_here(process) != 0;
}

bool process_is_stopped(const struct ocltrace_process *public)
{
    return g_ascii_toupper(state_here(public)) == 'T';
}

bool process_is_alive(const struct ocltrace_process *public)
{
    const struct process *process = process_of(public);
    if (ocltrace_is_running(public))
        return true;
    if (public->exited || public->successor || public->signal || process->state.finished)
        return false;
    return g_str_equal(public->host, g_get_host_name())
               ? writers_has_distant_one(process->source, process->id)
               : writers_has_one(process->source, process->id);
}

#include "model/symbols/sites.h"

#include "trace/order.h"
#include "trace/string_hash.h"

enum { MOST_SITES = 1 << 20 };

KEY_FUNCTIONS(site, offsetof(struct site, kernel) + sizeof(const char *))

struct sites *sites_new(void)
{
    struct pool *pool = pool_new();
    return POOL_NEW(pool, sites, pool_list(pool), stacks_new(pool),
                    pool_table(pool, hash_site, same_site), .pool = pool);
}

void sites_free(struct sites *sites)
{
    pool_free(sites->pool);
}

/* NULL for a call with no stack. */
static struct site *site_of(struct sites *sites, const struct walk *walk, uint64_t stack,
                            const struct ocltrace_function *function, const struct kernel *kernel)
{
    const char **name = &sites->function_names[function->kind];
    *name = *name ? *name : string_intern(function->name);
    struct site wanted = {stacks_find(sites->stacks, walk->facts, stack), *name,
                          .kernel = kernel ? kernel->name : NULL};
    struct site *site = wanted.stack ? g_hash_table_lookup(sites->index, &wanted) : NULL;
    if (!site && wanted.stack && sites->list->len < MOST_SITES) {
        site = POOL_COPY(sites->pool, &wanted);
        g_hash_table_add(sites->index, site);
        g_ptr_array_add(sites->list, site);
    }
    return site;
}

static void begin(void *context, const struct walk *walk)
{
    (void)walk;
    struct sites *sites = context;
    memset(sites->function_names, 0, sizeof sites->function_names);
}

static bool wants(const struct ocltrace_function *function)
{
    return function->action == ACTION_BUILD || function->action == ACTION_WAIT;
}

static void take_event(void *sites, const struct walk *walk, const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    if (event->kind != OCLTRACE_CALL || !call->stack)
        return;
    bool launches = call->function->action == ACTION_LAUNCH;
    struct site *site = site_of(sites, walk, call->stack, call->function,
                                launches ? catalog_kernel(walk->catalog, call->kernel) : NULL);
    if (site) {
        site->calls++;
        site->host_ns += (uint64_t)(call->end_ns - call->start_ns);
    }
}

static void finished(void *sites, const struct walk *walk, const struct work *work)
{
    struct site *site = work->outcome == WORK_TIMED
                            ? site_of(sites, walk, work->stack, work->function, work->kernel)
                            : NULL;
    if (!site)
        return;
    site->device_ns += work->duration_ns * MAX(work->period, 1);
    site->doubt_ns += work->doubt_ns * MAX(work->period, 1);
    site->is_sampled |= work->period > 1;
}

struct consumer sites_consumer(struct sites *sites)
{
    return (struct consumer){sites, begin, wants, take_event, .finished = finished};
}

static int by_cost(const void *a, const void *b)
{
    const struct site *first = *(void *const *)a, *second = *(void *const *)b;
    uint64_t first_ns = MAX(first->host_ns, first->device_ns);
    uint64_t second_ns = MAX(second->host_ns, second->device_ns);
    return ORDER(second_ns, first_ns);
}

void sites_finish(struct sites *sites)
{
    g_ptr_array_sort(sites->list, by_cost);
}

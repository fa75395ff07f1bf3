/* The profile's rows: finding, sorting and freeing them. profile_figures.c fills them in. */
#include "model/profile.h"

#include "common/api/opencl.h"
#include "trace/order.h"

enum { MOST_SIZES = 256 };

/* In bytes a nanosecond: more than any link to the host carries, and than one core copies. */
enum { FASTEST_LINK = 500, FASTEST_CORE = 100 };

struct row_key {
    const void *list, *parts[2];
};

static guint hash_row_key(const void *memory)
{
    const struct row_key *key = memory;
    return g_direct_hash(key->parts[0]) * 31 + g_direct_hash(key->parts[1]);
}

static gboolean same_row_key(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct row_key)) == 0;
}

/* A new row is all zeros. */
static void *find_row(struct profile *profile, GPtrArray *list, size_t size, const void *first,
                      const void *second)
{
    struct row_key key = {list, {first, second}};
    void *row = g_hash_table_lookup(profile->rows, &key);
    if (!row) {
        row = pool_keep(profile->pool, g_malloc0(size), g_free);
        g_ptr_array_add(list, row);
        g_hash_table_insert(profile->rows, POOL_COPY(profile->pool, &key), row);
    }
    return row;
}

struct device_row *profile_device_row(struct profile *profile, const struct device *device)
{
    const struct machine_device *known = machines_device(profile->machines, device);
    const struct device *root = device ? device->root : NULL;
    const char *name = root ? root->name : "(unknown device)";
    struct device_row *row = find_row(profile, profile->devices, sizeof *row, known, name);
    if (!row->name && known)
        *row = (struct device_row){.identity = known,
                                   root,
                                   name,
                                   known->platform->facts->name,
                                   known->id,
                                   known->machine->host,
                                   .label = known->label};
    else if (!row->name)
        *row = (struct device_row){.device = root, name, "", "?", .label = "?"};
    return row;
}

struct command_row *profile_command_row(struct profile *profile, GPtrArray *list, const char *name,
                                        const struct device_row *device)
{
    struct command_row *row = find_row(profile, list, sizeof *row, name, device);
    row->name = name;
    row->device = device;
    return row;
}

struct command_row *profile_variant_row(struct profile *profile, struct command_row *kernel,
                                        const char *code)
{
    if (!kernel->variants)
        kernel->variants = pool_list(profile->pool);
    struct command_row *row = find_row(profile, kernel->variants, sizeof *row, code, kernel);
    row->name = kernel->name;
    row->device = kernel->device;
    row->code = code;
    return row;
}

struct transfer_row *profile_transfer_row(struct profile *profile, enum work_direction direction,
                                          const struct device_row *device)
{
    struct transfer_row *row =
        find_row(profile, profile->transfers, sizeof *row, work_direction_word(direction), device);
    row->direction = direction;
    row->device = device;
    return row;
}

struct call_row *profile_call_row(struct profile *profile, const char *name)
{
    struct call_row *row = find_row(profile, profile->calls, sizeof *row, name, NULL);
    row->name = name;
    return row;
}

static guint hash_size(const void *key)
{
    const struct work_size *size = key;
    return NUMBER_HASH(size->global[0], size->global[1], size->global[2], size->local[0],
                       size->local[1], size->local[2]);
}

static gboolean same_size(const void *a, const void *b)
{
    const struct work_size *first = a, *second = b;
    return first->dimensions == second->dimensions &&
           memcmp(first->global, second->global, sizeof first->global) == 0 &&
           memcmp(first->local, second->local, sizeof first->local) == 0;
}

struct size_row *profile_size_row(struct profile *profile, struct command_row *kernel,
                                  const struct work_size *size)
{
    static const struct work_size other_sizes;
    if (!kernel->sizes) {
        kernel->sizes = pool_list(profile->pool);
        kernel->size_index = pool_table(profile->pool, hash_size, same_size);
    }
    struct size_row *row = g_hash_table_lookup(kernel->size_index, size);
    if (!row && kernel->sizes->len >= MOST_SIZES) {
        size = &other_sizes;
        row = g_hash_table_lookup(kernel->size_index, size);
    }
    if (!row) {
        row = POOL_NEW(profile->pool, size_row, .size = *size);
        g_ptr_array_add(kernel->sizes, row);
        g_hash_table_insert(kernel->size_index, &row->size, row);
    }
    return row;
}

struct profile *profile_new(const struct ocltrace *trace, bool by_size)
{
    struct pool *pool = pool_new();
    struct profile *profile = pool_keep(pool, g_new(struct profile, 1), g_free);
    *profile = (struct profile){
        .processes = pool_list(pool),
        .devices = pool_list(pool),
        .transfers = pool_list(pool),
        .calls = pool_list(pool),
        .ranks = pool_list(pool),
        .kernels = pool_list(pool),
        .command_buffers = pool_list(pool),
        .other_commands = pool_list(pool),
        .builds = POOL_ARRAY(pool, struct build_cost),
        .build_groups = build_groups_new(true),
        .machines = POOL_KEEP(pool, machines_new(trace), machines_free),
        .by_size = by_size,
        .tallies = pool_list(pool),
        .shared_codes = pool_table(pool, NULL, NULL),
        .rows = pool_table(pool, hash_row_key, same_row_key),
        .pool = pool,
    };
    return profile;
}

void profile_free(struct profile *profile)
{
    build_groups_clear(&profile->build_groups);
    pool_free(profile->pool);
}

bool profile_copied_nothing(const struct transfer_row *row)
{
    const struct device *device = row->device ? row->device->device : NULL;
    uint64_t fastest = device && device->type & CL_DEVICE_TYPE_CPU ? FASTEST_CORE : FASTEST_LINK;
    return (row->direction == DIRECTION_MAP || row->direction == DIRECTION_UNMAP) &&
           row->accounted_bytes / fastest > tally_estimate_ns(&row->tally);
}

static int compare_tallies(const void *a, const void *b)
{
    const struct tally *first = *(void *const *)a, *second = *(void *const *)b;
    uint64_t first_ns = tally_estimate_ns(first), second_ns = tally_estimate_ns(second);
    return ORDER(second_ns, first_ns) ?: ORDER(second->count, first->count);
}

static int compare_members(const void *a, const void *b, void *offset)
{
    return ORDER(G_STRUCT_MEMBER(uint64_t, *(void *const *)b, *(size_t *)offset),
                 G_STRUCT_MEMBER(uint64_t, *(void *const *)a, *(size_t *)offset));
}

void profile_sort(GPtrArray *rows, size_t offset)
{
    g_ptr_array_sort_with_data(rows, compare_members, &offset);
}

static void add_up_processes(struct profile *profile)
{
    bool any_worked = profile->devices->len > 0;
    uint64_t first_ns = UINT64_MAX, last_ns = 0;
    EACH_PTR(const struct process_row, row, profile->processes) {
        uint64_t end_ns = row->process->origin_realtime_ns + (uint64_t)row->recorded.end_ns;
        first_ns = MIN(first_ns, end_ns - row->split.wall_ns);
        last_ns = MAX(last_ns, end_ns);
        profile->call_count += row->calls;
        profile->launches += row->launches;
        profile->peak_memory = MAX(profile->peak_memory, row->peak_memory);
        if (row->loop &&
            (!profile->loop || span_length(row->loop->span) > span_length(profile->loop->span)))
            profile->loop = row->loop;
        if (any_worked && !row->commands)
            continue;
        profile->processes_in_split++;
        profile->split.wall_ns += row->split.wall_ns;
        for (size_t phase = 0; phase < PHASE_COUNT; phase++)
            profile->split.phase_ns[phase] += row->split.phase_ns[phase];
    }
    profile->elapsed_ns = last_ns - MIN(first_ns, last_ns);
}

/* Processes come in order of rank. */
static void add_up_ranks(struct profile *profile)
{
    struct rank_row *row = NULL;
    uint64_t total_ns = 0, most_ns = 0;
    EACH_PTR(const struct process_row, member, profile->processes) {
        if (member->process->rank < 0)
            continue;
        if (!row || row->rank != member->process->rank) {
            row = POOL_NEW(profile->pool, rank_row, member->process->rank,
                           .host = member->process->host);
            g_ptr_array_add(profile->ranks, row);
        }
        uint64_t device_ns = time_split_busy_ns(&member->split);
        row->wall_ns = MAX(row->wall_ns, member->split.wall_ns);
        row->launches += member->launches;
        row->device_ns += device_ns;
        total_ns += device_ns;
        most_ns = MAX(most_ns, row->device_ns);
    }
    profile_sort(profile->ranks, offsetof(struct rank_row, device_ns));
    profile->mean_rank_ns = total_ns / MAX(profile->ranks->len, 1);
    if (profile->mean_rank_ns)
        profile->imbalance = (double)most_ns / (double)profile->mean_rank_ns - 1;
}

const struct ending *profile_sickest(const struct profile *profile)
{
    const struct ending *sickest = NULL;
    EACH_PTR(const struct process_row, row, profile->processes)
        if (row->ending.kind > (sickest ? sickest->kind : ENDING_PLAIN))
            sickest = &row->ending;
    return sickest;
}

struct tally profile_all_kernels(const struct profile *profile)
{
    struct tally all = {0};
    EACH_PTR(struct device_row, row, profile->devices)
        tally_merge_sums(&all, &row->kernels);
    return all;
}

struct tally profile_all_work(const struct profile *profile)
{
    struct tally all = profile_all_kernels(profile);
    EACH_PTR(struct device_row, row, profile->devices)
        tally_merge_sums(&all, &row->transfers);
    return all;
}

static void sort_parts(const struct command_row *kernel)
{
    if (kernel->sizes)
        g_ptr_array_sort(kernel->sizes, compare_tallies);
    if (kernel->variants)
        g_ptr_array_sort(kernel->variants, compare_tallies);
}

void profile_finish(struct profile *profile)
{
    add_up_processes(profile);
    add_up_ranks(profile);
    EACH_PTR(const struct device_row, row, profile->devices)
        profile->estimated_count += row->kernels.estimated_count + row->transfers.estimated_count;
    GPtrArray *lists[] = {profile->devices, profile->kernels, profile->command_buffers,
                          profile->other_commands, profile->transfers};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_sort(lists[i], compare_tallies);
    EACH_PTR(const struct command_row, kernel, profile->kernels) {
        sort_parts(kernel);
        EACH_PTR(const struct command_row, variant, kernel->variants) {
            sort_parts(variant);
            if (profile_has_variants(kernel))
                g_hash_table_add(profile->shared_codes, (void *)variant->code);
        }
    }
    EACH_PTR(struct tally, tally, profile->tallies)
        tally_choose_durations(tally);
    profile_sort(profile->calls, offsetof(struct call_row, total_ns));
    EACH_VAL(const struct build_cost, cost, profile->builds) {
        build_groups_add(&profile->build_groups, cost, NULL);
        profile->build_count += cost->build->count;
        profile->failed_builds += cost->build->status == BUILD_ERROR ? cost->build->count : 0;
    }
    EACH_PTR(const struct build_group, group, profile->build_groups.list)
        profile->rebuilds_ns += group->rebuilds_ns;
    profile->rebuilds_ns = MIN(profile->rebuilds_ns, profile->split.phase_ns[PHASE_BUILDS]);
    profile_sort(profile->build_groups.list, offsetof(struct build_group, total_ns));
}

#include "cmd/top/row.h"

#include "model/sampling.h"
#include "trace/containers.h"

struct sums {
    uint64_t commands, bytes, timed, device_ns, doubt_ns;
};

struct share {
    struct activity_row *row;
    const GHashTable *owner;
    struct sums read, unread;
    GPtrArray *figures; /* until they are settled */
};

void row_clear(struct activity_row *row)
{
    recent_clear(&row->commands);
    recent_clear(&row->bytes);
    recent_clear(&row->timed);
    recent_clear(&row->device_ns);
}

static void free_share(void *memory)
{
    struct share *share = memory;
    share->row->latest = NULL;
    g_free(share);
}

GHashTable *row_shares_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free_share);
}

static struct share *share_of(struct activity_row *row, GHashTable *shares)
{
    if (row->latest && row->latest->owner == shares)
        return row->latest;
    if (!(row->latest = g_hash_table_lookup(shares, row)))
        g_hash_table_insert(shares, row, row->latest = NEW(share, row, .owner = shares));
    return row->latest;
}

void row_add_commands(struct activity_row *row, GHashTable *shares, int64_t time_ns, uint64_t count,
                      uint64_t bytes)
{
    struct sums *read = &share_of(row, shares)->read;
    recent_add(&row->commands, time_ns, count);
    if (bytes)
        recent_add(&row->bytes, time_ns, bytes);
    read->commands += count;
    read->bytes += bytes;
}

void row_add_time(struct activity_row *row, GHashTable *shares, int64_t end_ns,
                  const struct work *work)
{
    struct sums *read = &share_of(row, shares)->read;
    uint64_t weight = MAX(work->period, 1);
    recent_add(&row->timed, end_ns, weight);
    recent_add(&row->device_ns, end_ns, weight * work->duration_ns);
    row->doubt_ns += weight * work->doubt_ns;
    row->is_sampled |= weight > 1;
    read->timed += weight;
    read->device_ns += weight * work->duration_ns;
    read->doubt_ns += weight * work->doubt_ns;
}

void row_take_figures(struct activity_row *row, GHashTable *shares,
                      const struct command_figures *figures)
{
    struct share *share = share_of(row, shares);
    if (!share->figures)
        share->figures = g_ptr_array_new();
    g_ptr_array_add(share->figures, (void *)figures);
}

/* By the number of their row of commands. */
static GHashTable *samples_of(const struct figures *figures)
{
    GHashTable *all =
        g_hash_table_new_full(number_hash, g_int64_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    EACH_ROW(const struct sample_figures, sample, &figures->samples) {
        GPtrArray *list = g_hash_table_lookup(all, &sample->key.row_number);
        if (!list)
            g_hash_table_insert(all, (void *)&sample->key.row_number, list = g_ptr_array_new());
        g_ptr_array_add(list, (void *)sample);
    }
    return all;
}

static struct sums stored_sums(const struct share *share, GHashTable *samples)
{
    struct sums sums = {0};
    struct tally tally = {0};
    GHashTable *sampling = sampling_new();
    EACH_PTR(const struct command_figures, figures, share->figures) {
        sums.commands += figures->tally.count + figures->replayed;
        sums.bytes += figures->transfer.bytes;
        tally_merge(&tally, &figures->tally);
        const GPtrArray *list = g_hash_table_lookup(samples, &figures->number);
        for (guint i = 0; list && i < list->len; i++) {
            const struct sample_figures *sample = list->pdata[i];
            sampling_add(sampling, &tally, sample->key.group, &sample->sample);
        }
    }
    sampling_finish(sampling);
    sums.timed = tally_accounted(&tally);
    sums.device_ns = tally_estimate_ns(&tally);
    sums.doubt_ns = tally_doubt_ns(&tally);
    share->row->is_sampled |= tally.estimated_count > 0;
    tally_clear(&tally);
    return sums;
}

/* The totals of a live process may be behind what has been read. */
static void make_up(uint64_t *total, uint64_t *unread, uint64_t read, uint64_t stored)
{
    *total -= *unread;
    *unread = MAX(stored, read) - read;
    *total += *unread;
}

void row_settle(GHashTable *shares, const struct figures *figures)
{
    g_autoptr(GHashTable) samples = samples_of(figures);
    GHashTableIter each;
    g_hash_table_iter_init(&each, shares);
    for (struct share *share; g_hash_table_iter_next(&each, NULL, (void **)&share);) {
        if (!share->figures)
            continue;
        struct activity_row *row = share->row;
        struct sums stored = stored_sums(share, samples), *read = &share->read,
                    *unread = &share->unread;
        make_up(&row->commands.total, &unread->commands, read->commands, stored.commands);
        make_up(&row->bytes.total, &unread->bytes, read->bytes, stored.bytes);
        make_up(&row->timed.total, &unread->timed, read->timed, stored.timed);
        make_up(&row->device_ns.total, &unread->device_ns, read->device_ns, stored.device_ns);
        make_up(&row->doubt_ns, &unread->doubt_ns, read->doubt_ns, stored.doubt_ns);
        g_clear_pointer(&share->figures, g_ptr_array_unref);
    }
}

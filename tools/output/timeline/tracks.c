#include "output/timeline/tracks.h"

#include "output/safe.h"
#include "output/timeline/lanes.h"
#include "trace/privacy.h"

#include <inttypes.h>

struct queue {
    uint64_t number;
    GPtrArray *lanes;
    GPtrArray *tracks; /* one for each lane */
};

struct tracks {
    const struct timeline_process *process;
    const struct timeline_sink *sink;
    unsigned *last_id;
    struct pool *pool;
    GHashTable *threads, *queues;
    struct track *latest_thread, *memory;
    struct queue *latest_queue;
};

struct tracks *tracks_new(struct pool *pool, const struct timeline_process *process,
                          const struct timeline_sink *sink, unsigned *last_id)
{
    return POOL_NEW(pool, tracks, process, sink, last_id, pool, pool_table(pool, NULL, NULL),
                    .queues = pool_table(pool, number_hash, g_int64_equal));
}

G_GNUC_PRINTF(3, 4)
static struct track *add(struct tracks *tracks, struct track model, const char *format, ...)
{
    SAFE_FORMAT(name, format);
    struct track *track = POOL_COPY(tracks->pool, &model);
    track->id = ++*tracks->last_id;
    track->process = tracks->process;
    track->name = pool_keep(tracks->pool, g_steal_pointer(&name), g_free);
    if (tracks->sink->track)
        tracks->sink->track(tracks->sink->context, track);
    return track;
}

struct track *tracks_for_thread(struct tracks *tracks, const struct ocltrace_thread *thread)
{
    if (tracks->latest_thread && tracks->latest_thread->number == thread->number)
        return tracks->latest_thread;
    void *key = GUINT_TO_POINTER(thread->number);
    struct track *track = g_hash_table_lookup(tracks->threads, key);
    if (!track) {
        struct track model = {.kind = TRACK_THREAD, .number = thread->number, .thread = thread};
        g_autofree char *name = g_strdup(thread->name);
        if (privacy_hides_arguments(tracks->process->walk->process))
            privacy_cut_thread_name(name, strlen(name));
        track = add(tracks, model, *name ? "thread %u (%s)" : "thread %u%s", thread->number, name);
        g_hash_table_insert(tracks->threads, key, track);
    }
    return tracks->latest_thread = track;
}

struct track *tracks_for_memory(struct tracks *tracks)
{
    if (!tracks->memory)
        tracks->memory = add(tracks, (struct track){.kind = TRACK_MEMORY}, "OpenCL memory");
    return tracks->memory;
}

struct track *tracks_for_command(struct tracks *tracks, const struct work *work, struct span span)
{
    struct queue *queue = tracks->latest_queue;
    if (!queue || queue->number != work->queue)
        queue = g_hash_table_lookup(tracks->queues, &work->queue);
    if (!queue) {
        queue = POOL_NEW(tracks->pool, queue, work->queue,
                         POOL_KEEP(tracks->pool, lanes_new(), g_ptr_array_unref),
                         pool_list(tracks->pool));
        g_hash_table_insert(tracks->queues, &queue->number, queue);
    }
    tracks->latest_queue = queue;
    unsigned lane = work->outcome == WORK_TIMED ? lanes_place(queue->lanes, span) : 0;
    while (lane >= queue->tracks->len) {
        const struct machine_device *device =
            machines_device(tracks->process->machines, work->device);
        struct track model = {TRACK_QUEUE, .number = work->queue, .lane = queue->tracks->len,
                              .device = device};
        g_ptr_array_add(queue->tracks,
                        add(tracks, model, "queue#%" PRIu64 " on %.200s (%s)", work->queue,
                            work->device ? work->device->name : "an unknown device",
                            device ? device->id : "?"));
    }
    return queue->tracks->pdata[lane];
}

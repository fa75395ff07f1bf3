#include "output/timeline/tracks.h"

#include "output/safe.h"
#include "output/timeline/lanes.h"
#include "trace/number_hash.h"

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
    GPtrArray *all;
    GHashTable *threads, *queues;
    struct track *latest_thread, *memory;
};

static void free_track(void *memory)
{
    struct track *track = memory;
    g_free((char *)track->name);
    g_free(track);
}

static void free_queue(void *memory)
{
    struct queue *queue = memory;
    g_ptr_array_unref(queue->lanes);
    g_ptr_array_unref(queue->tracks);
    g_free(queue);
}

struct tracks *tracks_new(const struct timeline_process *process, const struct timeline_sink *sink,
                          unsigned *last_id)
{
    struct tracks *tracks = g_new(struct tracks, 1);
    *tracks = (struct tracks){
        .process = process,
        .sink = sink,
        .last_id = last_id,
        .all = g_ptr_array_new_with_free_func(free_track),
        .threads = g_hash_table_new(NULL, NULL),
        .queues = g_hash_table_new_full(number_hash, g_int64_equal, NULL, free_queue),
    };
    return tracks;
}

void tracks_free(struct tracks *tracks)
{
    g_hash_table_unref(tracks->queues);
    g_hash_table_unref(tracks->threads);
    g_ptr_array_unref(tracks->all);
    g_free(tracks);
}

G_GNUC_PRINTF(3, 4)
static struct track *add(struct tracks *tracks, struct track model, const char *format, ...)
{
    SAFE_FORMAT(name, format);
    struct track *track = g_memdup2(&model, sizeof model);
    track->id = ++*tracks->last_id;
    track->process = tracks->process;
    track->name = g_steal_pointer(&name);
    g_ptr_array_add(tracks->all, track);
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
        track = add(tracks, model, *thread->name ? "thread %u (%s)" : "thread %u%s", thread->number,
                    thread->name);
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
    struct queue *queue = g_hash_table_lookup(tracks->queues, &work->queue);
    if (!queue) {
        queue = g_new(struct queue, 1);
        *queue = (struct queue){work->queue, lanes_new(), g_ptr_array_new()};
        g_hash_table_insert(tracks->queues, &queue->number, queue);
    }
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

/* Chrome's Trace Event Format: one JSON object, with an event on each line. */
#include "cmd/export/formats.h"

#include "model/warnings.h"
#include "output/line.h"
#include "output/timeline/details.h"
#include "output/timeline/lanes.h"

#include <inttypes.h>

enum { FIRST_QUEUE_RANK = 1 << 24 };

struct chrome {
    struct atomic_file *output;
    bool has_events;
    unsigned placed_track; /* the track that `place` is for */
    GString *place;
};

static inline GString *open_event(struct chrome *chrome)
{
    GString *out = chrome->output->buffer;
    if (chrome->has_events)
        line_char(out, ',');
    chrome->has_events = true;
    line_text(out, "\n{\"ph\":\"");
    return out;
}

static void put_microseconds(GString *out, int64_t ns)
{
    line_unsigned(out, (uint64_t)ns / 1000);
    line_char(out, '.');
    line_digits(out, (uint64_t)ns % 1000, 3);
}

/* A track's name and its rank among its like; with a `tid` of 0, a process's. */
static void describe(struct chrome *chrome, uint32_t pid, unsigned tid, const char *name,
                     uint64_t rank)
{
    static const char head[] = "M\",\"pid\":%u,\"tid\":%u,\"name\":\"%s_%s\",\"args\":{\"%s\":";
    const char *thing = tid ? "thread" : "process";
    GString *out = open_event(chrome);
    g_string_append_printf(out, head, pid, tid, thing, "name", "name");
    line_json_string(out, name, strlen(name));
    line_text(out, "}}");
    g_string_append_printf(open_event(chrome), head, pid, tid, thing, "sort_index", "sort_index");
    g_string_append_printf(out, "%" PRIu64 "}}", rank);
}

static void take_process(void *chrome, const struct timeline_process *process)
{
    describe(chrome, process->pid, 0, process->name, process->number);
}

static void take_track(void *chrome, struct track *track)
{
    if (track->kind == TRACK_MEMORY)
        return;
    g_autofree char *name = track->lane
                                ? g_strdup_printf("%s, lane %u", track->name, track->lane + 1)
                                : g_strdup(track->name);
    describe(chrome, track->process->pid, track->id, name,
             track->kind == TRACK_THREAD
                 ? track->number
                 : FIRST_QUEUE_RANK + track->number * LANES_MOST + track->lane);
}

static void put_place(struct chrome *chrome, const struct track *track, int64_t time_ns)
{
    GString *place = chrome->place, *out = chrome->output->buffer;
    if (chrome->placed_track != track->id) {
        chrome->placed_track = track->id;
        g_string_assign(place, "\",\"pid\":");
        line_unsigned(place, track->process->pid);
        line_text(place, ",\"tid\":");
        line_unsigned(place, track->id);
        line_text(place, ",\"ts\":");
    }
    line_bytes(out, place->str, place->len);
    put_microseconds(out, time_ns);
}

static void take_slice(void *context, const struct slice *slice)
{
    struct chrome *chrome = context;
    GString *out = open_event(chrome);
    bool is_instant = slice_is_instant(slice);
    line_char(out, is_instant ? 'i' : 'X');
    put_place(chrome, slice->track, slice->start_ns);
    if (!is_instant) {
        line_text(out, ",\"dur\":");
        put_microseconds(out, slice->end_ns - slice->start_ns);
    }
    line_text(out, ",\"cat\":");
    line_bytes(out, slice->category->json->str, slice->category->json->len);
    line_text(out, ",\"name\":");
    line_bytes(out, slice->name->json->str, slice->name->json->len);
    if (slice->link && !is_instant) {
        line_text(out, ",\"bind_id\":\"");
        line_hex(out, slice->link);
        line_text(out, slice->work ? "\",\"flow_in\":true" : "\",\"flow_out\":true");
    }
    line_text(out, ",\"args\":");
    details_append(out, slice);
    line_char(out, '}');
    atomic_file_drain(chrome->output);
}

static void take_memory(void *chrome, struct track *track, int64_t time_ns, uint64_t bytes)
{
    GString *out = open_event(chrome);
    line_char(out, 'C');
    put_place(chrome, track, time_ns);
    line_text(out, ",\"name\":");
    line_json_string(out, track->name, strlen(track->name));
    line_text(out, ",\"args\":{\"bytes\":");
    line_unsigned(out, MIN(bytes, INT64_MAX));
    line_text(out, "}}");
}

static struct timeline_sink open_chrome(struct pool *pool, struct atomic_file *output)
{
    struct chrome *chrome = POOL_NEW(pool, chrome, .output = output, .place = pool_string(pool));
    line_text(output->buffer, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    return (struct timeline_sink){.context = chrome,
                                  .wants_json = true,
                                  .demangles = true,
                                  .process = take_process,
                                  .track = take_track,
                                  .slice = take_slice,
                                  .memory = take_memory};
}

static void close_chrome(void *context, const GArray *warnings)
{
    struct chrome *chrome = context;
    GString *out = chrome->output->buffer;
    line_text(out, "\n],\"otherData\":{\"warnings\":[");
    for (guint i = 0; i < warnings->len; i++) {
        const char *message = g_array_index(warnings, struct warning, i).message;
        line_text(out, i ? "," : "");
        line_json_string(out, message, strlen(message));
    }
    line_text(out, "]}}\n");
}

const struct export_format chrome_format = {
    "chrome", {".json"}, open_chrome, .close = close_chrome};

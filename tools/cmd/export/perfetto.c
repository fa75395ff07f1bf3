/* Perfetto's own format: a Trace of TracePackets with TrackEvents, all on one sequence. The
 * numbers below are those of its perfetto_trace.proto. */
#include "cmd/export/formats.h"

#include "cmd/export/protobuf.h"
#include "model/warnings.h"
#include "output/safe.h"
#include "output/timeline/details.h"

#include <unistd.h>

enum { TRACE_PACKET = 1 };
enum {
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE_ID = 10,
    PACKET_TRACK_EVENT = 11,
    PACKET_INTERNED_DATA = 12,
    PACKET_SEQUENCE_FLAGS = 13,
    PACKET_TRACK_DESCRIPTOR = 60,
};
enum { SEQUENCE_CLEARED = 1, SEQUENCE_NEEDS_STATE = 2 };
enum { INTERNED_CATEGORIES = 1, INTERNED_EVENT_NAMES = 2, INTERNED_ANNOTATION_NAMES = 3 };
enum { ENTRY_IID = 1, ENTRY_NAME = 2 };
enum {
    DESCRIPTOR_UUID = 1,
    DESCRIPTOR_NAME = 2,
    DESCRIPTOR_PROCESS = 3,
    DESCRIPTOR_THREAD = 4,
    DESCRIPTOR_PARENT_UUID = 5,
    DESCRIPTOR_COUNTER = 8,
};
enum { PROCESS_PID = 1, PROCESS_NAME = 6 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };
enum { COUNTER_UNIT = 3, UNIT_BYTES = 3 };
enum {
    EVENT_CATEGORY_IID = 3,
    EVENT_ANNOTATION = 4,
    EVENT_TYPE = 9,
    EVENT_NAME_IID = 10,
    EVENT_TRACK_UUID = 11,
    EVENT_NAME = 23,
    EVENT_COUNTER_VALUE = 30,
    EVENT_FLOW_ID = 47,
    EVENT_TERMINATING_FLOW_ID = 48,
};
enum event_type { TYPE_BEGIN = 1, TYPE_END = 2, TYPE_INSTANT = 3, TYPE_COUNTER = 4 };
enum { ANNOTATION_NAME_IID = 1, ANNOTATION_UINT = 3, ANNOTATION_STRING = 6 };

enum { LONGEST_NUMBER = 18 };

/* Where the contents of a packet, and of the one message in it, start. */
struct packet {
    size_t start, message;
};

/* Tracks have even uuids and processes odd ones; 1 is for the warnings. */
static uint64_t uuid_of_track(const struct track *track)
{
    return 2 * (uint64_t)track->id;
}

static uint64_t uuid_of_process(unsigned number)
{
    return 2 * (uint64_t)number + 1;
}

static inline size_t open_sequenced(GString *out, unsigned flags)
{
    char *end = protobuf_put_pair(line_room(out, 3 * PROTOBUF_LONGEST_PAIR), TRACE_PACKET,
                                  PROTOBUF_SIZED, 0);
    size_t start = (size_t)(end - out->str);
    end = protobuf_put_pair(end, PACKET_SEQUENCE_ID, PROTOBUF_VARINT, 1);
    line_end_at(out, flags ? protobuf_put_pair(end, PACKET_SEQUENCE_FLAGS, PROTOBUF_VARINT, flags)
                           : end);
    return start;
}

static struct packet open_descriptor(GString *out, uint64_t uuid)
{
    size_t start = open_sequenced(out, 0);
    struct packet packet = {start, protobuf_open(out, PACKET_TRACK_DESCRIPTOR)};
    protobuf_number(out, DESCRIPTOR_UUID, uuid);
    return packet;
}

static inline struct packet open_event(GString *out, enum event_type type, uint64_t uuid,
                                       int64_t time_ns)
{
    size_t start = open_sequenced(out, SEQUENCE_NEEDS_STATE);
    char *end = line_room(out, 4 * PROTOBUF_LONGEST_PAIR);
    end = protobuf_put_pair(end, PACKET_TIMESTAMP, PROTOBUF_VARINT, (uint64_t)time_ns);
    end = protobuf_put_pair(end, PACKET_TRACK_EVENT, PROTOBUF_SIZED, 0);
    struct packet packet = {start, (size_t)(end - out->str)};
    end = protobuf_put_pair(end, EVENT_TYPE, PROTOBUF_VARINT, type);
    line_end_at(out, protobuf_put_pair(end, EVENT_TRACK_UUID, PROTOBUF_VARINT, uuid));
    return packet;
}

static inline void close_packet(GString *out, struct packet packet)
{
    protobuf_close(out, packet.message);
    protobuf_close(out, packet.start);
}

/* A label can be used in any of the three roles. */
static void take_label(void *output, const struct label *label)
{
    GString *out = ((struct atomic_file *)output)->buffer;
    size_t start = open_sequenced(out, SEQUENCE_NEEDS_STATE);
    struct packet packet = {start, protobuf_open(out, PACKET_INTERNED_DATA)};
    for (unsigned role = INTERNED_CATEGORIES; role <= INTERNED_ANNOTATION_NAMES; role++) {
        size_t entry = protobuf_open(out, role);
        protobuf_number(out, ENTRY_IID, label->id);
        protobuf_text(out, ENTRY_NAME, label->text->str);
        protobuf_close(out, entry);
    }
    close_packet(out, packet);
}

static void take_process(void *output, const struct timeline_process *process)
{
    GString *out = ((struct atomic_file *)output)->buffer;
    struct packet packet = open_descriptor(out, uuid_of_process(process->number));
    size_t description = protobuf_open(out, DESCRIPTOR_PROCESS);
    protobuf_number(out, PROCESS_PID, process->pid);
    protobuf_text(out, PROCESS_NAME, process->name);
    protobuf_close(out, description);
    close_packet(out, packet);
}

/* Perfetto shows tracks of one name, here a queue's lanes, as one. */
static void take_track(void *output, struct track *track)
{
    GString *out = ((struct atomic_file *)output)->buffer;
    struct packet packet = open_descriptor(out, uuid_of_track(track));
    if (track->kind == TRACK_THREAD) {
        size_t description = protobuf_open(out, DESCRIPTOR_THREAD);
        protobuf_number(out, THREAD_PID, track->process->pid);
        protobuf_number(out, THREAD_TID, track->thread->tid);
        protobuf_text(out, THREAD_NAME, track->name);
        protobuf_close(out, description);
    } else {
        protobuf_number(out, DESCRIPTOR_PARENT_UUID, uuid_of_process(track->process->number));
        protobuf_text(out, DESCRIPTOR_NAME, track->name);
    }
    if (track->kind == TRACK_MEMORY) {
        size_t description = protobuf_open(out, DESCRIPTOR_COUNTER);
        protobuf_number(out, COUNTER_UNIT, UNIT_BYTES);
        protobuf_close(out, description);
    }
    close_packet(out, packet);
}

struct annotator {
    struct details_writer writer;
    size_t annotation, value;
};

static void open_annotation(struct details_writer *writer, const struct label *key)
{
    struct annotator *annotator = (struct annotator *)writer;
    GString *out = writer->out;
    char *start = line_room(out, 3 * PROTOBUF_LONGEST_PAIR);
    const char *first = out->str;
    char *contents = protobuf_put_pair(start, EVENT_ANNOTATION, PROTOBUF_SIZED, 0);
    char *end = protobuf_put_pair(contents, ANNOTATION_NAME_IID, PROTOBUF_VARINT, key->id);
    line_end_at(out, protobuf_put_pair(end, ANNOTATION_STRING, PROTOBUF_SIZED, 0));
    annotator->annotation = (size_t)(contents - first);
    annotator->value = out->len;
}

static bool read_number(const char *text, size_t length, uint64_t *number)
{
    if (!length || length > LONGEST_NUMBER)
        return false;
    for (*number = 0; length && *text >= '0' && *text <= '9'; length--)
        *number = *number * 10 + (uint64_t)(*text++ - '0');
    return !length;
}

/* A value that proves to be a number takes the place of the string, its key and its length. */
static void close_annotation(struct details_writer *writer)
{
    const struct annotator *annotator = (struct annotator *)writer;
    GString *out = writer->out;
    uint64_t number;
    if (read_number(out->str + annotator->value, out->len - annotator->value, &number)) {
        out->len = annotator->value - 2;
        protobuf_number(out, ANNOTATION_UINT, number);
    } else {
        protobuf_close(out, annotator->value);
    }
    protobuf_close(out, annotator->annotation);
}

static void take_slice(void *output, const struct slice *slice)
{
    GString *out = ((struct atomic_file *)output)->buffer;
    uint64_t uuid = uuid_of_track(slice->track);
    bool is_instant = slice_is_instant(slice);
    details_prepare(slice);
    struct packet packet =
        open_event(out, is_instant ? TYPE_INSTANT : TYPE_BEGIN, uuid, slice->start_ns);
    protobuf_number(out, EVENT_CATEGORY_IID, slice->category->id);
    protobuf_number(out, EVENT_NAME_IID, slice->name->id);
    if (slice->link)
        protobuf_fixed64(out, slice->work ? EVENT_TERMINATING_FLOW_ID : EVENT_FLOW_ID, slice->link);
    struct annotator annotator = {.writer = {out, open_annotation, .close = close_annotation}};
    details_write(slice, &annotator.writer);
    close_packet(out, packet);
    if (!is_instant)
        close_packet(out, open_event(out, TYPE_END, uuid, slice->end_ns));
    atomic_file_drain(output);
}

static void take_memory(void *output, struct track *track, int64_t time_ns, uint64_t bytes)
{
    GString *out = ((struct atomic_file *)output)->buffer;
    struct packet packet = open_event(out, TYPE_COUNTER, uuid_of_track(track), time_ns);
    protobuf_number(out, EVENT_COUNTER_VALUE, MIN(bytes, INT64_MAX));
    close_packet(out, packet);
}

static struct timeline_sink open_perfetto(struct pool *pool G_GNUC_UNUSED,
                                          struct atomic_file *output)
{
    if (isatty(output->descriptor))
        atomic_file_abandon(output, "this format is binary, and not for a terminal");
    protobuf_close(output->buffer, open_sequenced(output->buffer, SEQUENCE_CLEARED));
    return (struct timeline_sink){.context = output,
                                  .demangles = true,
                                  .label = take_label,
                                  .process = take_process,
                                  .track = take_track,
                                  .slice = take_slice,
                                  .memory = take_memory};
}

static void close_perfetto(void *output, const GArray *warnings)
{
    GString *out = ((struct atomic_file *)output)->buffer;
    if (!warnings->len)
        return;
    struct packet packet = open_descriptor(out, uuid_of_process(0));
    protobuf_text(out, DESCRIPTOR_NAME, "Warnings");
    close_packet(out, packet);
    EACH_VAL(const struct warning, warning, warnings) {
        g_autofree char *message = safe_copy(warning->message, SAFE_LINE);
        packet = open_event(out, TYPE_INSTANT, uuid_of_process(0), 0);
        protobuf_text(out, EVENT_NAME, message);
        close_packet(out, packet);
    }
}

const struct export_format perfetto_format = {"perfetto",
                                              {".pftrace", ".perfetto-trace", ".perfetto"},
                                              open_perfetto,
                                              .close = close_perfetto};

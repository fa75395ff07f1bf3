#include "record/stream.h"

#include "os/task.h"
#include "record/process.h"

/* Chunks start small, so that thousands of brief threads and processes make a small file. */
enum { PROCESS_FACTS_CHUNK = 4 << 10, GROWTH_SHARE = 2, LONG_RECORD = 16 << 10 };

static void detach(struct stream *stream)
{
    stream->chunk = &stream->idle;
    stream->cursor = stream->limit = NULL;
}

void stream_init(struct stream *stream, enum chunk_kind kind, uint32_t number)
{
    *stream = (struct stream){.idle = {.kind = kind, .stream = number}};
    detach(stream);
}

void stream_abandon(struct stream *stream, uint32_t number)
{
    stream_init(stream, stream->idle.kind, number);
}

void stream_close(struct stream *stream)
{
    struct chunk_header *chunk = stream->chunk;
    if (chunk == &stream->idle)
        return;
    stream->idle.in_call = chunk->in_call;
    detach(stream);
    chunk->calls = (uint32_t)(stream->calls - chunk->calls_before);
    chunk_close(chunk);
}

static size_t next_size(const struct stream *stream)
{
    bool describes_process =
        stream->idle.kind == CHUNK_FACTS && stream->idle.stream == FACTS_PROCESS;
    uint64_t size = describes_process ? PROCESS_FACTS_CHUNK : stream->written / GROWTH_SHARE;
    return size < SPOOL_LARGEST_CHUNK ? (size_t)size : SPOOL_LARGEST_CHUNK;
}

bool stream_refill(struct stream *stream, size_t bytes)
{
    stream_close(stream);
    if (!process_is_recording())
        return false;
    struct chunk_header *model = &stream->idle;
    if (!model->tid)
        model->tid = task_thread(model->thread_name);
    model->base_ticks = stream->last_ticks = clock_ticks();
    model->calls_before = stream->calls;
    struct chunk_header *chunk = chunk_open(model, bytes, next_size(stream));
    if (!chunk)
        return false;

    model->sequence++;
    stream->chunk = chunk;
    stream->cursor = chunk_content(chunk);
    /* A long record may be too long for a ring, and must then take no others with it. */
    bool is_alone = bytes > LONG_RECORD && bytes > chunk->size / 2;
    stream->limit = is_alone ? stream->cursor + bytes : (uint8_t *)chunk + chunk->size;
    stream->written += chunk->size;
    stream->last_queued = 0;
    memset(stream->handles, 0, sizeof stream->handles);
    return true;
}

uint8_t *stream_put_long_number(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at = (uint8_t)value;
    return at + 1;
}

/* A handle may sit in either slot of a pair, so that two busy ones cannot evict each other. */
uint8_t *stream_put_other_handle(struct stream *stream, uint8_t *at, uintptr_t handle)
{
    uint8_t slot = stream_handle_slot(handle) ^ 1;
    if (stream->handles[slot] == handle) {
        *at = slot;
        return at + 1;
    }
    stream->next_way = (uint8_t)(stream->next_way * 5 + 1);
    bool home_is_free = slot != 1 && !stream->handles[slot ^ 1]; /* slot 0 is the home of NULL */
    slot ^= home_is_free ? 1 : stream->next_way >> 7;
    stream->handles[slot] = handle;
    stream->cursor[1] |= RECORD_DEFINES >> 8;
    *at = slot | HANDLE_DEFINE;
    return stream_put_long_number(at + 1, handle);
}

uint8_t *stream_put_long_time(struct stream *stream, uint8_t *at, uint64_t ticks)
{
    if (UNLIKELY(ticks > atomic_load_explicit(&clock_next_calibration, memory_order_relaxed)))
        clock_calibrate(process_state());
    at = stream_put_long_number(at, ticks - stream->last_ticks);
    stream->last_ticks = ticks;
    return at;
}

uint8_t *stream_widen(uint8_t *record, uint8_t *end)
{
    uint8_t *body = record + RECORD_HEAD_SIZE;
    uint32_t length = (uint32_t)(end - body);
    memmove(body + sizeof length, body, length);
    memcpy(body, &length, sizeof length);
    return end + sizeof length;
}

#include "alter/capture/reads.h"

#include "alter/capture/piece.h"
#include "os/locks.h"
#include "record/blob.h"
#include "state/callback.h"
#include "state/query.h"
#include "state/queues.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each piece leaves our memory as soon as it is in the file. */
enum { PIECE_BYTES = 32 << 20 };

struct step {
    struct step *next;
    struct reads *reads;
    cl_event event;
    uint8_t *bytes; /* NULL for the launch */
    size_t size;
    bool is_input, is_over;
};

struct reads {
    struct reads *next;
    struct plan plan;
    struct capture_name name;
    cl_command_queue queue;
    cl_uint wait_count; /* what the next command waits for */
    const cl_event *waits;
    cl_event launched;
    struct step *first, *last;
    struct chunk_header **blobs;

    pthread_mutex_t lock; /* for the plan's problem, the steps and their count */
    size_t steps_left;
    atomic_int users; /* the list of unfinished reads, callbacks to come, and polls */
};

static struct reads *_Atomic unfinished; /* changed under LOCK_OBJECTS */
static atomic_bool doubts_callbacks;

const struct plan *capture_reads_plan(const struct reads *reads)
{
    return &reads->plan;
}

cl_event capture_reads_last(const struct reads *reads)
{
    return reads->last ? reads->last->event : NULL;
}

static void append(struct reads *reads, struct step *step)
{
    step->reads = reads;
    *(reads->last ? &reads->last->next : &reads->first) = step;
    reads->last = step;
    reads->steps_left++;
    reads->wait_count = 1;
    reads->waits = &step->event;
}

/* The file keeps what they hold. */
static void release_pages(uint8_t *bytes, size_t size)
{
    size_t page = (size_t)getpagesize(), lead = -(uintptr_t)bytes % page;
    if (size > lead)
        madvise(bytes + lead, (size - lead) / page * page, MADV_DONTNEED);
}

static struct chunk_header **blob_of(struct reads *reads, size_t region, enum capture_moment moment)
{
    return &reads->blobs[2 * region + moment];
}

/* All of them come first, so that a capture which cannot fit costs no reads. */
static void open_blob(struct reads *reads, size_t index, enum capture_moment moment)
{
    size_t size = reads->plan.regions[index].size;
    struct chunk_header *blob = blob_open(capture_notes_blob(reads->name.id, index, moment), size);
    *blob_of(reads, index, moment) = blob;
    if (!blob)
        capture_plan_refuse(&reads->plan, "the trace has no room for %zu bytes", size);
    else if (size > PIECE_BYTES)
        release_pages(chunk_content(blob), size);
}

static void read_region(struct reads *reads, size_t index, enum capture_moment moment)
{
    const struct region *region = &reads->plan.regions[index];
    struct chunk_header *blob = *blob_of(reads, index, moment);
    for (size_t at = 0, size; at < region->size; at += size) {
        size = region->size - at;
        size = region->kind != REGION_IMAGE && size > PIECE_BYTES ? PIECE_BYTES : size;
        struct step *step = malloc(sizeof *step);
        if (step)
            *step = (struct step){.bytes = chunk_content(blob) + at,
                                  .size = size,
                                  .is_input = moment == CAPTURE_BEFORE};
        struct capture_piece piece = {.loader = reads->plan.loader,
                                      .queue = reads->queue,
                                      .region = region,
                                      .offset = at,
                                      .size = size,
                                      .bytes = chunk_content(blob) + at,
                                      .wait_count = reads->wait_count,
                                      .waits = reads->waits};
        cl_int status = step ? capture_piece_read(&piece, &step->event) : CL_OUT_OF_HOST_MEMORY;
        if (status != CL_SUCCESS) {
            capture_plan_refuse(&reads->plan, "the driver refuses to read its memory (%d)", status);
            free(step);
            return;
        }
        append(reads, step);
    }
}

static void for_each_region(struct reads *reads, enum capture_moment moment,
                            void (*act)(struct reads *, size_t, enum capture_moment))
{
    for (size_t i = 0; i < reads->plan.region_count && !*reads->plan.problem; i++)
        if (moment == CAPTURE_BEFORE || reads->plan.regions[i].is_written)
            act(reads, i, moment);
}

struct reads *capture_reads_begin(const struct call *launch, struct plan plan, uint32_t id)
{
    struct reads *reads = calloc(1, sizeof *reads);
    if (!reads || !(reads->blobs = calloc(2 * plan.region_count + 1, sizeof(void *)))) {
        capture_plan_free(&plan);
        free(reads);
        return NULL;
    }
    pthread_mutex_init(&reads->lock, NULL);
    reads->plan = plan;
    reads->name.id = id;
    reads->queue = call_role_pointer(launch, ROLE_QUEUE);
    reads->waits = call_role_pointer(launch, ROLE_WAIT_LIST);
    reads->wait_count = (cl_uint)launch->args[call_roles[launch->id][ROLE_WAIT_LIST] - 1];
    for_each_region(reads, CAPTURE_BEFORE, open_blob);
    for_each_region(reads, CAPTURE_AFTER, open_blob);
    for_each_region(reads, CAPTURE_BEFORE, read_region);
    return reads;
}

static void drop(struct reads *reads)
{
    if (--reads->users)
        return;
    for (struct step *step = reads->first, *next; step; step = next) {
        next = step->next;
        if (!reads->plan.loader->retired)
            DRIVER(reads->plan.loader, clReleaseEvent)(step->event);
        free(step);
    }
    capture_plan_free(&reads->plan);
    free(reads->blobs);
    free(reads);
}

static void unlist(struct reads *reads)
{
    lock_take(LOCK_OBJECTS);
    if (unfinished == reads)
        unfinished = reads->next;
    for (struct reads *other = unfinished; other; other = other->next)
        if (other->next == reads)
            other->next = reads->next;
    lock_drop(LOCK_OBJECTS);
}

static void conclude(struct reads *reads)
{
    for (size_t i = 0; i < 2 * reads->plan.region_count; i++)
        if (reads->blobs[i])
            blob_close(reads->blobs[i], !*reads->plan.problem);
    if (reads->launched)
        capture_notes_conclude(reads->name, reads->plan.problem);
    unlist(reads);
    reads->users--; /* the caller is still one */
}

/* Both the callback and a poll may come for one step. */
static void settle(struct step *step, cl_int status)
{
    struct reads *reads = step->reads;
    pthread_mutex_lock(&reads->lock);
    if (!step->is_over) {
        if (status != CL_COMPLETE)
            capture_plan_refuse(&reads->plan, "it failed, or a command before it did (%d)", status);
        else if (step->is_input &&
                 capture_objects_has_pointer(&reads->plan.allocations, step->bytes, step->size))
            capture_plan_refuse(&reads->plan, "its memory holds pointers into shared memory, which "
                                              "would lie elsewhere in a replay");
        release_pages(step->bytes, step->size);
        step->is_over = true;
        if (--reads->steps_left == 0)
            conclude(reads);
    }
    pthread_mutex_unlock(&reads->lock);
}

static cl_int status_of(const struct step *step)
{
    struct query query = ABOUT(step->reads->plan.loader, clGetEventInfo, step->event);
    return (cl_int)query_number(query, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int));
}

/* rusticl holds the event's lock here, so we ask it nothing. PoCL reports success for a command
 * behind a failed user event, so after one of those only a poll is believed. */
static void CL_CALLBACK on_over(cl_event event __attribute__((unused)), cl_int status, void *data)
{
    struct step *step = data;
    struct callback callback = callback_enter(step->reads->plan.loader);
    if (status != CL_COMPLETE || !doubts_callbacks)
        settle(step, status);
    drop(step->reads);
    callback_yield(callback);
    callback_leave(callback);
}

static void watch(struct reads *reads)
{
    const struct queue *queue = queues_find(reads->queue);
    lock_take(LOCK_OBJECTS);
    reads->next = unfinished;
    unfinished = reads;
    lock_drop(LOCK_OBJECTS);
    for (struct step *step = reads->first; step && queue && queue->backlog.has_callbacks;
         step = step->next) {
        reads->users++;
        if (DRIVER(reads->plan.loader, clSetEventCallback)(step->event, CL_COMPLETE, on_over, step))
            reads->users--;
    }
}

void capture_reads_end(struct reads *reads, cl_event launched, struct capture_name name)
{
    struct step *step = launched && !*reads->plan.problem ? calloc(1, sizeof *step) : NULL;
    reads->name = name;
    reads->launched = launched;
    reads->users = 2;
    if (step) {
        step->event = launched;
        append(reads, step);
        for_each_region(reads, CAPTURE_AFTER, read_region);
    } else {
        capture_plan_refuse(&reads->plan, "memory ran out");
        if (launched)
            DRIVER(reads->plan.loader, clReleaseEvent)(launched);
    }
    if (reads->first)
        watch(reads);
    else
        conclude(reads);
    drop(reads);
}

void capture_reads_expect_failure(void)
{
    doubts_callbacks = true;
}

bool capture_reads_any(void)
{
    return unfinished;
}

cl_event capture_reads_following(cl_event launched)
{
    if (!launched)
        return NULL;
    lock_take(LOCK_OBJECTS);
    struct reads *reads = unfinished;
    while (reads && reads->launched != launched)
        reads = reads->next;
    if (reads)
        reads->users++;
    lock_drop(LOCK_OBJECTS);
    if (!reads)
        return NULL;
    cl_event last = reads->last->event;
    DRIVER(reads->plan.loader, clRetainEvent)(last);
    drop(reads);
    return last;
}

/* The unfinished reads with the least id above `after`, with a use taken, or NULL. */
static struct reads *take_next(uint32_t after)
{
    struct reads *next = NULL;
    lock_take(LOCK_OBJECTS);
    for (struct reads *reads = unfinished; reads; reads = reads->next)
        if (reads->name.id > after && (!next || reads->name.id < next->name.id))
            next = reads;
    if (next)
        next->users++;
    lock_drop(LOCK_OBJECTS);
    return next;
}

void capture_reads_poll(void)
{
    uint32_t id = 0;
    for (struct reads *reads; unfinished && (reads = take_next(id)); drop(reads)) {
        id = reads->name.id;
        cl_int status;
        for (struct step *step = reads->first;
             step && !reads->plan.loader->retired && (status = status_of(step)) <= CL_COMPLETE;
             step = step->next)
            settle(step, status);
    }
}

void capture_reads_report_unfinished(void)
{
    uint32_t id = 0;
    for (struct reads *reads; (reads = take_next(id));) {
        id = reads->name.id;
        pthread_mutex_lock(&reads->lock);
        if (reads->launched && reads->steps_left)
            capture_notes_conclude(reads->name, "the program ended before the launch was over");
        reads->launched = NULL;
        pthread_mutex_unlock(&reads->lock);
    }
}

void capture_reads_forget(void)
{
    unfinished = NULL;
}

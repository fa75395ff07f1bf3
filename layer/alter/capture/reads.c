#include "alter/capture/reads.h"

#include "alter/capture/piece.h"
#include "os/locks.h"
#include "record/blob.h"
#include "state/commands.h"

#include <stdlib.h>

/* Each piece leaves our memory as soon as the writer has it. */
enum { PIECE_BYTES = 32 << 20 };

struct step {
    struct step *next;
    struct reads *reads;
    cl_event event;
    struct blob *blob;
    uint8_t *bytes; /* NULL for the launch */
    size_t size;
    bool is_input;
};

struct reads {
    struct reads *next;
    struct plan plan;
    struct capture_name name;
    cl_command_queue queue;
    cl_uint wait_count; /* what the next command waits for */
    const cl_event *waits;
    _Atomic(cl_event) launched; /* until the outcome is noted */
    struct step *first, *last;
    struct blob **blobs;

    struct mutex lock; /* for the plan's problem and the count of steps */
    size_t steps_left;
    atomic_int users; /* the list of unfinished reads, steps in flight, and lookups */
};

static struct reads *_Atomic unfinished; /* changed under LOCK_OBJECTS */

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

static struct blob **blob_of(struct reads *reads, size_t region, enum capture_moment moment)
{
    return &reads->blobs[2 * region + moment];
}

/* All of them come first, so that a capture which cannot fit costs no reads. */
static void open_blob(struct reads *reads, size_t index, enum capture_moment moment)
{
    size_t size = reads->plan.regions[index].size;
    struct blob *blob = blob_open(capture_notes_blob(reads->name.id, index, moment), size);
    *blob_of(reads, index, moment) = blob;
    if (!blob)
        capture_plan_refuse(&reads->plan, "the trace has no room for %zu bytes", size);
}

static void read_region(struct reads *reads, size_t index, enum capture_moment moment)
{
    const struct region *region = &reads->plan.regions[index];
    struct blob *blob = *blob_of(reads, index, moment);
    for (size_t at = 0, size; blob && at < region->size; at += size) {
        size = region->size - at;
        size = region->kind != REGION_IMAGE && size > PIECE_BYTES ? PIECE_BYTES : size;
        struct step *step = malloc(sizeof *step);
        if (step)
            *step = (struct step){.blob = blob,
                                  .bytes = blob->bytes + at,
                                  .size = size,
                                  .is_input = moment == CAPTURE_BEFORE};
        struct capture_piece piece = {.loader = reads->plan.loader,
                                      .queue = reads->queue,
                                      .region = region,
                                      .offset = at,
                                      .size = size,
                                      .bytes = blob->bytes + at,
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
    if (reads->last && !reads->plan.loader->retired)
        DRIVER(reads->plan.loader, clReleaseEvent)(reads->last->event);
    for (struct step *step = reads->first, *next; step; step = next) {
        next = step->next;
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
            blob_close(reads->blobs[i]);
    if (atomic_exchange(&reads->launched, NULL))
        capture_notes_conclude(reads->name, reads->plan.problem);
    unlist(reads);
    reads->users--; /* the caller is still one */
}

static void settle(const struct command *command, struct thread *thread __attribute__((unused)),
                   const struct outcome *outcome)
{
    struct step *step = command->data;
    struct reads *reads = step->reads;
    mutex_lock(&reads->lock);
    if (outcome->end == COMMAND_FAILED)
        capture_plan_refuse(&reads->plan, "it failed, or a command before it did (%d)",
                            outcome->status);
    else if (step->is_input &&
             allocations_are_named_in(&reads->plan.allocations, step->bytes, step->size))
        capture_plan_refuse(&reads->plan, "its memory holds pointers into shared memory, which "
                                          "would lie elsewhere in a replay");
    if (step->blob && !*reads->plan.problem && !blob_send(step->blob, step->bytes, step->size))
        capture_plan_refuse(&reads->plan, "the process that writes the trace is stuck");
    if (--reads->steps_left == 0)
        conclude(reads);
    mutex_unlock(&reads->lock);
}

static void forget(const struct command *command)
{
    drop(((struct step *)command->data)->reads);
}

/* The last event gets a second reference, for commands that are to wait behind the reads. */
static void put_in_flight(struct reads *reads, struct thread *thread)
{
    static const struct command_client client = {settle, forget};
    DRIVER(reads->plan.loader, clRetainEvent)(reads->last->event);
    lock_take(LOCK_OBJECTS);
    reads->next = unfinished;
    unfinished = reads;
    lock_drop(LOCK_OBJECTS);
    for (struct step *step = reads->first; step; step = step->next) {
        reads->users++;
        commands_add(&(struct command){queues_find(reads->queue), &client, step->event,
                                       .data = step, .is_watched = true},
                     thread);
    }
}

void capture_reads_end(struct reads *reads, struct thread *thread, cl_event launched,
                       struct capture_name name)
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
        put_in_flight(reads, thread);
    else
        conclude(reads);
    drop(reads);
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

void capture_reads_report_unfinished(void)
{
    lock_take(LOCK_OBJECTS);
    for (struct reads *reads = unfinished; reads; reads = reads->next)
        if (atomic_exchange(&reads->launched, NULL))
            capture_notes_conclude(reads->name, "the program ended before the launch was over");
    lock_drop(LOCK_OBJECTS);
}

void capture_reads_forget(void)
{
    unfinished = NULL;
}

#include "observe/data/transfers.h"

#include "observe/data/in_place.h"
#include "os/clock.h"
#include "os/locks.h"
#include "record/hash.h"
#include "record/hook.h"

#include <stdlib.h>
#include <sys/param.h>

/* It lasts while its command is in flight, and for a map also until the unmap. */
struct transfer {
    struct command_rider rider;
    struct transfer *next, **link; /* in one of the lists; `link` is NULL if in none */
    uint64_t id;
    struct rows rows;
    bool is_in_flight;
    bool is_proven;      /* the driver has used its memory, or owns it, so that is there */
    bool is_overwritten; /* a later command may change some of its memory, or take it away */
    bool is_unseen;      /* a read that the program may find over before we do... */
    uint64_t doubts;     /* ...once commands_doubts() has passed this */
    cl_map_flags flags;  /* of a map */
    struct event *gate;  /* a user event in its wait list, with a use; or NULL */
    bool needs_gate;     /* once that is set, the driver may take the memory away */
    uint64_t given;      /* a hash of its latest note */
};

static _Atomic uint64_t transfer_count;

/* For all lists and what is in them. Each has its newest first. */
static struct mutex lock;
static struct transfer *reads;   /* that the program has not seen finish */
static struct transfer *gated;   /* writes and unmaps that may be waiting for a user event */
static struct transfer *filling; /* a twin of each map that the program has not seen finish */
static uintptr_t reads_start, reads_end; /* all of `reads` lie between these */

static void enlist(struct transfer **list, struct transfer *transfer)
{
    transfer->link = list;
    if ((transfer->next = *list))
        transfer->next->link = &transfer->next;
    *list = transfer;
}

static void unlist(struct transfer *transfer)
{
    if (transfer->link && (*transfer->link = transfer->next))
        transfer->next->link = transfer->link;
    transfer->link = NULL;
}

static uint64_t label(struct call *call)
{
    uint64_t id = ++transfer_count;
    call_add_extra(call, EXTRA_TRANSFER, id);
    return id;
}

static struct note note_about(const char *name, uint64_t id)
{
    struct note note = note_new(name);
    note_number(&note, "transfer", id);
    return note;
}

static struct transfer *put_in_flight(struct transfer model, struct command_rider **riders)
{
    struct transfer *transfer = malloc(sizeof *transfer);
    if (!transfer) {
        objects_drop(model.gate);
        contents_end("memory ran out");
        return NULL;
    }
    *transfer = model;
    transfer->is_in_flight = true;
    transfer->rider.next = *riders;
    *riders = &transfer->rider;
    return transfer;
}

static struct note note_given(uint64_t id, struct content content)
{
    struct note note = note_about("given", id);
    content.is_proven = content.is_proven || rows_are_readable(&content.rows);
    contents_add(&note, content);
    if (content.is_proven)
        in_place_seek_pointers(&content.rows);
    return note;
}

void transfers_create(struct call *call, struct content content)
{
    content.since = call->start;
    struct note note = note_given(label(call), content);
    contents_record(&note, call->thread, call->start);
}

/* ---- Reads ---- */

static bool may_be_reused(const struct transfer *read)
{
    return read->is_unseen && read->doubts != commands_doubts();
}

static void record_got(const struct transfer *transfer, struct thread *thread, bool has_run)
{
    struct note note = note_about("got", transfer->id);
    if (!has_run)
        note_text(&note, "problem", "the command failed");
    else if (transfer->is_overwritten)
        note_text(&note, "problem", "a later command overwrote it before the program looked");
    else if (may_be_reused(transfer))
        note_text(&note, "problem", "the program may have used its memory again");
    else
        contents_add(&note, (struct content){transfer->rows, .is_proven = transfer->is_proven});
    contents_record(&note, thread, clock_ticks());
}

static void settle_read(struct command_rider *rider, struct thread *thread, bool has_run)
{
    struct transfer *read = (struct transfer *)rider;
    mutex_lock(&lock);
    unlist(read);
    mutex_unlock(&lock);
    record_got(read, thread, has_run);
    free(read);
}

/* The first of the list that shares a byte with the rows. */
static struct transfer *overlapping(struct transfer *list, const struct rows *rows)
{
    while (list && !rows_overlap(&list->rows, rows))
        list = list->next;
    return list;
}

static struct transfer *first_read_over(const struct rows *rows)
{
    uintptr_t start = (uintptr_t)rows->start;
    return start < reads_end && start + rows_span(rows) > reads_start ? overlapping(reads, rows)
                                                                      : NULL;
}

static void overwrite(const struct rows *rows)
{
    for (struct transfer *at = first_read_over(rows); at; at = overlapping(at->next, rows)) {
        at->is_overwritten = true;
        if (rows_cover(rows, &at->rows))
            unlist(at);
    }
    for (struct transfer *at = overlapping(gated, rows); at; at = overlapping(at->next, rows))
        at->is_overwritten = true;
}

void transfers_overwrite(struct rows rows)
{
    mutex_lock(&lock);
    overwrite(&rows);
    mutex_unlock(&lock);
}

void transfers_read(struct call *call, struct rows rows, struct command_rider **riders)
{
    struct transfer *read =
        put_in_flight((struct transfer){.rider.settle = settle_read,
                                        .id = label(call),
                                        .rows = rows,
                                        .is_proven = call_role(call, ROLE_BLOCKING)},
                      riders);
    if (!read)
        return;
    const struct queue *queue = call->command->queue;
    read->is_unseen =
        !read->is_proven && !(call->command->event && queue && queue->quirks.answers_freely);
    read->doubts = commands_doubts();
    uintptr_t start = (uintptr_t)rows.start, end = start + rows_span(&rows);
    mutex_lock(&lock);
    overwrite(&rows);
    reads_start = reads && reads_start < start ? reads_start : start;
    reads_end = reads && reads_end > end ? reads_end : end;
    enlist(&reads, read);
    mutex_unlock(&lock);
}

/* ---- Writes ---- */

static void settle_quietly(struct command_rider *rider,
                           struct thread *thread __attribute__((unused)),
                           bool has_run __attribute__((unused)))
{
    struct transfer *write = (struct transfer *)rider;
    mutex_lock(&lock);
    unlist(write);
    mutex_unlock(&lock);
    objects_drop(write->gate);
    free(write);
}

static struct event *use_gate(const struct call *call)
{
    for (size_t i = 0; i < call_wait_count(call); i++) {
        struct event *event = objects_find_and_use(OBJECT_EVENT, call_waited(call, i));
        if (event && event->is_unset)
            return event;
        objects_drop(event);
    }
    return NULL;
}

/* `model` has what was given so far. */
static void keep_looking(const struct call *call, struct transfer model,
                         struct command_rider **riders)
{
    model.rider.settle = settle_quietly;
    model.gate = use_gate(call);
    struct transfer *write = model.gate || !model.needs_gate ? put_in_flight(model, riders) : NULL;
    if (!write)
        return;
    mutex_lock(&lock);
    enlist(&gated, write);
    mutex_unlock(&lock);
}

/* What any command but a read is still to put in a write's memory may change again before we see
 * it. `read` is the newest that goes there, or NULL. */
static const char *find_problem(const struct transfer *read, bool awaits_map,
                                const struct rows *rows)
{
    bool is_covered = read && rows_cover(&read->rows, rows);
    if (read && may_be_reused(read))
        return "it writes from the memory of a read that may or may not be over";
    if (is_covered && !read->is_overwritten)
        return NULL;
    if (awaits_map)
        return "it writes from a map that the program had not waited for";
    if (in_place_is_changing(rows))
        return "it writes from memory in place that an unfinished command may change";
    return read && !is_covered ? "an unfinished read fills part of the write's memory" : NULL;
}

/* A program may pass data on through its memory, from a read to a write, and wait for neither. */
static bool record_relay(struct call *call, uint64_t id, const struct rows *rows)
{
    mutex_lock(&lock);
    const struct transfer *found = first_read_over(rows);
    struct transfer read = found ? *found : (struct transfer){0};
    bool awaits_map = overlapping(filling, rows);
    mutex_unlock(&lock);
    const char *problem = find_problem(found ? &read : NULL, awaits_map, rows);
    if (!found && !problem)
        return false;
    struct note note = note_about("given", id);
    note_number(&note, "size", rows_size(rows));
    note_text(&note, "problem", problem);
    if (!problem) {
        note_number(&note, "source", read.id);
        note_number(&note, "offset", (size_t)(rows->start - read.rows.start));
    }
    contents_record(&note, call->thread, call->start);
    return true;
}

void transfers_write(struct call *call, struct rows rows, struct command_rider **riders)
{
    uint64_t id = label(call);
    bool blocks = call_role(call, ROLE_BLOCKING), may_wait = !blocks && events_any_unset();
    if (!blocks && record_relay(call, id, &rows))
        return;
    struct note note =
        note_given(id, (struct content){rows, .is_proven = blocks, .may_change = may_wait,
                                        .since = call->start});
    if (may_wait)
        keep_looking(
            call,
            (struct transfer){.id = id, .rows = rows, .given = hash_bytes(note.bytes, note.size)},
            riders);
    contents_record(&note, call->thread, call->start);
}

void transfers_look_again(struct thread *thread)
{
    mutex_lock(&lock);
    for (struct transfer *write = gated; write; write = write->next) {
        bool is_held = write->gate && write->gate->is_unset;
        if (!is_held && (write->needs_gate || write->is_overwritten))
            continue;
        struct note note = note_given(write->id, (struct content){write->rows, .may_change = true});
        uint64_t given = hash_bytes(note.bytes, note.size);
        if (given != write->given)
            contents_record(&note, thread, clock_ticks());
        write->given = given;
        note_free(&note);
    }
    mutex_unlock(&lock);
}

/* ---- Maps ---- */

/* The memory is read under the lock, so that no other thread unmaps it meanwhile. */
static void settle_map(struct command_rider *rider, struct thread *thread, bool has_run)
{
    struct transfer *map = (struct transfer *)rider;
    mutex_lock(&lock);
    bool is_mapped = map->link;
    if (is_mapped && map->flags & CL_MAP_READ)
        record_got(map, thread, has_run);
    map->is_in_flight = false;
    map->flags = has_run ? map->flags : 0;
    mutex_unlock(&lock);
    if (!is_mapped)
        free(map);
}

/* Under the lock. */
static void drop_map(struct transfer *map)
{
    unlist(map);
    if (!map->is_in_flight)
        free(map);
}

void transfers_map(struct call *call, struct rows rows, cl_map_flags flags, bool is_in_place,
                   struct transfer **mappings, struct command_rider **riders)
{
    bool blocks = call_role(call, ROLE_BLOCKING);
    /* With no flags at all, drivers allow both. */
    struct transfer *map =
        put_in_flight((struct transfer){.rider.settle = settle_map,
                                        .id = label(call),
                                        .rows = rows,
                                        .is_proven = !is_in_place,
                                        .flags = flags ? flags : CL_MAP_READ | CL_MAP_WRITE},
                      riders);
    if (!map)
        return;
    struct transfer *twin =
        blocks || flags & CL_MAP_WRITE_INVALIDATE_REGION
            ? NULL
            : put_in_flight((struct transfer){.rider.settle = settle_quietly, .rows = rows},
                            riders);
    mutex_lock(&lock);
    enlist(mappings, map);
    if (twin)
        enlist(&filling, twin);
    mutex_unlock(&lock);
}

/* Takes the newest map of that pointer off the list, and returns a copy, whose id is 0 if there is
 * none. That comes before the driver, which may give the pointer to another thread at once. */
static struct transfer take_map(struct transfer **mappings, const void *pointer)
{
    mutex_lock(&lock);
    struct transfer **link = mappings;
    while (*link && (*link)->rows.start != pointer)
        link = &(*link)->next;
    struct transfer *map = *link;
    struct transfer copy = map ? *map : (struct transfer){0};
    if (map) {
        map->link = link; /* as it is already, which static analysis cannot tell */
        drop_map(map);
    }
    mutex_unlock(&lock);
    return copy;
}

static void put_back(struct transfer **mappings, struct transfer copy)
{
    struct transfer *map = malloc(sizeof *map);
    if (!map) {
        contents_end("memory ran out");
        return;
    }
    *map = (struct transfer){
        .id = copy.id, .rows = copy.rows, .is_proven = copy.is_proven, .flags = copy.flags};
    mutex_lock(&lock);
    enlist(mappings, map);
    mutex_unlock(&lock);
}

/* The driver may take the memory away before we hear that a read into it is over. Returns whether
 * there is one. */
static bool lose_reads(const struct rows *rows)
{
    bool is_any = first_read_over(rows);
    if (is_any)
        overwrite(rows);
    return is_any;
}

static struct note note_unmap(const struct transfer *map, bool awaits_read, bool may_wait)
{
    if (!awaits_read)
        return note_given(map->id, (struct content){map->rows, .is_proven = map->is_proven,
                                                    .may_change = may_wait});
    struct note note = note_about("given", map->id);
    note_text(&note, "problem", "a read that the program had not waited for fills the map");
    return note;
}

void transfers_unmap(struct call *call, const void *pointer, struct transfer **mappings,
                     struct command_rider **riders)
{
    struct transfer map = take_map(mappings, pointer);
    struct transfer write = {.id = map.id, .rows = map.rows, .needs_gate = true};
    bool writes = map.flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION);
    mutex_lock(&lock);
    bool awaits_read = lose_reads(&map.rows);
    mutex_unlock(&lock);
    bool may_wait = writes && !awaits_read && events_any_unset();
    /* The program cannot have written to a map that it has not seen finish. */
    if (writes && !map.is_in_flight) {
        struct note note = note_unmap(&map, awaits_read, may_wait);
        write.given = hash_bytes(note.bytes, note.size);
        contents_record(&note, call->thread, clock_ticks());
    }
    hook_proceed(call);
    if (map.id && call->status != CL_SUCCESS)
        put_back(mappings, map);
    else if (map.id)
        call_add_extra(call, EXTRA_TRANSFER, map.id);
    if (may_wait && call->status == CL_SUCCESS)
        keep_looking(call, write, riders);
}

void transfers_take_mapped(const struct call *call, struct rows rows, struct transfer **mappings)
{
    mutex_lock(&lock);
    for (const struct transfer *map = overlapping(*mappings, &rows); map;
         map = overlapping(map->next, &rows)) {
        if (map->is_in_flight || !(map->flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)))
            continue;
        const uint8_t *start = MAX(rows.start, map->rows.start);
        const uint8_t *end = MIN(rows.start + rows_span(&rows), map->rows.start + map->rows.width);
        struct note note = note_new("given");
        note_number(&note, "address", (uintptr_t)start);
        contents_add(&note, (struct content){rows_plain(start, (size_t)(end - start)),
                                             .is_proven = true, .since = call->start});
        contents_record(&note, call->thread, call->start);
    }
    mutex_unlock(&lock);
}

void transfers_drop_mappings(struct transfer **mappings)
{
    mutex_lock(&lock);
    for (struct transfer *map = *mappings, *next; map; map = next) {
        next = map->next;
        map->link = NULL;
        lose_reads(&map->rows);
        drop_map(map);
    }
    *mappings = NULL;
    mutex_unlock(&lock);
}

void transfers_forget(void)
{
    lock = (struct mutex){0};
    reads = gated = filling = NULL;
}

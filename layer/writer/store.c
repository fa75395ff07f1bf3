#include "writer/store.h"

#include "os/clock.h"
#include "writer/census.h"

#include <string.h>

enum {
    MOST_WAITING = 32 << 20,
    COPIED_NAMES = 8,          /* chunks */
    MOST_REMEMBERED = 4 << 20, /* and as much again of names */
};

static void list_init(struct parcel_list *list)
{
    *list = (struct parcel_list){.end = &list->first};
}

static void list_add(struct parcel_list *list, struct parcel *parcel)
{
    parcel->next = NULL;
    *list->end = parcel;
    list->end = &parcel->next;
    list->bytes += parcel->capacity;
}

static struct parcel *list_take(struct parcel_list *list, struct parcel **link)
{
    struct parcel *parcel = *link;
    if (!(*link = parcel->next))
        list->end = link;
    list->bytes -= parcel->capacity;
    return parcel;
}

const char *store_open(struct store *store, const struct spool_setup *setup)
{
    *store = (struct store){.file.setup = *setup, .space.file = &store->file};
    list_init(&store->waiting);
    list_init(&store->remembered);
    struct chunk_header header = {
        .kind = CHUNK_PROCESS, .process = setup->process, .committed = sizeof store->own};
    store->state = parcel_new(&header, header.committed);
    if (!store->state)
        return "memory ran out";
    memset(store->state->content, 0, header.committed);
    return trace_file_open(&store->file);
}

void store_note_trouble(struct store *store)
{
    if (store->trouble || (store->file.setup.is_ring && store->file.failure == LOSS_MAX_SIZE))
        return;
    store->trouble = trace_file_explain(&store->file);
    store->own.loss = store->file.failure;
    store->own.loss_errno = (uint32_t)store->file.error;
}

static void drop(struct store *store, struct parcel *parcel)
{
    store->own.dropped_chunks++;
    store->own.closed_calls += parcel->header.calls;
    store->own.lost_records += parcel->header.kind != CHUNK_CALLS;
    store_note_trouble(store);
    parcel_free(parcel);
}

static void retire(struct store *store, struct parcel *parcel)
{
    bool has_names = parcel->header.kind == CHUNK_FACTS && parcel->header.stream != FACTS_BUILDS;
    uint64_t most = (has_names ? 2 : 1) * (uint64_t)MOST_REMEMBERED;
    store->own.lost_records += has_names && !parcel->header.is_kept; /* as they will be, in time */
    store->own.closed_calls += parcel->header.calls;
    if (parcel->header.kind == CHUNK_BLOB && parcel->header.is_kept)
        store->blob_bytes += parcel->header.committed;
    if (parcel->header.is_kept && parcel->header.kind != CHUNK_CALLS &&
        store->remembered.bytes + parcel->capacity <= most)
        list_add(&store->remembered, parcel);
    else
        parcel_free(parcel);
}

/* Returns whether it was stored. Otherwise it has set `is_blocked`, unless waiting is of no use. */
static bool attempt(struct store *store, struct parcel *parcel)
{
    if (store->is_blocked)
        return false;
    bool is_stored = parcel_store(parcel, &store->space);
    enum process_loss cause = store->file.failure;
    if (store->space.has_reused)
        store_note_trouble(store);
    if (is_stored)
        return true;
    bool is_final = cause == LOSS_MAX_SIZE || cause == LOSS_DISK_SHARE ||
                    cause == LOSS_FILE_SIZE_LIMIT ||
                    (cause == LOSS_DISK_FULL && store->space.may_use_ring);
    store->is_blocked = !is_final || parcel->offset || space_is_essential(&parcel->header);
    if (cause == LOSS_DISK_FULL && !store->blocked_ns)
        store->blocked_ns = clock_ns(CLOCK_MONOTONIC);
    return false;
}

/* The oldest calls go first. A parcel that has a place stays, or its chunk would never close. */
static void shed(struct store *store)
{
    for (struct parcel **link = &store->waiting.first;
         *link && store->waiting.bytes > MOST_WAITING;) {
        bool may_go = (*link)->header.kind == CHUNK_CALLS && !(*link)->offset;
        if (may_go || store->waiting.bytes > 2 * (uint64_t)MOST_WAITING)
            drop(store, list_take(&store->waiting, link));
        else
            link = &(*link)->next;
    }
}

void store_waiting(struct store *store)
{
    struct parcel_list *list = &store->waiting;
    while (list->first) {
        if (attempt(store, list->first))
            retire(store, list_take(list, &list->first));
        else if (!store->is_blocked)
            drop(store, list_take(list, &list->first));
        else
            break;
    }
}

void store_add(struct store *store, struct parcel *parcel)
{
    list_add(&store->waiting, parcel);
    store->space.may_use_ring |= store->waiting.bytes > MOST_WAITING / 2;
    store_waiting(store);
    shed(store);
}

void store_update(struct store *store, struct parcel *parcel)
{
    attempt(store, parcel);
}

static void begin_again(struct store *store)
{
    while (store->waiting.first)
        list_add(&store->remembered, list_take(&store->waiting, &store->waiting.first));
    while (store->remembered.first) {
        struct parcel *parcel = list_take(&store->remembered, &store->remembered.first);
        parcel_forget_place(parcel);
        list_add(&store->waiting, parcel);
    }
    parcel_forget_place(store->state);
    for (size_t i = 0; i < 2; i++) {
        parcel_free(store->totals[i]);
        store->totals[i] = NULL;
    }
    store->is_counted_unrecorded = false;
    store->blob_bytes = 0;
    store->own.dropped_chunks++;
    trace_file_fail(&store->file, LOSS_FILE_REPLACED);
    store_note_trouble(store);
}

bool store_begin(struct store *store, bool is_hurried)
{
    store->file.is_hurried = is_hurried;
    if (is_hurried) /* the last calls are worth another search for room */
        store->space.hopeless_ns = 0;
    store->is_usable = trace_file_check(&store->file);
    bool is_new = store->epoch && store->epoch != store->file.epoch;
    if (is_new)
        begin_again(store);
    store->epoch = store->file.epoch;
    store->is_blocked = !store->is_usable;
    if (store->blocked_ns && space_disk_has_room(&store->space))
        store->blocked_ns = 0;
    store->space.may_use_ring =
        is_hurried ||
        (store->blocked_ns && clock_ns(CLOCK_MONOTONIC) - store->blocked_ns > SPACE_PATIENCE_NS);
    return is_new;
}

/* The process and its totals go ahead of all that waits. */
static bool put_first(struct store *store, struct parcel *parcel)
{
    return store->epoch && store->epoch == store->file.epoch && parcel_store(parcel, &store->space);
}

/* The chunk is emptied first, so that a kill half-way leaves no damage. */
bool store_totals(struct store *store, const void *bytes, size_t size)
{
    struct parcel **slot = &store->totals[store->totals_count % 2], *old = *slot;
    struct chunk_header header = {.kind = CHUNK_TOTALS, .process = store->file.setup.process};
    bool fits = old && size <= old->capacity;
    if (size > UINT32_MAX / 2 || !store->state->offset)
        return false;
    struct parcel *parcel = fits ? old : parcel_new(&header, (uint32_t)(size + size / 2));
    if (!parcel)
        return false;
    if (old && !fits) {
        if (old->offset)
            space_release(&store->space, old->offset, &old->header);
        parcel_free(old);
    }
    *slot = parcel;
    parcel->header.committed = parcel->stored = parcel->header.closed = 0;
    if (fits && !put_first(store, parcel))
        return false;
    memcpy(parcel->content, bytes, size);
    parcel->header.committed = (uint32_t)size;
    parcel->header.sequence = store->totals_count;
    parcel->header.closed = 1;
    parcel->is_cleared = false;
    if (!put_first(store, parcel))
        return false;
    store->totals_count++;
    return true;
}

/* Until its state is in the file, the header counts the process as unrecorded. */
static void account(struct store *store, bool is_stored)
{
    if (store->is_counted_unrecorded == is_stored && store->epoch == store->file.epoch &&
        trace_file_count_unrecorded(&store->file, is_stored ? -1 : 1))
        store->is_counted_unrecorded = !is_stored;
    if (!store->is_accounted && (is_stored || store->is_counted_unrecorded)) {
        census_report(store->file.setup.census, CENSUS_ACCOUNTED);
        store->is_accounted = true;
    }
}

bool store_state(struct store *store, struct process_state state)
{
    struct parcel *parcel = store->state;
    state.closed_calls += store->own.closed_calls;
    state.dropped_chunks += store->own.dropped_chunks;
    state.lost_records += store->own.lost_records;
    if (state.loss == LOSS_NONE) {
        state.loss = store->own.loss;
        state.loss_errno = store->own.loss_errno;
    }
    parcel->has_changed |= memcmp(parcel->content, &state, sizeof state) != 0;
    memcpy(parcel->content, &state, sizeof state);
    bool is_stored = !parcel->has_changed || put_first(store, parcel);
    account(store, parcel->stored != 0);
    store->is_blocked |= !parcel->stored;
    return is_stored;
}

void store_copy(struct store *store, const struct parcel *parcel)
{
    const struct chunk_header *header = &parcel->header;
    bool has_first_names = header->kind == CHUNK_FACTS && header->stream == FACTS_NAMES &&
                           header->sequence < COPIED_NAMES;
    if (!(space_is_essential(header) || has_first_names) || !parcel->stored ||
        !space_is_ample(&store->space))
        return;
    struct parcel *copy = parcel_new(header, header->committed);
    if (!copy)
        return;
    memcpy(copy->content, parcel->content, header->committed);
    copy->header.closed = CHUNK_COPY;
    put_first(store, copy);
    parcel_free(copy);
}

void store_give_up(struct store *store)
{
    while (store->waiting.first)
        drop(store, list_take(&store->waiting, &store->waiting.first));
}

void store_tidy(struct store *store)
{
    struct parcel **older = &store->totals[store->totals_count % 2];
    if (store->epoch != store->file.epoch)
        return;
    if (*older && (*older)->offset)
        space_release(&store->space, (*older)->offset, &(*older)->header);
    parcel_free(*older);
    *older = NULL;
    space_spare(&store->space, (struct extent){0});
}

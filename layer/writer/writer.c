#include "writer/writer.h"

#include "common/format/record.h"
#include "common/settings/values.h"
#include "common/totals/totals.h"
#include "os/clock.h"
#include "os/daemon.h"
#include "os/death_watch.h"
#include "writer/intake.h"
#include "writer/monitor.h"
#include "writer/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MS UINT64_C(1000000)

/* The process makes no system call to say that there is work, so the writer looks: soon after a
 * busy pass, so that few chunks go round and they stay warm, and ever more rarely after idle ones.
 */
#define SHORTEST_PAUSE_NS (1 * MS)
#define ACTIVE_PAUSE_NS (10 * MS)
#define LONGEST_PAUSE_NS (50 * MS)
#define DYING_PAUSE_NS (MS / 10)
#define POLLING_DELAY_NS (100 * MS) /* a polling loop folds better in long stretches */
#define TOTALS_PERIOD_NS (1000 * MS)
#define LAST_PATIENCE_NS (60000 * MS) /* for a stopped neighbour, once the process is gone */

enum { BUSY_BYTES = 128 << 10, COUNTED_AT_ONCE = 512 << 10, MOST_UNCOUNTED = 128 << 20 };

struct pass {
    uint64_t now_ns, bytes;
    struct process_state state;
    uint32_t flushes;
    bool is_exit;   /* the process waits for it, as it exits */
    bool is_ending; /* its first thread is gone, and most often the rest are going */
    bool is_last;   /* the process is gone */
    bool stores_all;
};

static struct segment segment;
static struct spool *spool;
static struct intake intake;
static struct monitor monitor;
static struct store store;
static struct totals *totals;
static uint64_t totals_due_ns;
static bool has_stale_totals; /* in the file */
static bool had_no_room_for_totals;
static bool has_final_totals; /* the process has ended, and nothing has come since */
static uint32_t reader_flushes, process_flushes;
static atomic_bool is_ending; /* news from the death watch */

static void note_end(void)
{
    monitor_note_end(&monitor);
    is_ending = true;
    spool->bell = 1;
    segment_wake(&spool->bell);
}

static void beat(void)
{
    if (!++spool->beat)
        spool->beat = 1;
    if (spool->bell && atomic_exchange(&spool->bell, 0))
        segment_wake(&spool->beat);
}

static uint32_t count_calls(const uint8_t *bytes, size_t size)
{
    uint32_t calls = 0, length;
    for (struct cursor in = {bytes, bytes + size, false}; cursor_left(&in) >= RECORD_HEAD_SIZE;) {
        unsigned head = record_read_head(&in, &length);
        cursor_take(&in, length);
        calls += (head & RECORD_KIND_MASK) >= RECORD_FIRST_CALL;
    }
    return calls;
}

/* Returns whether that made much of a difference. */
static bool squeeze(struct parcel *parcel)
{
    uint32_t before = parcel->header.committed - parcel->squeezed, after = before;
    if (parcel->header.kind == CHUNK_CALLS && before)
        after = (uint32_t)totals_squeeze(totals, parcel->content + parcel->squeezed, before);
    parcel->header.committed = parcel->squeezed += after;
    parcel->squeezed_any |= after < before;
    return after < before / 2;
}

static void take(struct pass *pass, struct inlet *inlet)
{
    struct parcel *parcel = inlet->parcel;
    uint32_t added = intake_take(&intake, inlet);
    if (parcel->header.kind != CHUNK_BLOB && (added || inlet->seen.closed))
        totals_add(totals, &parcel->header, parcel->content + parcel->header.committed - added,
                   added);
    pass->bytes += added;
    has_final_totals &= !added;
    /* The file is final when the program has exited, and not only a moment later. */
    if ((pass->is_exit || pass->is_last) && !parcel->header.closed) {
        const void *all = spool_chunk(spool, inlet->unit) + 1;
        parcel->header.calls =
            parcel->header.kind == CHUNK_CALLS ? count_calls(all, inlet->taken) : 0;
        parcel->header.closed = CHUNK_PARKED;
        parcel->has_changed = true;
    }
}

/* A chunk that closes soon is better stored once and at its true size. But calls must find their
 * facts in the file. */
static void update(const struct pass *pass, struct parcel *parcel)
{
    if (!parcel->due_ns)
        parcel->due_ns = pass->now_ns + ACTIVE_PAUSE_NS;
    bool is_due =
        pass->stores_all || parcel->header.kind == CHUNK_FACTS || pass->now_ns >= parcel->due_ns;
    if (!parcel->has_changed || !is_due || parcel->header.kind == CHUNK_BLOB)
        return;
    parcel->due_ns = pass->now_ns + (squeeze(parcel) ? POLLING_DELAY_NS : ACTIVE_PAUSE_NS / 2);
    store_update(&store, parcel);
}

static void move(struct pass *pass, enum chunk_kind kind)
{
    for (struct inlet **link = &intake.first; *link;) {
        struct parcel *parcel = (*link)->parcel;
        if (parcel->header.kind == kind)
            take(pass, *link);
        if (parcel->header.kind == kind && parcel->header.closed == CHUNK_CLOSED) {
            intake_return(&intake, link);
            beat();
            squeeze(parcel);
            store_add(&store, parcel);
            continue;
        }
        if (parcel->header.kind == kind)
            update(pass, parcel);
        link = &(*link)->next;
    }
}

/* Counting a call can take longer than making it. It is done a little at a time and may fall
 * behind, so that a burst never finds the spool full. */
static void count(const struct pass *pass)
{
    bool is_end = pass->is_last || pass->is_exit;
    uint64_t most = pass->stores_all ? pass->bytes + COUNTED_AT_ONCE : MOST_UNCOUNTED;
    while (totals_backlog(totals) > most) {
        totals_settle_part(totals, &pass->state, totals_backlog(totals) - COUNTED_AT_ONCE);
        beat();
    }
    size_t backlog = totals_backlog(totals);
    if (!pass->stores_all && backlog > COUNTED_AT_ONCE)
        totals_settle_part(totals, &pass->state, backlog - COUNTED_AT_ONCE);
    else if (!has_final_totals)
        totals_settle(totals, &pass->state, is_end);
    has_final_totals |= is_end;
}

static void update_totals(const struct pass *pass)
{
    count(pass);
    has_stale_totals |= totals_changed(totals);
    if (!has_stale_totals || (!pass->stores_all && pass->now_ns < totals_due_ns))
        return;
    size_t size;
    void *bytes = totals_encode(totals, &size);
    has_stale_totals = had_no_room_for_totals = !bytes || !store_totals(&store, bytes, size);
    totals_due_ns = pass->now_ns + TOTALS_PERIOD_NS;
    free(bytes);
}

static void publish(void)
{
    spool->blob_allowance = space_measure(&store.space) + store.blob_bytes;
    spool->largest_chunk = store.space.largest_chunk;
    static bool has_told;
    if (!store.trouble)
        return;
    if (!has_told)
        snprintf(spool->trouble, sizeof spool->trouble, "%s", store.trouble);
    has_told = true;
    bool has_totals = store.is_usable && store.state->stored && !had_no_room_for_totals;
    spool->trouble_level = has_totals ? SPOOL_LACKS_DETAIL : SPOOL_LACKS_TOTALS;
}

/* The state is read before the chunks and stored after them, so that an exit in the file means that
 * all before it is there. */
static struct pass begin_pass(void)
{
    struct pass pass = {.now_ns = clock_ns(CLOCK_MONOTONIC),
                        .is_ending = atomic_exchange(&is_ending, false),
                        .flushes = spool->flushes};
    bool is_prodded = daemon_was_prodded();
    if (is_prodded) /* a reader may have heard of a death before the death watch has */
        monitor_look_for_death(&monitor);
    pass.is_last = monitor_is_over(&monitor) || segment_users(segment) <= 1;
    bool is_asked = is_prodded && !pass.is_last;
    reader_flushes += is_asked;
    pass.is_exit = pass.flushes != process_flushes;
    pass.stores_all = is_asked || pass.is_exit || pass.is_ending || pass.is_last;
    pass.state = *(volatile struct process_state *)&spool->state;
    pass.state.flushes = reader_flushes;
    pass.state.finished = pass.state.departure = pass.state.exit_status = 0;
    pass.state.vitals = monitor_look(&monitor, &intake, &pass.state, pass.stores_all, pass.is_last);
    return pass;
}

static void copy_all(struct pass *pass)
{
    if (store_begin(&store, pass->is_exit || pass->is_last)) {
        for (struct inlet *inlet = intake.first; inlet; inlet = inlet->next)
            parcel_forget_place(inlet->parcel);
        has_stale_totals = true;
        totals_due_ns = 0;
    }
    if (!store.state->stored) {
        struct process_state so_far = pass->state;
        so_far.exit_ticks = so_far.flushes = 0;
        so_far.closed_calls = so_far.dropped_chunks = 0;
        store_state(&store, so_far);
    }
    store_waiting(&store);
    intake_survey(&intake);
    move(pass, CHUNK_BLOB);
    move(pass, CHUNK_FACTS);
    move(pass, CHUNK_CALLS);
    update_totals(pass);
}

/* The file may have been begun again just now, or its lock may be taken. */
static bool is_worth_repeating(void)
{
    return store.epoch != store.file.epoch || store.is_blocked;
}

/* Parked chunks count as closed, though they are still ours. */
static void store_whole_state(struct process_state state)
{
    state.closed_calls = state.dropped_chunks = 0;
    for (const struct inlet *inlet = intake.first; inlet; inlet = inlet->next) {
        const struct parcel *parcel = inlet->parcel;
        state.closed_calls += parcel->header.calls;
        state.dropped_chunks += parcel->header.calls && parcel->has_changed;
    }
    store_state(&store, state);
}

static void store_copies(void)
{
    static bool has_copies;
    if (has_copies)
        return;
    has_copies = true;
    store_copy(&store, store.state);
    for (const struct parcel *parcel = store.remembered.first; parcel; parcel = parcel->next)
        store_copy(&store, parcel);
    for (const struct inlet *inlet = intake.first; inlet; inlet = inlet->next)
        store_copy(&store, inlet->parcel);
}

static void run_pass(struct pass *pass)
{
    store.file.is_final |= pass->is_last && store.epoch;
    copy_all(pass);
    /* The totals count what the pass before brought. */
    if (pass->stores_all)
        copy_all(pass);
    struct process_state state = pass->state;
    if (is_worth_repeating()) {
        state.exit_ticks = 0;
        if (pass->is_exit && store.file.failure != LOSS_WRITER_STUCK)
            store_note_trouble(&store);
    }
    store_whole_state(state);
    if (pass->bytes || pass->stores_all || !spool->beat)
        publish();
    if (pass->is_exit && state.exit_ticks) {
        store_copies();
        store_tidy(&store);
    }
    if (pass->is_exit) {
        store.file.is_final = store.epoch;
        spool->flushed = process_flushes = pass->flushes;
        spool->bell = 1;
    }
    beat();
}

static void finish(struct pass pass)
{
    while (is_worth_repeating() && store.file.failure == LOSS_WRITER_STUCK &&
           clock_ns(CLOCK_MONOTONIC) - pass.now_ns < LAST_PATIENCE_NS) {
        segment_wait(&spool->bell, spool->bell, ACTIVE_PAUSE_NS);
        copy_all(&pass);
    }
    store_give_up(&store);
    pass.state.finished = !pass.state.exit_ticks;
    if (pass.state.finished)
        monitor_tell_departure(&monitor, &pass.state);
    store_whole_state(pass.state);
    store_copies();
    store_tidy(&store);
}

static uint64_t next_pause(const struct pass *pass, uint64_t pause)
{
    if (pass->is_exit || pass->is_ending)
        return DYING_PAUSE_NS;
    if (pass->bytes)
        return pass->bytes >= BUSY_BYTES     ? SHORTEST_PAUSE_NS
               : 2 * pause < ACTIVE_PAUSE_NS ? 2 * pause
                                             : ACTIVE_PAUSE_NS;
    return pause + pause / 2 < LONGEST_PAUSE_NS ? pause + pause / 2 : LONGEST_PAUSE_NS;
}

static void serve(void)
{
    struct pass pass = begin_pass();
    totals_due_ns = pass.now_ns + TOTALS_PERIOD_NS;
    spool->bell = 1;
    run_pass(&pass);
    daemon_yield();
    for (uint64_t pause = ACTIVE_PAUSE_NS; !pass.is_last; pause = next_pause(&pass, pause)) {
        if (spool->flushes == process_flushes && !daemon_is_prodded() && !is_ending &&
            totals_backlog(totals) <= COUNTED_AT_ONCE)
            segment_wait(&spool->bell, 0, pause);
        pass = begin_pass();
        run_pass(&pass);
    }
    finish(pass);
}

static _Noreturn void run(struct segment shared, bool may_have_threads)
{
    segment = shared;
    spool = shared.bytes;
    struct spool_setup setup = spool->setup;
    if (setup.revision != SPOOL_REVISION)
        daemon_exit();
    intake_init(&intake, spool, shared.size, setup.process);
    /* First, since a fork may find the heap locked, and the program waits for this without end. */
    daemon_begin("ocltrace-writer", &spool->started);
    totals = totals_new(setup.max_size);
    monitor_init(&monitor, &setup);
    if (may_have_threads && monitor.vitals.pid)
        death_watch_start(setup.pid, note_end);
    const char *refusal = store_open(&store, &setup);
    memcpy(spool->setup.path, store.file.setup.path, sizeof setup.path);
    if (refusal) {
        snprintf(spool->refusal, sizeof spool->refusal, "%s", refusal);
        spool->bell = 1;
        beat();
    } else {
        serve();
    }
    daemon_exit();
}

/* The C library of such a copy does not know that the program's other threads are gone. */
void writer_run(struct segment shared)
{
    run(shared, false);
}

#if defined(__x86_64__) || defined(__i386__)
__attribute__((force_align_arg_pointer)) /* nothing called it */
#endif
void writer_entry(void)
{
    const char *text = daemon_variable(SPOOL_VARIABLE);
    uint64_t id;
    if (text && value_read_integer(text, &id) != text && id <= INT_MAX) {
        struct segment shared = segment_attach((int)id);
        if (shared.size >= sizeof(struct spool))
            run(shared, true);
    }
    daemon_exit();
}

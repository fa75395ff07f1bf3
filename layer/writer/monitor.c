#include "writer/monitor.h"

#include "common/api/api.h"
#include "os/clock.h"
#include "os/shared.h"
#include "os/task.h"
#include <signal.h>

enum {
    SAMPLE_PERIOD_NS = 20 * 1000 * 1000,
    LONGEST_PERIOD_NS = 100 * 1000 * 1000, /* that one sample may stand for */
    PUBLISH_PERIOD_NS = 500 * 1000 * 1000,
    SECOND_LOOK_NS = 300 * 1000, /* many drivers spin for a moment before they sleep */
};

void monitor_init(struct monitor *monitor, const struct spool_setup *setup)
{
    *monitor =
        (struct monitor){.vitals = vitals_open(setup->pid, setup->started), .exit_status = -1};
}

/* Returns whether a signal holds or has killed it. */
static bool look_for_signal(struct monitor *monitor)
{
    struct vitals_signal signal = vitals_signal(&monitor->vitals);
    if (signal.is_fatal)
        monitor->killed_by = signal.number;
    return signal.number;
}

/* Only exec takes a thread's memory and lets it live. */
static void look_at_end(struct monitor *monitor, bool is_gone)
{
    if (monitor_is_over(monitor))
        return;
    if (vitals_goes_on(&monitor->vitals)) {
        monitor->is_replaced = true;
    } else if (!look_for_signal(monitor)) {
        int status = vitals_exit_status(&monitor->vitals, is_gone);
        if (status >= 0)
            monitor->exit_status = status;
    }
}

void monitor_note_end(struct monitor *monitor)
{
    look_at_end(monitor, false);
}

void monitor_look_for_death(struct monitor *monitor)
{
    if (!monitor_is_over(monitor))
        look_for_signal(monitor);
}

/* A sandbox's SIGSYS may kill one thread alone. */
bool monitor_is_over(const struct monitor *monitor)
{
    return monitor->is_replaced || (monitor->killed_by && monitor->killed_by != SIGSYS);
}

void monitor_tell_departure(const struct monitor *monitor, struct process_state *state)
{
    int status = monitor->exit_status;
    if (state->vitals.signal)
        return;
    if (monitor->is_replaced) {
        state->departure = DEPARTURE_EXEC;
    } else if (status >= 0) {
        state->departure = DEPARTURE_EXIT;
        state->exit_status = (uint8_t)status;
    }
}

static uint64_t call_of(const struct intake *intake, const struct inlet *inlet)
{
    return inlet->parcel->header.kind == CHUNK_CALLS
               ? *shared_word(&spool_chunk(intake->spool, inlet->unit)->in_call)
               : 0;
}

static bool is_wait(uint64_t in_call)
{
    unsigned kind = in_call & RECORD_KIND_MASK;
    return kind == RECORD_FIRST_CALL + CALL_clFinish ||
           kind == RECORD_FIRST_CALL + CALL_clWaitForEvents;
}

/* On a crowded machine, a thread that has been woken can want a processor for long, too. */
static bool spins(struct monitor *monitor, uint32_t tid, bool is_busy)
{
    if (!vitals_is_awake(&monitor->vitals, tid))
        return false;
    uint64_t before = monitor->sleeps;
    monitor->sleeps = vitals_sleeps(&monitor->vitals, tid);
    if (monitor->sleeps == before || !is_busy)
        return monitor->sleeps == before;
    task_sleep(SECOND_LOOK_NS);
    return vitals_is_awake(&monitor->vitals, tid);
}

/* Looks at the first thread that waits. */
static void sample_waits(struct monitor *monitor, const struct intake *intake, uint64_t period_ns,
                         bool is_busy)
{
    const struct inlet *inlet = intake->first;
    uint64_t call = 0;
    while (inlet && !is_wait(call = call_of(intake, inlet)))
        inlet = inlet->next;
    if (!inlet)
        return;
    bool is_awake = spins(monitor, inlet->parcel->header.tid, is_busy);
    if (call_of(intake, inlet) != call)
        return;
    monitor->seen.waited_ns += period_ns;
    monitor->seen.spun_ns += is_awake ? period_ns : 0;
    if (is_awake)
        monitor->seen.spinning_kind = call & RECORD_KIND_MASK;
}

static bool makes_calls(const struct intake *intake)
{
    for (const struct inlet *inlet = intake->first; inlet; inlet = inlet->next)
        if (call_of(intake, inlet) || inlet->parcel->has_changed)
            return true;
    return false;
}

struct process_vitals monitor_look(struct monitor *monitor, const struct intake *intake,
                                   const struct process_state *state, bool is_asked, bool is_gone)
{
    struct process_vitals *seen = &monitor->seen;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC_RAW) - state->origin_raw_ns;
    uint64_t period_ns = now_ns - monitor->sampled_ns;
    if (!is_asked && period_ns < SAMPLE_PERIOD_NS)
        return monitor->published;

    /* On a busy machine, a killed process's least urgent thread can take seconds to go, and this
     * one can be as late in noticing. Neither counts as its life. */
    if (is_gone)
        look_at_end(monitor, true);
    bool is_alive = !is_gone && !monitor_is_over(monitor) && !look_for_signal(monitor);
    if (is_alive || (monitor->was_alive && now_ns - seen->seen_ns <= LONGEST_PERIOD_NS))
        seen->seen_ns = now_ns;
    monitor->was_alive = is_alive;

    uint64_t cpu_ns = vitals_cpu_ns(&monitor->vitals);
    bool is_busy = cpu_ns > seen->cpu_ns + period_ns / 2;
    seen->cpu_ns = cpu_ns > seen->cpu_ns ? cpu_ns : seen->cpu_ns;
    if (is_gone && !monitor->is_replaced)
        seen->signal = (uint32_t)monitor->killed_by;
    if (is_gone && state->exit_ticks && !seen->signal)
        return monitor->published; /* whoever has seen the exit may be copying the file */
    if (!is_asked) {
        sample_waits(monitor, intake, period_ns < LONGEST_PERIOD_NS ? period_ns : LONGEST_PERIOD_NS,
                     is_busy);
        monitor->sampled_ns = now_ns;
    }
    if (is_asked ||
        (seen->seen_ns - monitor->published.seen_ns >= PUBLISH_PERIOD_NS && makes_calls(intake)))
        monitor->published = *seen;
    return monitor->published;
}

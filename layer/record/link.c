#include "record/link.h"

#include "common/settings/trace_path.h"
#include "os/clock.h"
#include "os/daemon.h"
#include "os/errno_guard.h"
#include "os/message.h"
#include "os/shared.h"
#include "os/small_file.h"
#include "os/task.h"
#include "record/command_line.h"
#include "record/config.h"
#include "record/hash.h"
#include "writer/census.h"
#include "writer/writer.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define PATIENCE_NS UINT64_C(3000000000)
#define STUCK "the process that writes it is stuck or gone"
#define LONGEST_FLUSH_NS (3 * PATIENCE_NS)

enum { SMALLEST_SPOOL = 1 << 20, WAKE_AGAIN_NS = 10 * 1000 * 1000 };

static char *const *command;
static struct segment segment;
static struct spool *spool;
static char path[PATH_MAX];
static _Atomic uint64_t stuck_at; /* 1 more than the beat at which the writer stopped, or 0 */
static _Atomic uint32_t reported; /* enum spool_trouble */

static void find_command(void)
{
    /* The dynamic linker would run with the program's privileges, and not know it. */
    command = config.privileged ? NULL : daemon_command(config.directory);
}

void link_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    task_once(&once, find_command);
}

const char *link_trace_path(void)
{
    return path;
}

uint64_t link_blob_allowance(void)
{
    return spool->blob_allowance;
}

static bool make_path(char *made, size_t room, const char *directory, const char *pattern)
{
    struct command_line line;
    command_line_read(&line);
    size_t used = 0;
    if (pattern[0] != '/' && directory)
        used = (size_t)snprintf(made, room, "%s/", directory);
    return used < room && trace_path_expand(made + used, room - used, pattern, line.program);
}

static void describe(struct spool_setup *setup, uint64_t process)
{
    struct task_process self = task_process();
    char boot[64];
    small_file_read("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    setup->revision = SPOOL_REVISION;
    setup->host_hash = (uint32_t)hash_text(self.host) | 1;
    setup->boot_hash = (uint32_t)hash_text(*boot ? boot : self.host) | 1;
    setup->process = process;
    setup->pid = self.pid;
    setup->started = self.started;
    setup->max_size = config.settings.max_size;
    setup->is_ring = config.settings.ring;
    setup->has_data = config.settings.data;
    setup->is_privileged = config.privileged;
    snprintf(setup->census, sizeof setup->census, "%s",
             config.settings.census ? config.settings.census : "");
    memcpy(setup->host, self.host, sizeof setup->host);
    memcpy(setup->path, path, sizeof path);
    if (!config.temporary || !make_path(setup->spare_path, sizeof setup->spare_path,
                                        config.temporary, TRACE_PATH_DEFAULT))
        *setup->spare_path = '\0';
}

static void run_writer(void)
{
    writer_run(segment);
}

/* Returns what went wrong, or NULL. A writer that is slow to open the file may yet succeed. */
static const char *start(uint64_t process)
{
    if (!make_path(path, sizeof path, config.directory,
                   config.settings.output ? config.settings.output : TRACE_PATH_DEFAULT))
        return strerror(ENAMETOOLONG);
    /* A limit on address space or on locked memory may leave room for a smaller one. */
    for (size_t size = (size_t)SPOOL_UNITS * SPOOL_UNIT; !segment.bytes && size >= SMALLEST_SPOOL;
         size /= 2)
        segment = segment_create(size);
    if (!(spool = segment.bytes))
        return "the system gives no shared memory";
    describe(&spool->setup, process);
    clock_describe(&spool->state);
    spool->largest_chunk = SPOOL_UNIT;

    char assignment[sizeof SPOOL_VARIABLE + 16];
    snprintf(assignment, sizeof assignment, SPOOL_VARIABLE "=%d", segment.id);
    if (!daemon_start(&(struct daemon){command, assignment, run_writer, &spool->started}))
        return "the process that writes it cannot be started";
    if (!link_await(0))
        return NULL;
    if (*spool->refusal)
        return spool->refusal;
    if (!strcmp(spool->setup.path, spool->setup.spare_path) && strcmp(spool->setup.path, path) != 0)
        message_say("this process may not write to %s, so its trace is %s", path,
                    spool->setup.path);
    memcpy(path, spool->setup.path, sizeof path);
    return NULL;
}

struct spool *link_open(uint64_t process, size_t *size)
{
    census_report(config.settings.census, CENSUS_JOINED);
    const char *problem = start(process);
    if (problem) {
        message_say("cannot write the trace to %s: %s. The program runs untraced.", path, problem);
        if (spool)
            segment_detach(segment);
        spool = segment.bytes = NULL;
    }
    *size = segment.size;
    return spool;
}

void link_forget(void)
{
    if (spool)
        segment_disown(segment);
    spool = segment.bytes = NULL;
    stuck_at = 0;
    reported = SPOOL_NO_TROUBLE;
}

/* Time is counted in naps, since the whole machine may have been stopped meanwhile. */
bool link_await(uint32_t beat)
{
    if (stuck_at == (uint64_t)beat + 1)
        return spool->beat != beat;
    struct errno_guard guard = errno_guard_begin();
    for (uint64_t waited = 0; spool->beat == beat && waited < PATIENCE_NS;) {
        uint64_t before = clock_ns(CLOCK_MONOTONIC);
        if (!atomic_exchange(&spool->bell, 1))
            segment_wake(&spool->bell);
        segment_wait(&spool->beat, beat, WAKE_AGAIN_NS);
        uint64_t nap = clock_ns(CLOCK_MONOTONIC) - before;
        waited += nap < WAKE_AGAIN_NS ? nap : WAKE_AGAIN_NS;
    }
    errno_guard_end(guard);
    if (spool->beat != beat)
        return true;
    stuck_at = (uint64_t)beat + 1;
    return false;
}

static void report(enum spool_trouble level, const char *trouble, const char *consequence)
{
    uint32_t none = SPOOL_NO_TROUBLE;
    if (atomic_compare_exchange_strong(&reported, &none, level))
        message_say("cannot keep every call in %s: %s. The program carries on, and %s.", path,
                    trouble, consequence);
}

void link_report(void)
{
    if (atomic_load_explicit(&reported, memory_order_relaxed))
        return;
    enum spool_trouble level = spool->trouble_level;
    if (level)
        report(level, spool->trouble,
               level == SPOOL_LACKS_DETAIL ? "the trace counts them all"
                                           : "even their counts may be lost");
    else if (*shared_half(&spool->state.loss) == LOSS_WRITER_STUCK)
        report(SPOOL_LACKS_TOTALS, STUCK, "the trace will be incomplete");
}

void link_flush(void)
{
    if (!spool)
        return;
    uint64_t began = clock_ns(CLOCK_MONOTONIC);
    uint32_t ticket = ++spool->flushes;
    for (uint32_t beat; beat = spool->beat, spool->flushed != ticket;) {
        if (!link_await(beat))
            report(SPOOL_LACKS_TOTALS, STUCK, "the trace may lack its end");
        if (spool->beat == beat || clock_ns(CLOCK_MONOTONIC) - began > LONGEST_FLUSH_NS)
            break;
    }
    link_report();
    if (spool->trouble_level == SPOOL_LACKS_TOTALS &&
        atomic_exchange(&reported, SPOOL_LACKS_TOTALS) == SPOOL_LACKS_DETAIL)
        message_say("could not keep the counts of all calls in %s after all.", path);
}

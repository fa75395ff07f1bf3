#include "observe/generated_code.h"

#include "os/clock.h"
#include "os/errno_guard.h"
#include "os/locks.h"
#include "os/perf_map.h"
#include "os/readable.h"
#include "os/small_file.h"
#include "record/facts.h"
#include "record/hash.h"
#include "record/table.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define JAVA_SWITCH "-XX:+PreserveFramePointer"

enum { MOST_PLACES = 1 << 16, FINGERPRINT_BYTES = 16, LONGEST_COMMAND_LINE = 1 << 20 };

/* A return address. Runtimes free code, and put other code in its place. */
struct place {
    struct place *next;
    uintptr_t address;
    uint64_t fingerprint;
    size_t lines_searched;
    int64_t seen_ns; /* on CLOCK_REALTIME */
    uint32_t id;
};

/* Python and Node add a line for each piece of code before it runs. Java lists what it has left at
 * exit. */
static _Atomic bool is_java;

static struct mutex mutex;
static struct known {
    struct perf_map map;
    struct table by_address;
    struct place *places;
    uint32_t place_count, last_id;
} known;

void generated_code_begin(void)
{
    for (char **entry = environ; entry && *entry; entry++)
        if (fnmatch("*JAVA_*OPTIONS=*" JAVA_SWITCH "*", *entry, 0) == 0)
            is_java = true;
    char *words = malloc(LONGEST_COMMAND_LINE);
    size_t length = words ? small_file_read("/proc/self/cmdline", words, LONGEST_COMMAND_LINE) : 0;
    for (size_t at = 0; at < length; at += strlen(words + at) + 1)
        if (strcmp(words + at, JAVA_SWITCH) == 0)
            is_java = true;
    free(words);
}

bool generated_code_keeps_frame_pointers(void)
{
    static _Atomic enum { UNKNOWN, NO, YES } has_map;
    if (!is_java && has_map == UNKNOWN) {
        struct errno_guard guard = errno_guard_begin();
        has_map = perf_map_exists() ? YES : NO;
        errno_guard_end(guard);
    }
    return is_java || has_map == YES;
}

/* Of the code after the call, since the call itself gets patched. */
static uint64_t fingerprint_at(uintptr_t address)
{
    const void *code = (const void *)address;
    return readable_bytes(code, FINGERPRINT_BYTES) ? hash_bytes(code, FINGERPRINT_BYTES) : 0;
}

static struct place *obtain_place(uintptr_t address)
{
    uint64_t fingerprint = fingerprint_at(address), key = hash_add(fingerprint, address);
    struct place *place = table_find(&known.by_address, key);
    if (place || known.place_count == MOST_PLACES ||
        !(place = table_obtain(&known.by_address, key, sizeof *place)))
        return place;
    *place = (struct place){known.places, address, fingerprint,
                            .seen_ns = (int64_t)clock_ns(CLOCK_REALTIME),
                            .id = is_java ? ++known.last_id : 0};
    known.place_count++;
    return known.places = place;
}

static void note_name(uint32_t id, size_t line)
{
    char name[PERF_MAP_LONGEST_NAME + 1];
    if (!line || !perf_map_name(&known.map, line, name))
        return;
    struct note note = note_new("code");
    note_number(&note, "id", id);
    note_text(&note, "name", name);
    facts_add(&note);
}

static void name_now(struct place *place)
{
    if (!perf_map_open(&known.map))
        return;
    size_t line = perf_map_find(&known.map, place->address - 1, place->lines_searched);
    place->lines_searched = known.map.count;
    if (line) {
        place->id = ++known.last_id;
        note_name(place->id, line);
    }
    perf_map_close(&known.map);
}

uint32_t generated_code_identify(uintptr_t return_address)
{
    mutex_lock(&mutex);
    struct place *place = obtain_place(return_address);
    if (place && !is_java)
        name_now(place);
    uint32_t id = place ? place->id : 0;
    mutex_unlock(&mutex);
    return id;
}

void generated_code_finish(void)
{
    if (!is_java)
        return;
    struct errno_guard guard = errno_guard_begin();
    mutex_lock(&mutex);
    if (known.places && perf_map_open(&known.map)) {
        for (const struct place *place = known.places; place; place = place->next)
            if (place->seen_ns <= known.map.written_ns &&
                place->fingerprint == fingerprint_at(place->address))
                note_name(place->id, perf_map_find(&known.map, place->address - 1, 0));
        perf_map_close(&known.map);
    }
    mutex_unlock(&mutex);
    errno_guard_end(guard);
}

void generated_code_enter_child(void)
{
    mutex = (struct mutex){0};
    known = (struct known){0};
}

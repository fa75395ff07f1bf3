/* Notes which drivers are registered with a loader, and which of them it has kept loaded. A loader
 * drops the others without a word. */
#include "common/drivers/registry.h"
#include "os/errno_guard.h"
#include "os/locks.h"
#include "os/modules.h"
#include "record/config.h"
#include "record/facts.h"
#include "record/hook.h"
#include "record/table.h"
#include "state/platforms.h"

#include <stdlib.h>

enum { MOST_DRIVERS = 64 };

struct survey {
    struct registry_loader habits;
    uint32_t loader_id;
    unsigned count;
};

/* Only a process that the ocltrace command is examining loads a driver again, to get the linker's
 * message. What does load stays, because few drivers can be unloaded. */
static void add_state(struct note *note, const char *name, enum registry_family family)
{
    struct module_lookup found = modules_look_up(name, RTLD_LAZY | RTLD_NOLOAD);
    note_number(note, "loaded", found.path != NULL);
    if (!found.path && config.settings.purpose) {
        free(found.error);
        found = modules_look_up(name, family == REGISTRY_OCL_ICD ? RTLD_LAZY : RTLD_NOW);
        note_text(note, "error", found.error);
    }
    note_text(note, "path", found.path);
    free(found.error);
}

static void note_driver(const struct registry_entry *entry, void *context)
{
    struct survey *survey = context;
    if (++survey->count > MOST_DRIVERS)
        return;
    struct note note = note_new("driver");
    note_number(&note, "loader", survey->loader_id);
    note_text(&note, "source", entry->source);
    note_text(&note, "library", entry->library);
    if (entry->error)
        note_text(&note, "error", strerror(entry->error));
    else if (*entry->library)
        add_state(&note, entry->library, survey->habits.family);
    facts_add_lasting(&note);
}

/* One loader may be reached by several ways in. */
static bool is_new(struct loader *loader)
{
    static struct table surveyed;
    if (table_find(&surveyed, loader->instance))
        return false;
    lock_take(LOCK_OBJECTS);
    bool added =
        !table_find(&surveyed, loader->instance) && table_put(&surveyed, loader->instance, loader);
    lock_drop(LOCK_OBJECTS);
    return added;
}

/* These make every loader open its drivers. */
static bool wants(enum call_id id)
{
    return id == CALL_clGetPlatformIDs || id == CALL_clCreateContextFromType;
}

static void after(struct call *call, void *data __attribute__((unused)))
{
    struct loader *loader = call_loader(call);
    if (!is_new(loader))
        return;
    struct errno_guard guard = errno_guard_begin();
    struct survey *survey = calloc(1, sizeof *survey);
    if (survey && registry_read_loader(loader->path, &survey->habits)) {
        platforms_note_all(loader);
        survey->loader_id = loader->id;
        registry_list(&survey->habits, note_driver, survey);
    }
    free(survey);
    errno_guard_end(guard);
}

static void around(struct call *call)
{
    hook_defer(call, after, 0);
    hook_proceed(call);
}

HOOK(drivers, .stage = STAGE_PROGRAM, .is_slow = true, .wants = wants, .around = around);

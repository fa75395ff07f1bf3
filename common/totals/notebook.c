#include "common/totals/notebook.h"

#include "common/model/padding.h"

#include "common/containers/heap.h"
#include "common/format/function.h"

enum { MOST_DESCRIBED = 1 << 14 };

struct known_device {
    uint64_t id, root_id, timer_resolution;
    const struct ocltrace_note *note;
    enum work_clock timed_by;
};

void notebook_init(struct notebook *notebook)
{
    *notebook = (struct notebook){.pointer_bytes = 8, .devices = TABLE_OF(struct known_device, id)};
}

void notebook_clear(struct notebook *notebook)
{
    for (size_t kind = 0; kind < OCLTRACE_MAX_FUNCTIONS; kind++)
        function_free(notebook->functions[kind]);
    array_free_each(&notebook->described[0]);
    array_free_each(&notebook->described[1]);
    table_clear(&notebook->devices, free);
}

static void add_function(struct notebook *notebook, const struct ocltrace_note *note)
{
    struct ocltrace_function *function = function_from_note(note);
    if (function && !notebook->functions[function->kind])
        notebook->functions[function->kind] = function;
    else
        function_free(function);
}

static enum work_clock clock_of(const struct notebook *notebook, const struct ocltrace_note *device)
{
    for (size_t i = 0; i < notebook->described[0].count; i++) {
        const struct ocltrace_note *platform =
            ARRAY_AT(&notebook->described[0], struct ocltrace_note *, i);
        if (ocltrace_number(platform, "id") == ocltrace_number(device, "platform"))
            return padding_clock_of(ocltrace_text(platform, "name"));
    }
    return TIMED_BY_EVENT;
}

static void add_device(struct notebook *notebook, const struct ocltrace_note *note)
{
    uint64_t id = ocltrace_number(note, "id"), parent_id = ocltrace_number(note, "parent");
    const struct known_device *parent = table_find(&notebook->devices, &parent_id);
    struct known_device device = {id, parent ? parent->root_id : id,
                                  ocltrace_number(note, "timer_resolution"), note,
                                  parent ? parent->timed_by : clock_of(notebook, note)};
    if (id && !table_find(&notebook->devices, &id))
        table_add(&notebook->devices, heap_copy(&device, sizeof device));
}

void notebook_add(struct notebook *notebook, struct ocltrace_note *note)
{
    bool is_device = strcmp(note->name, "device") == 0;
    if ((is_device || strcmp(note->name, "platform") == 0) &&
        notebook->described[is_device].count < MOST_DESCRIBED) {
        ARRAY_ADD(&notebook->described[is_device], void *) = note;
        if (is_device)
            add_device(notebook, note);
        else
            bare_handles_learn(&notebook->bare_handles, note);
        return;
    }
    if (strcmp(note->name, "function") == 0)
        add_function(notebook, note);
    else if (strcmp(note->name, "process") == 0)
        notebook->pointer_bytes = ocltrace_number(note, "pointer_bytes") == 4 ? 4 : 8;
    free(note);
}

static size_t count_notes(const void *notebook, const char *name)
{
    return ((const struct notebook *)notebook)->described[strcmp(name, "device") == 0].count;
}

static const struct ocltrace_note *note_at(const void *notebook, const char *name, size_t index)
{
    const struct array *notes =
        &((const struct notebook *)notebook)->described[strcmp(name, "device") == 0];
    return index < notes->count ? ARRAY_AT(notes, struct ocltrace_note *, index) : NULL;
}

/* Kernels go without their names here. */
static const struct ocltrace_note *note_by_id(const void *notebook, const char *name, uint64_t id)
{
    const struct known_device *device =
        table_find(&((const struct notebook *)notebook)->devices, &id);
    return device && strcmp(name, "device") == 0 ? device->note : NULL;
}

struct objects_notes notebook_for_objects(const struct notebook *notebook)
{
    return (struct objects_notes){notebook, count_notes, note_at, note_by_id};
}

void notebook_describe_work(const struct notebook *notebook, struct work *work)
{
    const struct known_device *device = table_find(&notebook->devices, &work->device_id);
    work->root_id = device ? device->root_id : 0;
    work->timer_resolution = device ? device->timer_resolution : 0;
    work->timed_by = device ? device->timed_by : TIMED_BY_EVENT;
}

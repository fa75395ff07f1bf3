#include "writer/intake.h"

#include "os/shared.h"

#include <stdlib.h>
#include <string.h>

void intake_init(struct intake *intake, struct spool *spool, size_t size, uint64_t process)
{
    intake->spool = spool;
    intake->units = size / SPOOL_UNIT < SPOOL_UNITS ? size / SPOOL_UNIT : SPOOL_UNITS;
    intake->process = process;
    intake->end = &intake->first;
}

static size_t units_of(const struct parcel *parcel)
{
    return (sizeof parcel->header + parcel->capacity) / SPOOL_UNIT;
}

static bool is_plausible(const struct intake *intake, size_t unit,
                         const struct chunk_header *header)
{
    uint64_t units = header->size / SPOOL_UNIT;
    return header->kind >= CHUNK_FACTS && header->kind <= CHUNK_BLOB && units &&
           header->size % SPOOL_UNIT == 0 && units <= intake->units - unit &&
           units <= intake->units - intake->open_units;
}

/* Returns false if it must be tried again, for lack of memory. */
static bool admit(struct intake *intake, size_t unit)
{
    if (unit < SPOOL_FIRST_UNIT || unit >= intake->units)
        return true;
    struct chunk_header header = *(volatile struct chunk_header *)spool_chunk(intake->spool, unit);
    if (!is_plausible(intake, unit, &header))
        return true;
    header.process = intake->process;
    header.committed = header.calls = header.closed = header.is_kept = 0;
    struct inlet *inlet = malloc(sizeof *inlet);
    struct parcel *parcel = parcel_new(&header, (uint32_t)(header.size - sizeof header));
    if (!inlet || !parcel) {
        free(inlet);
        parcel_free(parcel);
        return false;
    }
    *inlet = (struct inlet){.parcel = parcel, .unit = (uint16_t)unit};
    inlet->seen.in_call = header.in_call;
    *intake->end = inlet;
    intake->end = &inlet->next;
    intake->open_units += units_of(parcel);
    return true;
}

static void admit_new(struct intake *intake)
{
    uint32_t count = intake->spool->opened_count;
    if (count - intake->opened_count > SPOOL_UNITS)
        intake->opened_count = count;
    const volatile uint16_t *opened = intake->spool->opened;
    while (intake->opened_count != count &&
           admit(intake, opened[intake->opened_count % SPOOL_UNITS]))
        intake->opened_count++;
}

/* `closed` comes first, since the rest is final once that is set. */
static void look(const struct intake *intake, struct inlet *inlet)
{
    struct chunk_header *chunk = spool_chunk(intake->spool, inlet->unit);
    inlet->seen.closed = *(_Atomic uint16_t *)&chunk->closed != 0;
    uint32_t committed = *shared_half(&chunk->committed);
    if (committed >= inlet->taken && committed <= inlet->parcel->capacity)
        inlet->seen.committed = committed;
    if (inlet->parcel->header.kind != CHUNK_CALLS)
        return;
    inlet->seen.in_call = inlet->seen.closed ? 0 : *shared_word(&chunk->in_call);
    inlet->seen.calls = inlet->seen.closed ? *shared_half(&chunk->calls) : 0;
}

void intake_survey(struct intake *intake)
{
    static const enum chunk_kind order[] = {CHUNK_CALLS, CHUNK_FACTS, CHUNK_BLOB};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++) {
        admit_new(intake);
        for (struct inlet *inlet = intake->first; inlet; inlet = inlet->next)
            if (inlet->parcel->header.kind == order[i])
                look(intake, inlet);
    }
}

uint32_t intake_take(struct intake *intake, struct inlet *inlet)
{
    struct parcel *parcel = inlet->parcel;
    struct chunk_header *header = &parcel->header;
    const uint8_t *content = (const uint8_t *)(spool_chunk(intake->spool, inlet->unit) + 1);
    uint32_t added = inlet->seen.committed - inlet->taken;
    memcpy(parcel->content + header->committed, content + inlet->taken, added);
    inlet->taken += added;
    if (!added && !inlet->seen.closed && header->in_call == inlet->seen.in_call)
        return 0;
    parcel->has_changed = true;
    header->committed += added;
    header->closed = inlet->seen.closed;
    header->in_call = inlet->seen.in_call;
    header->calls = inlet->seen.calls;
    return added;
}

void intake_return(struct intake *intake, struct inlet **link)
{
    struct inlet *inlet = *link;
    if (!(*link = inlet->next))
        intake->end = link;
    intake->open_units -= units_of(inlet->parcel);
    intake->spool->returned[intake->returned_count % SPOOL_UNITS] = inlet->unit;
    intake->spool->returned_count = ++intake->returned_count;
    free(inlet);
}

#include "cmd/verify/not_finite.h"

#include "cmd/verify/specials.h"
#include "output/words.h"

enum {
    LARGE_BYTES = 256 << 10, /* from here on a read costs more than waiting for it */
    FREE_US = 400 * 1000,    /* for large reads, before any is saved */
    MOST_SURVEYS = 4096,     /* of one storage */
};

/* What a stretch of storage held when it was last read. */
struct survey {
    uint64_t offset, size, float_size; /* the key */
    uint64_t version;                  /* the storage's at that time */
    struct specials specials;
};
KEY_FUNCTIONS(survey, offsetof(struct survey, version))

struct watched {
    uint64_t version;    /* counts writes, so it holds only zeros at 0 */
    uint64_t last_taken; /* the latest launch that took it, or that followed a copy from it */
    GHashTable *surveys;
    struct region
        unseen; /* what a launch that was passed over may have written, if it has memory */
};

/* An infinity from a kernel's first launch. Programs probe the range of the device's functions that
 * way, so it is judged by what follows. */
struct lone_infinity {
    struct claim claim;
    uint64_t count;
    const struct watched *watched; /* until the storage ends */
    bool has_spread;
};

struct not_finite {
    const struct pass *pass;
    struct batch *batch;
    uint64_t exact_until;
    GPtrArray *watched; /* by slot */
    GArray *lone;
    GHashTable *repeated; /* the names of kernels that were launched again */
    struct examination *current;
    gint64 began_us, large_us;
    bool has_finding, has_fault;
    uint64_t first_seen[SPECIAL_COUNT]; /* the launch by which one had come up unseen */
    struct not_finite_account account;
};

/* A launch whose reads are on their way. */
struct examination {
    struct not_finite *self;
    struct culprit culprit;
    unsigned traits;
    bool is_given[SPECIAL_COUNT];
    size_t count;
    struct examined {
        struct region region;
        const struct watched *watched;
        struct survey *survey;
    } at[];
};

struct not_finite *not_finite_new(const struct pass *pass, struct batch *batch,
                                  uint64_t exact_until)
{
    return NEW(not_finite, pass, batch, exact_until, g_ptr_array_new(),
               g_array_new(FALSE, FALSE, sizeof(struct lone_infinity)),
               g_hash_table_new(NULL, NULL), .began_us = g_get_monotonic_time());
}

static struct watched *watched_of(struct not_finite *self, const struct resource *memory)
{
    void **slot = pass_slot(self->watched, memory->storage);
    if (!*slot)
        *slot =
            NEW(watched, .surveys = g_hash_table_new_full(hash_survey, same_survey, g_free, NULL));
    return *slot;
}

static bool is_output(const struct region *region)
{
    return region->is_written && region->type->form == ELEMENT_FLOAT;
}

/* Bytes, structs and integers that are cast may hide a float that is not finite. 0 for the rest. */
static size_t float_size_of(const struct region *region, unsigned traits)
{
    if (region->type->form == ELEMENT_FLOAT)
        return region->type->size;
    if (region->memory->type == OBJECT_IMAGE ||
        (region->type->size > 1 && !(traits & TRAIT_BIT_CASTS)))
        return 0;
    return MAX(region->type->size, sizeof(float));
}

static struct survey *survey_of(struct not_finite *self, const struct region *region,
                                size_t float_size)
{
    GHashTable *surveys = watched_of(self, region->memory)->surveys;
    struct survey key = {region->memory->offset + region->offset, region->size,
                         .float_size = float_size};
    struct survey *survey = g_hash_table_lookup(surveys, &key);
    if (!survey)
        g_hash_table_add(surveys, survey = g_memdup2(&key, sizeof key));
    return survey;
}

static void take_piece(void *context, const uint8_t *bytes, size_t at, size_t size)
{
    struct survey *survey = context;
    if (!at)
        survey->specials = (struct specials){0};
    specials_add(&survey->specials, survey->float_size, bytes, at, size);
}

static void refresh(struct not_finite *self, const struct region *region, struct survey *survey)
{
    uint64_t version = watched_of(self, region->memory)->version;
    if (survey->version == version)
        return;
    survey->version = version;
    bool is_large = region->size >= LARGE_BYTES;
    if (is_large)
        batch_finish(self->batch);
    gint64 began_us = is_large ? g_get_monotonic_time() : 0;
    if (!is_large || !player_look(self->pass->player, region->memory, (int64_t)region->offset,
                                  region->size, take_piece, survey))
        batch_read(self->batch, region->memory, (int64_t)region->offset, region->size, take_piece,
                   survey);
    if (is_large) {
        batch_finish(self->batch);
        self->large_us += g_get_monotonic_time() - began_us;
    }
}

/* Looks at what the launches that were passed over have left. */
static void catch_up(struct not_finite *self, struct watched *watched)
{
    struct region region = watched->unseen;
    if (!region.memory)
        return;
    watched->unseen.memory = NULL;
    struct survey *survey = survey_of(self, &region, region.type->size);
    refresh(self, &region, survey);
    batch_finish(self->batch);
    for (enum special kind = 0; kind < SPECIAL_COUNT; kind++)
        if (survey->specials.counts[kind] && !self->first_seen[kind] && !self->has_fault)
            self->account.look_until = self->first_seen[kind] = self->pass->culprit.ordinal;
}

/* Large reads may take half as long again as all the rest. */
static bool is_affordable(struct not_finite *self)
{
    const struct pass *pass = self->pass;
    bool has_large = false;
    EACH_VAL(const struct region, region, pass->regions) {
        size_t size = float_size_of(region, pass->signature->traits);
        has_large |= size && region->size >= LARGE_BYTES &&
                     (is_output(region) || survey_of(self, region, size)->version !=
                                               watched_of(self, region->memory)->version);
    }
    if (!has_large || pass->culprit.ordinal <= self->exact_until || pass->culprit.launch == 1)
        return true;
    batch_finish(self->batch);
    gint64 rest_us = g_get_monotonic_time() - self->began_us - self->large_us;
    return self->large_us < FREE_US + rest_us * 3 / 2;
}

static void note_given(struct examination *examination, const struct specials *specials)
{
    for (enum special kind = 0; kind < SPECIAL_COUNT; kind++)
        examination->is_given[kind] |= specials->counts[kind] != 0;
}

static void note_values(struct examination *examination, const struct launch *launch,
                        const struct signature *signature)
{
    for (size_t i = 0; i < launch->argument_count; i++) {
        const struct launch_argument *argument = launch->arguments[i];
        const struct signature_argument *declared = signature_at(signature, i);
        if (!argument || argument->kind != LAUNCH_VALUE)
            continue;
        struct specials specials = {0};
        for (size_t size = 2; size <= sizeof(double); size *= 2)
            if (declared->is_known
                    ? declared->element->form == ELEMENT_FLOAT && declared->element->size == size
                    : size >= sizeof(float))
                specials_add(&specials, size, argument->bytes, 0, argument->size);
        note_given(examination, &specials);
    }
}

static void note_inputs(void *context)
{
    struct examination *examination = context;
    for (size_t i = 0; i < examination->count; i++)
        note_given(examination, &examination->at[i].survey->specials);
}

/* Why it may be meant, or NULL. */
static const char *excuse_of(const struct examination *examination, enum special kind,
                             const struct specials *specials)
{
    unsigned traits = examination->traits;
    if (kind == SPECIAL_INFINITY)
        return traits & TRAIT_INFINITY ? "Its source names INFINITY, so this may be meant."
               : (traits & TRAIT_NO_SOURCE) && examination->culprit.launch == 1
                   ? "The trace lacks its source, so this may be a starting value that is meant."
                   : NULL;
    if (examination->is_given[SPECIAL_INFINITY])
        return "Its input held infinities, which may be the cause.";
    if (specials->has_arithmetic_nan)
        return NULL;
    if (traits & TRAIT_NAN)
        return "Its source names NAN, so this may be meant.";
    return (traits & TRAIT_BIT_CASTS) && !specials->has_plain_nan
               ? "It casts bits, and these are also those of the largest integer."
               : NULL;
}

static void tell(struct not_finite *self, struct claim claim, const char *what, uint64_t count,
                 const char *excuse)
{
    const char *rest = count > 1 ? words_intern(", and %s more", units_count(count - 1).text) : "";
    claim.severity = excuse ? FINDING_WARNING : FINDING_FAULT;
    journal_add(self->pass->job,
                journal_finding(&claim, "made %s, at %s%s.%s%s", what, pass_place(&claim), rest,
                                excuse ? " " : "", excuse ? excuse : ""));
    self->has_fault |= !excuse;
}

static void report(const struct examination *examination, const struct examined *one,
                   enum special kind)
{
    struct not_finite *self = examination->self;
    const struct specials *specials = &one->survey->specials;
    const char *excuse = excuse_of(examination, kind, specials);
    const char *what = kind == SPECIAL_INFINITY                  ? "an infinity from finite input"
                       : examination->is_given[SPECIAL_INFINITY] ? "a NaN"
                                                                 : "a NaN from finite input";
    struct claim claim = pass_claim("first-nan", FINDING_FAULT, examination->culprit, &one->region,
                                    (int64_t)specials->first[kind]);
    struct lone_infinity lone = {claim, specials->counts[kind], .watched = one->watched};
    self->has_finding |= kind == SPECIAL_NAN;
    if (kind == SPECIAL_INFINITY && !excuse && claim.culprit.launch == 1)
        g_array_append_val(self->lone, lone);
    else if (!excuse || !self->has_fault)
        tell(self, claim, what, specials->counts[kind], excuse);
}

static void judge(void *context)
{
    g_autofree struct examination *examination = context;
    if (examination->is_given[SPECIAL_NAN]) {
        examination->self->account.unjudged +=
            !examination->self->has_finding && !examination->self->has_fault;
        return;
    }
    for (size_t i = 0; i < examination->count; i++)
        for (enum special kind = 0; is_output(&examination->at[i].region) && kind < SPECIAL_COUNT;
             kind++)
            if (examination->at[i].survey->specials.counts[kind] && !examination->is_given[kind])
                report(examination, &examination->at[i], kind);
}

/* Sub-buffers that come and go would leave ever more. */
static void trim_surveys(struct not_finite *self, struct watched *watched)
{
    if (g_hash_table_size(watched->surveys) < MOST_SURVEYS)
        return;
    batch_finish(self->batch);
    g_hash_table_remove_all(watched->surveys);
}

static struct examination *examine(struct not_finite *self, const struct launch *launch)
{
    const struct pass *pass = self->pass;
    struct examination *examination =
        g_malloc(sizeof *examination + pass->regions->len * sizeof *examination->at);
    *examination = (struct examination){self, pass->culprit, .traits = pass->signature->traits};
    EACH_VAL(const struct region, region, pass->regions) {
        catch_up(self, watched_of(self, region->memory));
        trim_surveys(self, watched_of(self, region->memory));
    }
    EACH_VAL(const struct region, region, pass->regions) {
        size_t size = float_size_of(region, examination->traits);
        if (!size)
            continue;
        struct survey *survey = survey_of(self, region, size);
        examination->at[examination->count++] =
            (struct examined){*region, watched_of(self, region->memory), survey};
        refresh(self, region, survey);
    }
    note_values(examination, launch, pass->signature);
    batch_then(self->batch, note_inputs, examination);
    return examination;
}

static void before_launch(struct not_finite *self, const struct launch *launch)
{
    bool has_output = false;
    EACH_VAL(const struct region, region, self->pass->regions)
        has_output |= is_output(region);
    if (has_output && is_affordable(self)) {
        self->current = examine(self, launch);
    } else if (has_output) {
        self->account.passed_over++;
        EACH_VAL(const struct region, region, self->pass->regions)
            if (is_output(region))
                watched_of(self, region->memory)->unseen = *region;
    }
}

void not_finite_before(struct not_finite *self, const struct step *step)
{
    const struct resource *read = step->reads.memory, *ended = step->ended;
    if (step->launch)
        before_launch(self, step->launch);
    /* A read of much of it pays for a look, and a view cannot be read once it has ended. */
    if (read && resource_is_memory(read) && step->reads.size >= read->size / 8)
        catch_up(self, watched_of(self, read));
    if (ended && resource_is_memory(ended) && watched_of(self, ended)->unseen.memory == ended)
        catch_up(self, watched_of(self, ended));
}

void not_finite_after(struct not_finite *self, const struct step *step)
{
    const struct resource *stored = step->kind == STEP_STORE ? step->place.memory : NULL;
    if (step->writes.memory && resource_is_memory(step->writes.memory))
        watched_of(self, step->writes.memory)->version++;
    if (stored && resource_is_memory(stored))
        watched_of(self, stored)->version++;
    if (step->writes.memory && step->reads.memory)
        watched_of(self, step->reads.memory)->last_taken = self->pass->culprit.ordinal + 1;
    if (!step->launch)
        return;
    if (step->launch->number == 2)
        g_hash_table_add(self->repeated, (void *)step->launch->name);
    EACH_VAL(const struct region, region, self->pass->regions) {
        watched_of(self, region->memory)->version += region->is_written;
        watched_of(self, region->memory)->last_taken = self->pass->culprit.ordinal;
    }
    struct examination *examination = g_steal_pointer(&self->current);
    for (size_t i = 0; examination && i < examination->count; i++)
        if (is_output(&examination->at[i].region))
            refresh(self, &examination->at[i].region, examination->at[i].survey);
    if (examination)
        batch_then(self->batch, judge, examination);
}

void not_finite_forget(struct not_finite *self, const struct resource *storage)
{
    struct watched *watched = watched_of(self, storage);
    catch_up(self, watched);
    batch_finish(self->batch);
    EACH_VAL(struct lone_infinity, lone, self->lone) {
        if (lone->watched == watched) {
            lone->has_spread = watched->last_taken > lone->claim.culprit.ordinal;
            lone->watched = NULL;
        }
    }
    g_hash_table_unref(watched->surveys);
    g_clear_pointer(pass_slot(self->watched, storage), g_free);
}

struct not_finite_account not_finite_conclude(struct not_finite *self)
{
    EACH_VAL(const struct lone_infinity, lone, self->lone) {
        const struct culprit *culprit = &lone->claim.culprit;
        bool is_probe = !lone->has_spread && culprit->ordinal < self->pass->culprit.ordinal &&
                        !g_hash_table_contains(self->repeated, culprit->kernel);
        tell(self, lone->claim, "an infinity from finite input", lone->count,
             is_probe ? "The kernel ran once, no other took that output, and the program went on, "
                        "so it may be a test of the device."
                      : NULL);
    }
    return self->account;
}

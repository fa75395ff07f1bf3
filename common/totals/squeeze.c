#include "common/totals/squeeze.h"

#include "common/format/record.h"
#include "common/totals/bytes.h"

#include <sys/param.h>

enum {
    MOST_PATTERNS = 64,
    FEWEST_FOLDED = 128,       /* fewer are cheap enough to keep */
    FEWEST_FOR_A_PATTERN = 16, /* so many records always take more room than one of repeats */
};

struct poll {
    unsigned kind;
    uint64_t delta, duration;
    struct cursor content; /* after the duration */
};

/* A call that has been kept, and its repeats since the last record that was. */
struct pattern {
    unsigned kind, size;
    uint8_t content[RECORD_LONG];
    uint64_t count, total, longest;
};

struct squeezer {
    uint8_t *out;
    struct pattern patterns[MOST_PATTERNS];
    size_t pattern_count, turn;
    uint64_t folded;

    /* The repeats in a row so far. The last is not among the counts, since it is always kept. */
    const uint8_t *first, *last;
    struct poll last_poll;
    struct pattern *last_pattern;
    uint64_t count, ticks, first_gap;
};

static bool polls(const struct ocltrace_function *function)
{
    return function && ((function->api_class == CLASS_EVENT && function->action == ACTION_QUERY) ||
                        strcmp(function->name, "clFlush") == 0);
}

/* A loop comes to its patterns in turn. */
static struct pattern *find_pattern(struct squeezer *squeezer, const struct poll *poll)
{
    for (size_t left = squeezer->pattern_count; left > 0; left--) {
        squeezer->turn = squeezer->turn + 1 < squeezer->pattern_count ? squeezer->turn + 1 : 0;
        struct pattern *pattern = &squeezer->patterns[squeezer->turn];
        if (pattern->kind == poll->kind && pattern->size == cursor_left(&poll->content) &&
            bytes_are_same(pattern->content, poll->content.at, pattern->size))
            return pattern;
    }
    return NULL;
}

static void keep(struct squeezer *squeezer, const uint8_t *from, const uint8_t *to)
{
    if (squeezer->out != from)
        memmove(squeezer->out, from, (size_t)(to - from));
    squeezer->out += to - from;
}

/* One record for each function. The first has all the time that the calls took together. */
static void put_repeats(struct squeezer *squeezer)
{
    uint64_t delta = squeezer->ticks,
             span = squeezer->ticks - MIN(squeezer->first_gap, squeezer->ticks);
    struct pattern *end = squeezer->patterns + squeezer->pattern_count;
    for (struct pattern *sum = squeezer->patterns; sum < end; sum++) {
        for (struct pattern *other = sum + 1; other < end; other++) {
            if (other->kind != sum->kind)
                continue;
            sum->count += other->count;
            sum->total += other->total;
            sum->longest = MAX(sum->longest, other->longest);
            other->count = other->total = other->longest = 0;
        }
        if (!sum->count)
            continue;
        struct array body = {0};
        const uint64_t numbers[] = {delta, sum->kind, sum->count, span, sum->total, sum->longest};
        for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
            bytes_put_varint(&body, numbers[i]);
        uint16_t head = (uint16_t)(RECORD_REPEATS | body.count << RECORD_LENGTH_SHIFT);
        memcpy(squeezer->out, &head, sizeof head);
        memcpy(squeezer->out + sizeof head, body.items, body.count);
        squeezer->out += sizeof head + body.count;
        array_clear(&body);
        delta = 0;
    }
}

/* `end` is where the repeats in a row end. */
static void end_repeats(struct squeezer *squeezer, const uint8_t *end)
{
    if (!squeezer->first)
        return;
    bool folds =
        squeezer->count >= MAX(FEWEST_FOLDED, FEWEST_FOR_A_PATTERN * squeezer->pattern_count);
    if (folds) {
        put_repeats(squeezer);
        squeezer->folded += squeezer->count;
    }
    keep(squeezer, folds ? squeezer->last : squeezer->first, end);
    for (struct pattern *pattern = squeezer->patterns;
         pattern < squeezer->patterns + squeezer->pattern_count; pattern++)
        pattern->count = pattern->total = pattern->longest = 0;
    squeezer->first = NULL;
    squeezer->count = squeezer->ticks = 0;
}

static void add_repeat(struct squeezer *squeezer, const uint8_t *record, const struct poll *poll,
                       struct pattern *pattern)
{
    if (squeezer->first) {
        struct pattern *counted = squeezer->last_pattern;
        counted->count++;
        counted->total += squeezer->last_poll.duration;
        counted->longest = MAX(counted->longest, squeezer->last_poll.duration);
        squeezer->count++;
        squeezer->ticks += squeezer->last_poll.delta;
    } else {
        squeezer->first = record;
        squeezer->first_gap = poll->delta - MIN(poll->duration, poll->delta);
    }
    squeezer->last = record;
    squeezer->last_poll = *poll;
    squeezer->last_pattern = pattern;
}

static void add_pattern(struct squeezer *squeezer, const struct poll *poll)
{
    if (squeezer->pattern_count == MOST_PATTERNS)
        squeezer->pattern_count = 0;
    struct pattern *pattern = &squeezer->patterns[squeezer->pattern_count++];
    *pattern = (struct pattern){poll->kind, .size = (unsigned)cursor_left(&poll->content)};
    memcpy(pattern->content, poll->content.at, pattern->size);
}

/* A short, successful call that fills no slot. */
static bool read_poll(unsigned head, struct cursor body, struct poll *poll)
{
    poll->kind = head & RECORD_KIND_MASK;
    poll->delta = cursor_varint(&body);
    poll->duration = cursor_varint(&body);
    poll->content = body;
    return !(head & RECORD_DEFINES) && head >> RECORD_LENGTH_SHIFT != RECORD_LONG &&
           cursor_left(&body) && *body.at == 0;
}

static bool any_polls(struct ocltrace_function *const *functions)
{
    for (unsigned kind = RECORD_FIRST_CALL; kind < OCLTRACE_MAX_FUNCTIONS; kind++)
        if (polls(functions[kind]))
            return true;
    return false;
}

size_t squeeze(struct ocltrace_function *const *functions, uint8_t *bytes, size_t size,
               uint64_t *folded_calls)
{
    if (!any_polls(functions))
        return size;
    struct squeezer squeezer = {.out = bytes};
    struct cursor in = bytes_cursor(bytes, size);
    enum { UNKNOWN, POLLS, OTHER };
    uint8_t uses[OCLTRACE_MAX_FUNCTIONS] = {UNKNOWN};
    while (cursor_left(&in)) {
        const uint8_t *record = in.at;
        uint32_t length;
        unsigned head = record_read_head(&in, &length), kind = head & RECORD_KIND_MASK;
        struct cursor body = cursor_take(&in, length);
        if (uses[kind] == UNKNOWN)
            uses[kind] = polls(functions[kind]) ? POLLS : OTHER;
        if (uses[kind] == OTHER && !squeezer.pattern_count && squeezer.out == record) {
            squeezer.out += in.at - record;
            continue;
        }
        struct poll poll;
        bool is_poll = uses[kind] == POLLS && read_poll(head, body, &poll);
        struct pattern *pattern = is_poll ? find_pattern(&squeezer, &poll) : NULL;
        if (pattern) {
            add_repeat(&squeezer, record, &poll, pattern);
            continue;
        }
        end_repeats(&squeezer, record);
        if (is_poll)
            add_pattern(&squeezer, &poll);
        else if (kind != RECORD_OWN_TIME)
            squeezer.pattern_count = 0;
        keep(&squeezer, record, in.at);
    }
    end_repeats(&squeezer, in.at);
    *folded_calls += squeezer.folded;
    return size ? (size_t)(squeezer.out - bytes) : 0;
}

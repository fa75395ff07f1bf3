#include "model/source/parameters.h"

#include "trace/string_hash.h"

#include <stdlib.h>

enum { MOST_PARAMETERS = 256, MOST_DECLARATION_TOKENS = 16, MOST_POSTFIXES = 8, MOST_DEPTH = 64 };

enum { LONGEST_BODY = 1 << 16 }; /* in tokens; nothing is known of a longer one */

static const char ASSIGNMENTS[] = "= += -= *= /= %= &= |= ^= <<= >>= ++ --";

struct reading {
    struct parameters *parameters;
    const struct token *names[MOST_PARAMETERS];
    const struct token *body, *end;
    const struct token *id; /* a variable that only ever holds get_global_id(0), or NULL */
};

static uint64_t size_of_type(const struct token *word)
{
    static const struct {
        const char *names;
        unsigned bytes;
    } types[] = {{"char uchar", 1},
                 {"short ushort half", 2},
                 {"int uint float", 4},
                 {"long ulong double", 8}};
    struct token base = *word;
    while (base.length && g_ascii_isdigit(base.text[base.length - 1]))
        base.length--;
    uint64_t lanes = base.length < word->length ? strtoul(base.text + base.length, NULL, 10) : 1;
    for (size_t i = 0; i < G_N_ELEMENTS(types) && lanes <= 16; i++)
        if (tokens_is(&base, types[i].names))
            return types[i].bytes * (lanes == 3 ? 4 : lanes);
    return 0;
}

/* False for what may be a macro that stands for several. */
static bool declare(struct reading *reading, const struct token *first, const struct token *name)
{
    size_t index = reading->parameters->count;
    struct parameter *parameter = &reading->parameters->at[index];
    if (name <= first || name - first > MOST_DECLARATION_TOKENS || !tokens_is_name(name))
        return false;
    g_autoptr(GString) text = g_string_new("");
    parameter->may_write = true;
    for (const struct token *at = first; at <= name; at++) {
        if (!tokens_is_name(at) && !tokens_is(at, "*"))
            return false;
        if (at > first && !tokens_is(at - 1, "*"))
            g_string_append_c(text, ' ');
        g_string_append_len(text, at->text, at->length);
        if (!parameter->is_pointer && tokens_is(at, "constant __constant read_only __read_only"))
            parameter->may_write = false;
        parameter->is_const |= !parameter->is_pointer && tokens_is(at, "const");
        parameter->is_local |= tokens_is(at, "local __local");
        parameter->is_pointer |= tokens_is(at, "*");
        if (!parameter->size && at < name)
            parameter->size = size_of_type(at);
    }
    parameter->declaration = string_intern(text->str);
    parameter->name = parameter->declaration + text->len - name->length;
    return true;
}

static bool declare_all(struct reading *reading, const struct token *open)
{
    struct parameters *all = reading->parameters;
    if (open->span == 1 || tokens_spell(open, "( void )"))
        return true;
    for (const struct token *first = open + 1, *at = first; at <= open + open->span; at++) {
        if (at->branch != open->branch)
            return false;
        if (at < open + open->span && !tokens_is(at, ","))
            continue;
        if (all->count == MOST_PARAMETERS || !declare(reading, first, at - 1))
            return false;
        reading->names[all->count++] = at - 1;
        first = at + 1;
    }
    return true;
}

static bool is_changed(const struct token *first, const struct token *last)
{
    return tokens_is(last + 1, ASSIGNMENTS) || tokens_is(first - 1, "++ --");
}

static const struct token *find_id(const struct reading *reading)
{
    const struct token *id = NULL;
    for (const struct token *at = reading->body; at < reading->end; at++)
        if (id && tokens_equal(at, id) && is_changed(at, at))
            return NULL;
        else if (!id && tokens_is_name(at - 1) && tokens_spell(at + 1, "= get_global_id ( 0 )") &&
                 tokens_is(at + 6, "; ,"))
            id = at;
    return id;
}

/* The token after the work-item's id, if that stands here; or NULL. */
static const struct token *past_id(const struct reading *reading, const struct token *at)
{
    if (tokens_spell(at, "get_global_id ( 0 )"))
        return at + 4;
    return reading->id && tokens_equal(at, reading->id) ? at + 1 : NULL;
}

static struct parameter *named_by(const struct reading *reading, const struct token *at)
{
    for (size_t i = 0; tokens_is_name(at) && i < reading->parameters->count; i++)
        if (tokens_equal(at, reading->names[i]) && !tokens_is(at - 1, ". ->"))
            return &reading->parameters->at[i];
    return NULL;
}

/* `if (i < n) ...` and `if (i >= n) return` spare only the last work-items. */
static enum parameters_guard guard_of(const struct reading *reading, const struct token *open)
{
    const struct token *close = open + open->span, *sign = past_id(reading, open + 1);
    bool leaves = tokens_is(close + 1, "return") || tokens_spell(close + 1, "{ return");
    bool is_bound = sign && tokens_is(sign, leaves ? "> >=" : "< <="), has_value = false;
    for (const struct token *at = open; at < MIN(close, open + MOST_DEPTH); at++) {
        const struct parameter *parameter = named_by(reading, at);
        has_value |= parameter && !parameter->is_pointer;
        is_bound &= !tokens_is(at, "&& ||");
    }
    return is_bound ? GUARD_BOUND : has_value ? GUARD_SWITCH : GUARD_SOME;
}

struct use {
    bool is_plain, writes, is_atomic;
    enum parameter_reach reach;
};

/* `callee` stands before the innermost open bracket. */
static struct use use_at(const struct reading *reading, const struct token *at,
                         const struct token *callee)
{
    const struct token *first = at, *last = at;
    struct use use = {.reach = REACH_ANY};
    if (tokens_is(at + 1, "[")) {
        last = at + 1 + at[1].span;
        use.reach = past_id(reading, at + 2) == last ? REACH_OWN_ID
                    : tokens_spell(at + 1, "[ 0 ]")  ? REACH_FIRST
                                                     : REACH_ANY;
    } else if (tokens_is(at - 1, "*") && !tokens_is(at + 1, "++ --")) {
        first--;
        use.reach = REACH_FIRST;
    } else if (tokens_is(at + 1, ", )") && tokens_is(at - 1, "(")) {
        use.reach = REACH_FIRST;
    }
    for (int i = 0; i < MOST_POSTFIXES && first != last && tokens_is(last + 1, ". ["); i++) {
        last += tokens_is(last + 1, ".") ? 2 : 1 + last[1].span;
        use.reach = REACH_ANY; /* other kernels may have other members */
    }
    if (first != last && !tokens_is(first - 1, "&") && !tokens_is(callee, "sizeof"))
        return (struct use){true, is_changed(first, last), false, use.reach};
    const struct token *start = first - tokens_is(first - 1, "&");
    if (tokens_starts_with(callee, "atom") && start == callee + 2)
        return (struct use){true, !tokens_starts_with(callee, "atomic_load"), true, use.reach};
    use.writes = tokens_starts_with(callee, "vstore") || tokens_starts_with(callee, "write_image");
    use.is_plain = use.writes || tokens_starts_with(callee, "vload") ||
                   tokens_starts_with(callee, "read_image");
    use.reach = REACH_ANY;
    return use;
}

static void read_body(struct reading *reading)
{
    struct parameters *all = reading->parameters;
    bool may_write[MOST_PARAMETERS] = {0};
    const struct token *callees[MOST_DEPTH] = {reading->body};
    size_t depth = 0;
    for (const struct token *at = reading->body; at < reading->end; at++) {
        if (tokens_is(at, "( [") && ++depth < MOST_DEPTH)
            callees[depth] = at - 1;
        depth -= depth && tokens_is(at, ") ]");
        if (tokens_is(at, "if switch"))
            all->guard = MAX(all->guard, guard_of(reading, at + 1));
        else if (tokens_is(at, "else ?"))
            all->guard = MAX(all->guard, GUARD_SOME);
        struct parameter *parameter = named_by(reading, at);
        if (!parameter)
            continue;
        struct use use = use_at(reading, at, depth < MOST_DEPTH ? callees[depth] : reading->body);
        bool is_sure = use.is_plain && at->branch == reading->body->branch;
        may_write[parameter - all->at] |= use.writes || !use.is_plain;
        parameter->is_used |= is_sure;
        parameter->is_written |= is_sure && use.writes;
        parameter->is_atomic |= use.is_atomic;
        parameter->reach =
            !parameter->reach || parameter->reach == use.reach ? use.reach : REACH_ANY;
    }
    /* One that the body never names may be in a macro. */
    for (size_t i = 0; i < all->count; i++)
        all->at[i].may_write &= may_write[i] || !all->at[i].reach;
}

/* The bracket that opens the list of the kernel's one definition, or NULL. */
static const struct token *find_definition(const GArray *tokens, const char *kernel)
{
    const struct token name = {kernel, .length = (unsigned)strlen(kernel)}, *found = NULL;
    for (const struct token *at = &g_array_index(tokens, struct token, TOKENS_PADDING); at->length;
         at++) {
        if (!tokens_equal(at, &name) || !tokens_is(at + 1, "(") ||
            !tokens_is(at + 2 + at[1].span, "{"))
            continue;
        if (found)
            return NULL;
        found = at + 1;
    }
    return found;
}

struct parameters *parameters_of(const GArray *tokens, const char *kernel)
{
    const struct token *open = find_definition(tokens, kernel);
    size_t room = sizeof(struct parameters) + MOST_PARAMETERS * sizeof(struct parameter);
    struct parameters *all = g_malloc0(room);
    struct reading reading = {.parameters = all};
    if (!open || !declare_all(&reading, open)) {
        g_free(all);
        return NULL;
    }
    reading.body = open + open->span + 1;
    reading.end = reading.body + (reading.body->span <= LONGEST_BODY ? reading.body->span : 0);
    reading.id = find_id(&reading);
    read_body(&reading);
    return g_realloc(all, sizeof *all + all->count * sizeof *all->at);
}

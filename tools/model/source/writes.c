#include "model/source/writes.h"

#include "trace/containers.h"
#include "trace/string_hash.h"

enum { MOST_DEPTH = 32, MOST_LEVELS = 4, MOST_STEPS = 1 << 24 };

/* A value is known by its level: 1 points into the memory, 2 points to such a pointer, and 0 is the
 * memory itself. This is none of them. */
enum { UNRELATED = -1 };

static const char ASSIGNMENTS[] = "= += -= *= /= %= &= |= ^= <<= >>= ++ --";
static const char COMPARISONS[] = "== != < > <= >= && ||";

struct search {
    const struct definitions *definitions;
    GHashTable *followed; /* from a scope, a name and a level to what came out, less UNRELATED */
    GHashTable *arrays; /* from the name of a type's member to its dimensions; NULL until needed */
    unsigned depth, steps;
    bool may_write;
};

/* A stretch of a function's or a macro's tokens. */
struct value {
    const struct definition *scope;
    const struct token *first, *last;
    int level;
};

static int follow(struct search *self, const struct definition *scope, const struct token *name,
                  int level);

static int give_up(struct search *self)
{
    self->may_write = true;
    return UNRELATED;
}

static bool goes_on(struct search *self)
{
    self->may_write |= ++self->steps > MOST_STEPS;
    return !self->may_write;
}

static const struct definition *meaning_of(const struct search *self, const struct token *name)
{
    return tokens_is_name(name) ? definitions_find(self->definitions, name->text, name->length)
                                : NULL;
}

/* The bracket that opens its parameters, or NULL. */
static const struct token *list_of(const struct definition *scope)
{
    const struct token *at = scope->begin, *list = NULL;
    if (scope->kind == DEFINITION_MACRO)
        return tokens_is(at, "(") && at[-1].text + at[-1].length == at->text ? at : NULL;
    for (; at < scope->end && !tokens_is(at, "{"); at += at->span + 1)
        if (tokens_is(at, "(") && !tokens_is(at - 1, "__attribute__"))
            list = at;
    return list;
}

static const struct token *body_of(const struct definition *scope)
{
    const struct token *list = list_of(scope);
    return list ? list + list->span + 1 : scope->begin;
}

/* NULL if a macro or an #if may hide it. */
static const struct token *parameter_at(const struct search *self, const struct definition *scope,
                                        unsigned index)
{
    const struct token *list = list_of(scope), *name = NULL;
    if (!list)
        return NULL;
    for (const struct token *at = list + 1; at <= list + list->span; at += at->span + 1) {
        if (at->branch != list->branch)
            return NULL;
        name = tokens_is_name(at) ? at : name;
        if (!tokens_is(at, ", )"))
            continue;
        if (!name || (scope->kind != DEFINITION_MACRO && meaning_of(self, name)))
            return NULL;
        if (!index--)
            return name;
        name = NULL;
    }
    return NULL;
}

static bool has_parameter(const struct definition *scope, const struct token *name)
{
    const struct token *list = list_of(scope);
    for (unsigned i = 1; list && i < list->span; i++)
        if (tokens_equal(list + i, name))
            return true;
    return false;
}

static void gather_arrays(struct search *self)
{
    self->arrays = g_hash_table_new_full(string_hash, g_str_equal, g_free, NULL);
    EACH_PTR(const struct definition, type, self->definitions->all) {
        for (const struct token *at = type->begin; type->kind == DEFINITION_TYPE && at < type->end;
             at++) {
            int count = 0;
            for (const struct token *next = at + 1; tokens_is_name(at) && tokens_is(next, "[");
                 next += next->span + 1)
                count++;
            if (count)
                g_hash_table_insert(self->arrays, g_strndup(at->text, at->length),
                                    GINT_TO_POINTER(count));
        }
    }
}

/* A member that is an array stands for a pointer into the memory. */
static int level_of_member(struct search *self, const struct token *member)
{
    if (!self->arrays)
        gather_arrays(self);
    g_autofree char *name = g_strndup(member->text, member->length);
    return GPOINTER_TO_INT(g_hash_table_lookup(self->arrays, name));
}

/* The bracket that a closing one belongs to. */
static const struct token *opener_of(const struct token *close)
{
    const struct token *at = close - 1;
    while (at->length && at + at->span != close)
        at--;
    return at;
}

static bool is_keyword(const struct token *token)
{
    return tokens_is(token, "if while for switch return else do case");
}

/* A type's name has at most stars after it. Brackets around one variable pass for a cast too. */
static bool ends_cast(const struct token *close)
{
    if (!tokens_is(close, ")"))
        return false;
    const struct token *open = opener_of(close);
    bool has_star = false;
    for (const struct token *at = open + 1; at < close; at++) {
        has_star |= tokens_is(at, "*");
        if (!tokens_is(at, "*") &&
            (!tokens_is_name(at) || (has_star && !tokens_is(at, "const restrict volatile"))))
            return false;
    }
    return !tokens_is_name(open - 1) || tokens_is(open - 1, "return else do");
}

static bool is_unary(const struct value *value, const struct token *sign)
{
    const struct token *before = sign - 1;
    if (before < body_of(value->scope))
        return true;
    if (tokens_is(before, ")"))
        return ends_cast(before) || is_keyword(opener_of(before) - 1);
    return is_keyword(before) ||
           !(g_ascii_isalnum(*before->text) || *before->text == '_' || tokens_is(before, "] ."));
}

/* Takes in the operators that bind to it alone. */
static void widen(struct search *self, struct value *value)
{
    const struct token *body = body_of(value->scope);
    for (const struct token *next; tokens_is(next = value->last + 1, "[ . -> ++ --");) {
        if (tokens_is(next, "++ --") && !value->level)
            return;
        value->last = tokens_is(next, ". ->") ? next + 1 : next + next->span;
        if (tokens_is(next, "["))
            value->level = MAX(value->level - 1, 0);
        else if (tokens_is(next, ". ->"))
            value->level = level_of_member(self, next + 1);
    }
    for (const struct token *sign; (sign = value->first - 1) >= body;) {
        if (tokens_is(sign, "* &") && is_unary(value, sign))
            value->level = tokens_is(sign, "&") ? value->level + 1 : MAX(value->level - 1, 0);
        else if (value->level && ends_cast(sign))
            sign = opener_of(sign);
        else if (!value->level || !tokens_is(sign, "++ --"))
            return;
        value->first = sign;
    }
}

/* What takes the value of the expression that holds it: an opening bracket, `=`, `return`, the end
 * of the last statement, or NULL at the start of a macro. `index` counts the commas on the way. */
static const struct token *find_taker(struct search *self, const struct value *value,
                                      unsigned *index)
{
    const struct token *body = body_of(value->scope);
    for (const struct token *at = value->first - 1; at >= body && goes_on(self); at--) {
        if (tokens_is(at, "( [ { ; return") || (!*index && tokens_is(at, "=")))
            return at;
        *index += tokens_is(at, ",");
        if (tokens_is(at, ") ] }")) {
            self->steps += (unsigned)(at - opener_of(at));
            at = opener_of(at);
        }
    }
    return NULL;
}

static bool is_statement(const struct value *value)
{
    const struct token *at = value->last + 1;
    while (at->length && !tokens_is(at, "; } )"))
        at += at->span + 1;
    return tokens_is(at, "; )"); /* the second ends the head of a loop */
}

static bool declares(const struct definition *scope, const struct token *name)
{
    for (const struct token *at = scope->begin + 1; at <= name; at++)
        if (tokens_equal(at, name) &&
            (tokens_is(at - 1, "*") || (tokens_is_name(at - 1) && !is_keyword(at - 1))))
            return true;
    return false;
}

/* Only a variable of the same scope can be followed. Returns what comes out of the scope by it. */
static int assign(struct search *self, const struct value *value, const struct token *target)
{
    bool is_variable = tokens_is_name(target) && !tokens_is(target - 1, ". ->") &&
                       !(tokens_is(target - 1, "*") && !tokens_is_name(target - 2)) &&
                       !meaning_of(self, target) && declares(value->scope, target);
    if (!is_variable ||
        (value->scope->kind == DEFINITION_MACRO && has_parameter(value->scope, target)))
        return give_up(self);
    /* A macro may declare it for the code that follows. */
    if (value->scope->kind == DEFINITION_MACRO && !tokens_is(body_of(value->scope), "{ do"))
        return give_up(self);
    return follow(self, value->scope, target, value->level);
}

static bool only_reads(const struct token *callee, unsigned index)
{
    return tokens_is(callee, "sizeof prefetch printf") || tokens_starts_with(callee, "vload") ||
           tokens_starts_with(callee, "atomic_load") ||
           (tokens_starts_with(callee, "async_work_group") && index == 1);
}

/* Returns the level of the call's result. */
static int pass(struct search *self, const struct token *callee, unsigned index, int level)
{
    const struct definition *one = meaning_of(self, callee);
    if (!one && level && !only_reads(callee, index))
        return give_up(self);
    int result = UNRELATED;
    for (; one; one = one->next) {
        if (!level && (one->kind != DEFINITION_MACRO || !list_of(one)))
            continue;
        const struct token *parameter = parameter_at(self, one, index);
        if (!parameter)
            return level ? give_up(self) : result;
        int out = follow(self, one, parameter, level);
        result = MAX(result, out);
    }
    return result;
}

static bool is_changed(const struct value *value)
{
    return tokens_is(value->last + 1, ASSIGNMENTS) || tokens_is(value->first - 1, "++ --");
}

/* As the value is that a pointer gives, or a pointer in a test. */
static bool ends_here(const struct value *value)
{
    const struct token *before = value->first - 1, *after = value->last + 1;
    if (value->level)
        return tokens_is(after, "= ?") || tokens_is(after, COMPARISONS) || tokens_is(before, "!") ||
               tokens_is(before, COMPARISONS);
    return (value->first > body_of(value->scope) && !tokens_is(before, "( ,")) ||
           (after->length && !tokens_is(after, ") ,"));
}

/* Follows one use outwards. Returns the level with which it leaves its scope. */
static int trace(struct search *self, struct value value)
{
    int out = UNRELATED;
    while (value.level != UNRELATED && goes_on(self)) {
        widen(self, &value);
        if (value.level > MOST_LEVELS || (!value.level && is_changed(&value)))
            return give_up(self);
        if (ends_here(&value))
            break;
        unsigned index = 0;
        const struct token *taker = find_taker(self, &value, &index);
        if (!taker || tokens_is(taker, "return"))
            return MAX(out, value.level);
        if (tokens_is(taker, "=")) {
            int by_variable = value.level ? assign(self, &value, taker - 1) : UNRELATED;
            out = MAX(out, by_variable);
            value.first = taker - 1; /* an assignment has a value too */
            continue;
        }
        if (!tokens_is(taker, "("))
            return !value.level || tokens_is(taker, "[") || is_statement(&value) ? out
                                                                                 : give_up(self);

        const struct token *callee = taker > body_of(value.scope) ? taker - 1 : taker;
        if (tokens_is(callee, "if while for switch"))
            break;
        value.first = taker;
        value.last = taker + taker->span;
        if (tokens_is_name(callee) && !is_keyword(callee)) {
            value.first = callee;
            value.level = pass(self, callee, index, value.level);
        } else if (value.level && tokens_is(callee, ")") && !ends_cast(callee) &&
                   !is_keyword(opener_of(callee) - 1)) {
            return give_up(self); /* a function whose name a macro makes */
        }
    }
    return out;
}

/* A macro may name a variable of the place where it is used. */
static struct value use_in_macro(struct search *self, const struct definition *scope,
                                 const struct token *at, const struct token *name, int level)
{
    struct value value = {scope, at, at, UNRELATED};
    for (const struct definition *one = meaning_of(self, at); one; one = one->next) {
        if (one->kind != DEFINITION_MACRO || has_parameter(one, name))
            continue;
        int out = follow(self, one, name, level);
        value.level = MAX(value.level, out);
        if (list_of(one) && tokens_is(at + 1, "("))
            value.last = at + 1 + at[1].span;
    }
    return value;
}

/* Follows every use of a name. Returns the level of the scope's own value. */
static int follow(struct search *self, const struct definition *scope, const struct token *name,
                  int level)
{
    g_autofree char *key =
        g_strdup_printf("%p %d %.*s", (const void *)scope, level, (int)name->length, name->text);
    void *known;
    if (g_hash_table_lookup_extended(self->followed, key, NULL, &known))
        return GPOINTER_TO_INT(known) + UNRELATED;
    if (self->depth == MOST_DEPTH)
        return give_up(self);
    g_hash_table_insert(self->followed, g_strdup(key), NULL);
    self->depth++;
    int out = UNRELATED;
    for (const struct token *at = body_of(scope); at < scope->end && goes_on(self); at++) {
        if (!tokens_is_name(at) || tokens_is(at - 1, ". ->"))
            continue;
        int level_out =
            trace(self, tokens_equal(at, name) ? (struct value){scope, at, at, level}
                                               : use_in_macro(self, scope, at, name, level));
        out = MAX(out, level_out);
    }
    self->depth--;
    g_hash_table_insert(self->followed, g_steal_pointer(&key), GINT_TO_POINTER(out - UNRELATED));
    return out;
}

bool writes_may_go_through(const struct definitions *definitions, const char *kernel,
                           const char *parameter)
{
    const struct token name = {parameter, .length = (unsigned)strlen(parameter)};
    const struct definition *one = definitions_find(definitions, kernel, strlen(kernel));
    struct search self = {definitions,
                          g_hash_table_new_full(string_hash, g_str_equal, g_free, NULL),
                          .may_write = !one || !name.length || definitions->is_unclear};
    for (; one && !self.may_write; one = one->next) {
        self.may_write = one->kind != DEFINITION_FUNCTION;
        follow(&self, one, &name, 1);
    }
    g_hash_table_unref(self.followed);
    g_clear_pointer(&self.arrays, g_hash_table_unref);
    return self.may_write;
}

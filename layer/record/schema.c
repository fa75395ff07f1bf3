#include "record/schema.h"

#include "os/locks.h"
#include "record/facts.h"

#include <stdio.h>

static bool described[CALL_COUNT]; /* under LOCK_OBJECTS */

static void add_argument(struct note *note, const char *key, const struct api_arg *arg)
{
    char words[160];
    snprintf(words, sizeof words, "%s %s %s %s %s %s", arg->name,
             api_wire_words[api_wire_of(arg->layout)], api_style_words[arg->layout.style],
             arg->group, api_role_words[arg->layout.role], arg->layout.out ? "out" : "in");
    note_text(note, key, words);
}

static void add_function(enum call_id id)
{
    const struct api_function *function = &api_functions[id];
    struct note note = note_new("function");
    note_number(&note, "kind", RECORD_FIRST_CALL + id);
    note_text(&note, "name", function->name);
    note_text(&note, "class", api_class_words[function->class]);
    note_text(&note, "action", api_action_words[function->action]);
    add_argument(&note, "result", &function->args[function->arg_count]);
    for (unsigned i = 0; i < function->arg_count; i++)
        add_argument(&note, "argument", &function->args[i]);
    facts_add_lasting(&note);
}

bool schema_describe(enum call_id id)
{
    lock_take(LOCK_OBJECTS);
    if (!described[id])
        add_function(id);
    described[id] = true;
    lock_drop(LOCK_OBJECTS);
    return facts_catch_up();
}

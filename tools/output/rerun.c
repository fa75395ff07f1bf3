#include "output/rerun.h"

#include "output/words.h"
#include "trace/containers.h"
#include "trace/string_hash.h"

struct rerun {
    const char *values[SETTING_COUNT]; /* NULL where there is no such option */
    GPtrArray *words;                  /* of the command */
};

static void take_option(struct rerun *rerun, const char *assignment)
{
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        const char *variable = settings_table[id].variable;
        size_t length = strlen(variable);
        if (settings_table[id].option && strncmp(assignment, variable, length) == 0 &&
            assignment[length] == '=')
            rerun->values[id] = assignment + length + 1;
    }
}

static struct rerun read_rerun(const struct ocltrace_process *process)
{
    const struct ocltrace_note *note = process->note;
    struct rerun rerun = {.words = g_ptr_array_new()};
    bool by_run = ocltrace_field(note, "run_word", NULL);
    const struct ocltrace_field *field = NULL;
    while ((field = ocltrace_field(note, by_run ? "run_option" : "variable", field)))
        take_option(&rerun, field->text);
    while ((field = ocltrace_field(note, by_run ? "run_word" : "argument", field)))
        g_ptr_array_add(rerun.words, (void *)field->text);
    if (!rerun.words->len)
        g_ptr_array_add(rerun.words, (void *)process->program);
    if (ocltrace_number(note, by_run ? "run_cut" : "redacted"))
        g_ptr_array_add(rerun.words, (void *)"...");
    if (!by_run)
        rerun.values[SETTING_output] = NULL;
    return rerun;
}

/* A wrapper such as `env OCLTRACE_DEVICE=cpu` has the last word, so the change is made there. */
static void apply(struct rerun *rerun, const struct rerun_change *change)
{
    const char *start = words_intern("%s=", settings_table[change->setting].variable);
    const char **place = &rerun->values[change->setting], *prefix = "";
    for (guint i = 0; i < rerun->words->len; i++) {
        if (g_str_has_prefix(rerun->words->pdata[i], start)) {
            place = (const char **)&rerun->words->pdata[i];
            prefix = start;
        }
    }
    const char *value = change->value ? change->value : "1";
    *place = change->setting == SETTING_override && *place && (*place)[strlen(prefix)]
                 ? words_intern("%s;%s", *place, value)
                 : words_intern("%s%s", prefix, value);
}

static void append_option(GString *out, enum setting_id id, const char *value)
{
    const struct setting *setting = &settings_table[id];
    bool is_on = value && *value;
    if (is_on && !setting->argument)
        is_on = value_parse_flag(value, &is_on, &(struct value_problem){""}) && is_on;
    if (!is_on)
        return;
    if (setting->letter)
        g_string_append_printf(out, " -%c", setting->letter);
    else
        g_string_append_printf(out, " --%s", setting->option);
    if (setting->argument)
        g_string_append_printf(out, " %s", words_shell(value));
}

static const char *finish(struct rerun *rerun)
{
    g_autoptr(GString) text = g_string_new(NULL);
    EACH_PTR(const char, word, rerun->words)
        g_string_append_printf(text, "%s%s", text->len ? " " : "", words_shell(word));
    g_ptr_array_unref(rerun->words);
    return string_intern(text->str);
}

const char *rerun_command(const struct ocltrace_process *process,
                          const struct rerun_change *changes)
{
    struct rerun rerun = read_rerun(process);
    g_autoptr(GString) options = g_string_new(NULL);
    for (; changes->setting != SETTING_COUNT; changes++)
        apply(&rerun, changes);
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        append_option(options, id, rerun.values[id]);
    return words_intern("ocltrace run%s -- %s", options->str, finish(&rerun));
}

const char *rerun_program(const struct ocltrace_process *process)
{
    struct rerun rerun = read_rerun(process);
    return finish(&rerun);
}

#include "cli/options.h"

#include "common/settings/nearest.h"
#include "common/settings/values.h"
#include "trace/containers.h"

enum { KEY_HELP = 'h', KEY_JSON = 0xf000, KEY_VERSION };

struct parse {
    const struct command *command;
    GArray *options;
    GPtrArray *arguments;
    int next; /* the word that is being parsed */
    bool json, answered;
};

/* All of them, with the closing zeros. */
static GArray *options_list(const struct command *command)
{
    static const struct argp_option json = {"json", KEY_JSON, NULL, 0, "Write JSON", -2};
    static const struct argp_option common[] = {
        {"help", KEY_HELP, NULL, 0, "Show this help", -1},
        {"version", KEY_VERSION, NULL, 0, "Show the version", -1},
    };
    GArray *options = g_array_new(TRUE, TRUE, sizeof(struct argp_option));
    for (const struct argp_option *own = command->options; own && (own->name || own->doc); own++)
        if (own->name || !own->key)
            g_array_append_vals(options, own, 1);
    if (command->json)
        g_array_append_vals(options, &json, 1);
    return g_array_append_vals(options, common, G_N_ELEMENTS(common));
}

GArray *options_shown(const struct command *command)
{
    GArray *options = options_list(command);
    for (guint i = options->len; i-- > 0;) {
        const struct argp_option *option = &g_array_index(options, struct argp_option, i);
        if (!option->name || option->flags & OPTION_HIDDEN)
            g_array_remove_index(options, i);
    }
    return options;
}

void options_print_help(const struct command *command)
{
    g_autoptr(GArray) options = options_list(command);
    g_autofree char *name = g_strconcat("ocltrace ", command->name, NULL);
    g_autofree char *text =
        g_strconcat(command->purpose, command->details ? ".\v" : ".", command->details, NULL);
    const struct argp argp = {.options = &g_array_index(options, struct argp_option, 0),
                              .args_doc = command->usage,
                              .doc = text};
    argp_help(&argp, stdout, ARGP_HELP_SHORT_USAGE | ARGP_HELP_LONG | ARGP_HELP_DOC, name);
}

void options_print_version(void)
{
    puts("ocltrace " OCLTRACE_VERSION);
}

G_GNUC_NORETURN static void refuse_word(const GArray *options, const char *word)
{
    bool is_long = g_str_has_prefix(word, "--");
    const char *start = word + 1 + is_long;
    g_autofree char *typed = g_strndup(start, strcspn(start, "="));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH_VAL(const struct argp_option, option, options) {
        if (!option->name)
            continue;
        if (is_long ? g_str_equal(typed, option->name) : !typed[1] && option->key == *typed)
            command_refuse("--%s %s", option->name,
                           option->arg ? "needs a value" : "takes no value");
        g_ptr_array_add(names, (void *)option->name);
    }
    size_t nearest = nearest_word(typed, (const char *const *)names->pdata, names->len);
    if (strlen(typed) == 1)
        command_refuse("%s is not an option", word);
    command_refuse("%s is not an option; the nearest is --%s", word,
                   (const char *)names->pdata[nearest]);
}

static const struct argp_option *own_option(const struct command *command, int key)
{
    for (const struct argp_option *own = command->options; own && (own->name || own->doc); own++)
        if (own->key == key)
            return own;
    return NULL;
}

/* The paths of `run` are settings, which are expanded where the library's are. */
static const char *expand_home(const struct command *command, int key, const char *value)
{
    const char *kind = own_option(command, key)->arg;
    bool is_path = kind && (g_str_equal(kind, "FILE") || g_str_has_prefix(kind, "DIR"));
    const char *home = is_path && !command->takes_program ? value_home_of(value) : NULL;
    g_autofree char *path = home ? g_strconcat(home, value + 1, NULL) : NULL;
    return path ? g_intern_string(path) : value;
}

static error_t take_word(int key, char *value, struct argp_state *state)
{
    struct parse *parse = state->input;
    if (key == ARGP_KEY_ARG) {
        g_ptr_array_add(parse->arguments, value);
        while (parse->command->takes_program && state->next < state->argc)
            g_ptr_array_add(parse->arguments, state->argv[state->next++]);
    } else if (key == ARGP_KEY_ERROR) {
        refuse_word(parse->options, state->argv[MIN(parse->next, state->argc - 1)]);
    } else if (key == KEY_HELP || key == KEY_VERSION) {
        key == KEY_HELP ? options_print_help(parse->command) : options_print_version();
        parse->answered = true;
        state->next = state->argc;
    } else if (key == KEY_JSON) {
        parse->json = true;
    } else if (own_option(parse->command, key)) {
        parse->command->take_option(key, expand_home(parse->command, key, value));
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    parse->next = state->next;
    return 0;
}

bool options_parse(const struct command *command, int argc, char **argv, GPtrArray *arguments,
                   bool *json)
{
    g_autoptr(GArray) options = options_list(command);
    struct parse parse = {command, options, arguments, .next = 1};
    const struct argp argp = {.options = &g_array_index(options, struct argp_option, 0),
                              .parser = take_word};
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER | ARGP_SILENT, NULL, &parse);
    *json = parse.json;
    return !parse.answered;
}

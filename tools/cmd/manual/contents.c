#include "cmd/manual/manual.h"

GPtrArray *manual_commands(void)
{
    const GPtrArray *all = command_list();
    GPtrArray *shown = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (((const struct command *)all->pdata[i])->order)
            g_ptr_array_add(shown, all->pdata[i]);
    return shown;
}

GArray *manual_options(const struct command *command)
{
    static const struct argp_option json = {.name = "json", .doc = "Write JSON, for scripts"};
    static const struct argp_option help = {.name = "help", .doc = "List the options"};
    GArray *options = g_array_new(FALSE, FALSE, sizeof(struct argp_option));
    for (const struct argp_option *option = command->options;
         option && (option->name || option->key || option->doc); option++)
        if (option->name && !(option->flags & OPTION_HIDDEN))
            g_array_append_vals(options, option, 1);
    if (command->json)
        g_array_append_vals(options, &json, 1);
    return g_array_append_vals(options, &help, 1);
}

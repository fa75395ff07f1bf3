#include "cmd/manual/manual.h"

#include "cli/options.h"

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
    GArray *options = options_list(command);
    for (guint i = options->len; i-- > 0;) {
        const struct argp_option *option = &g_array_index(options, struct argp_option, i);
        if (!option->name || option->flags & OPTION_HIDDEN)
            g_array_remove_index(options, i);
    }
    return options;
}

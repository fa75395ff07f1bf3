#include "cmd/dump/options.h"

bool dump_matches_pattern(const char *pattern, const char *function_name)
{
    g_autofree char *name = g_ascii_strdown(function_name, -1);
    return g_pattern_match_simple(pattern, name);
}

bool dump_takes_function(const struct dump_options *options,
                         const struct ocltrace_function *function)
{
    if (options->classes && !(options->classes >> function->api_class & 1))
        return false;
    for (guint i = 0; options->functions && i < options->functions->len; i++)
        if (dump_matches_pattern(options->functions->pdata[i], function->name))
            return true;
    return !options->functions;
}

bool dump_takes_number(const GArray *numbers, uint64_t number)
{
    for (guint i = 0; numbers && i < numbers->len; i++)
        if (g_array_index(numbers, uint64_t, i) == number)
            return true;
    return !numbers;
}

#include "cli/reading.h"
#include "cmd/dump/printer.h"
#include "common/api/api.h"
#include "common/settings/nearest.h"
#include "common/settings/values.h"

enum { KEY_FROM = COMMAND_FIRST_LONG_KEY, KEY_TO, KEY_PID, KEY_NO_TIMES };

static const struct argp_option options[] = {
    {"function", 'e', "NAMES", 0, "Only these functions, such as clFinish or 'clEnqueue*'", 0},
    {"class", 'c', "CLASSES", 0,
     "Only these classes of call: device, context, queue, memory, program, kernel, event, launch, "
     "transfer, sync",
     0},
    {"thread", 't', "NUMBERS", 0, "Only these threads, numbered as in the dump", 0},
    {"pid", KEY_PID, "PIDS", 0, "Only these processes", 0},
    {"from", KEY_FROM, "TIME", 0, "Only from this long after the process started, such as 1.5s", 0},
    {"to", KEY_TO, "TIME", 0, "Only until this long after the process started", 0},
    {"errors", 'Z', NULL, 0, "Only calls and commands that failed or never returned", 0},
    {"no-times", KEY_NO_TIMES, NULL, 0,
     "Leave out times, addresses and all else that varies, so that two runs can be compared", 0},
    {"limit", 's', "N", 0,
     "Show at most N elements or bytes of a list or an answer; 0 shows all (default: 256, or all "
     "in JSON)",
     0},
    {"follow", 'f', NULL, 0, "Keep printing calls as they happen, until the program ends", 0},
    {0},
};

static struct dump_options chosen;
static bool has_limit;

static void add_function(const char *typed)
{
    const char *names[CALL_COUNT];
    char *pattern = g_ascii_strdown(typed, -1);
    bool matches = false;
    for (size_t id = 0; id < CALL_COUNT; id++) {
        names[id] = api_functions[id].name;
        matches = matches || dump_matches_pattern(pattern, names[id]);
    }
    if (!matches)
        command_refuse("--function: no function matches '%s'; did you mean %s?", typed,
                       names[nearest_word(typed, names, CALL_COUNT)]);
    if (!chosen.functions)
        chosen.functions = g_ptr_array_new();
    g_ptr_array_add(chosen.functions, pattern);
}

static void add_number(GArray **numbers, const char *option, const char *typed)
{
    uint64_t number = command_number(option, typed, 1, UINT32_MAX);
    if (!*numbers)
        *numbers = g_array_new(false, false, sizeof number);
    g_array_append_val(*numbers, number);
}

static void take_list(int key, const char *value)
{
    const char *option = key == 'e' ? "--function" : key == 't' ? "--thread" : "--pid";
    g_auto(GStrv) items = g_strsplit_set(value, ", ", -1);
    bool is_empty = true;
    for (char **item = items; *item; item++) {
        if (!**item)
            continue;
        is_empty = false;
        if (key == 'e')
            add_function(*item);
        else if (key == 't')
            add_number(&chosen.threads, option, *item + (g_ascii_tolower(**item) == 't'));
        else
            add_number(&chosen.pids, option, *item);
    }
    if (is_empty)
        command_refuse("%s: the list is empty", option);
}

static void take_classes(const char *value)
{
    value_classes classes;
    struct value_problem problem;
    if (!value_parse_classes(value, &classes, &problem))
        command_refuse("--class %s: %s", value, problem.text);
    chosen.classes |= classes;
}

static void take_option(int key, const char *value)
{
    switch (key) {
    case 'c':
        take_classes(value);
        break;
    case KEY_FROM:
        chosen.from_ns = command_duration("--from", value);
        break;
    case KEY_TO:
        chosen.to_ns = command_duration("--to", value);
        chosen.to_ns += chosen.to_ns == 0; /* 0 would mean the end */
        break;
    case 'Z':
        chosen.errors_only = true;
        break;
    case KEY_NO_TIMES:
        chosen.style.steady = true;
        break;
    case 's':
        chosen.style.limit = (size_t)command_number("--limit", value, 0, UINT32_MAX);
        has_limit = true;
        break;
    case 'f':
        chosen.follows = true;
        break;
    default:
        take_list(key, value);
    }
}

static int run(const struct invocation *invocation)
{
    if (chosen.to_ns && chosen.to_ns < chosen.from_ns)
        command_refuse("--to is earlier than --from");
    chosen.style.json = invocation->json;
    if (!has_limit)
        chosen.style.limit = invocation->json ? 0 : DUMP_DEFAULT_LIMIT;

    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    printer_dump(trace, &chosen, stdout);
    reading_close(trace);
    return STATUS_OK;
}

COMMAND(.name = "dump", .purpose = "Every call, decoded, one a line", .order = 40,
        .usage = INPUTS_USAGE,
        .details = "Separate the values of a filter with commas. Filters combine. " INPUTS_DETAILS,
        .json = true, .options = options, .take_option = take_option, .run = run)

#include "cmd/summary/summary.h"

#include "cli/reading.h"
#include "cmd/summary/sites.h"
#include "output/json.h"

enum { KEY_BY_SIZE = 's', KEY_TOP = 'n', KEY_ALL = 'a', DEFAULT_ROWS = 10 };
enum { KEY_STACKS = COMMAND_FIRST_LONG_KEY, KEY_FOLDED };

static const struct argp_option options[] = {
    {"by-size", KEY_BY_SIZE, NULL, 0,
     "Split each kernel by work size, and show its local and private memory", 0},
    {"top", KEY_TOP, "N", 0, "Show the N most expensive rows of each table (default 10)", 0},
    {"all", KEY_ALL, NULL, 0, "Show every row, as --json always does", 0},
    {"stacks", KEY_STACKS, NULL, 0,
     "Show the place in the program that made each hot call; needs a trace recorded with --stacks",
     0},
    {"folded", KEY_FOLDED, "WEIGHT", OPTION_ARG_OPTIONAL,
     "Print only folded stacks for a flame graph, weighed by host time (default), device time or "
     "calls: host, device or calls",
     0},
    {0},
};

static bool by_size, shows_stacks, folds;
static enum sites_weight weight;
static size_t most_rows = DEFAULT_ROWS;

static void take_option(int key, const char *value)
{
    static const char *const weights[] = {SITES_WEIGHTS};
    by_size |= key == KEY_BY_SIZE;
    shows_stacks |= key == KEY_STACKS;
    folds |= key == KEY_FOLDED;
    if (key == KEY_FOLDED && value)
        weight =
            (enum sites_weight)command_keyword("--folded", value, weights, G_N_ELEMENTS(weights));
    if (key == KEY_ALL || key == KEY_TOP)
        most_rows = key == KEY_ALL ? SIZE_MAX : command_number("--top", value, 1, G_MAXUINT);
}

static void print_json(const struct ocltrace *trace, const struct profile *profile,
                       const struct sites *sites)
{
    json_t *report = summary_json(profile);
    if (shows_stacks)
        JSON_ADD(report, MEMBER("sites", sites_json(sites)));
    JSON_ADD(report, MEMBER("warnings", reading_warnings_json(trace)));
    summary_print_json(stdout, report, profile);
}

static int run(const struct invocation *invocation)
{
    if (folds && invocation->json)
        command_refuse("--folded is a format of its own; --stacks --json has the same stacks");
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    struct profile *profile = profile_new(trace, by_size);
    struct sites *sites = sites_new();
    struct consumer consumers[] = {profile_consumer(profile), sites_consumer(sites)};
    reading_walk(trace, consumers, shows_stacks || folds ? 2 : 1);
    profile_finish(profile);
    sites_finish(sites);

    if (folds) {
        sites_print_folded(stdout, sites, weight);
    } else if (invocation->json) {
        print_json(trace, profile, sites);
    } else {
        summary_print(stdout, profile, most_rows);
        if (shows_stacks)
            sites_print(stdout, sites, most_rows);
    }
    sites_free(sites);
    profile_free(profile);
    reading_close(trace);
    return STATUS_OK;
}

COMMAND(.name = "summary", .purpose = "Where the time went", .order = 30, .usage = INPUTS_USAGE,
        .details = INPUTS_DETAILS, .json = true, .options = options, .take_option = take_option,
        .run = run)

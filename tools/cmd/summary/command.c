#include "cmd/summary/summary.h"

#include "cli/reading.h"
#include "cmd/summary/buffer_section.h"
#include "cmd/summary/idle_section.h"
#include "cmd/summary/limits_section.h"
#include "cmd/summary/sites.h"
#include "cmd/summary/steps.h"
#include "output/json.h"
#include "output/message.h"

enum { KEY_BY_SIZE = 's', KEY_TOP = 'n', KEY_ALL = 'a', DEFAULT_ROWS = 10 };
enum { KEY_STACKS = COMMAND_FIRST_LONG_KEY, KEY_FOLDED, KEY_FROM, KEY_TO, KEY_BANDWIDTH };

static const struct argp_option options[] = {
    {"by-size", KEY_BY_SIZE, NULL, 0, "Split each kernel by work size, and show its memory", 0},
    {"bandwidth", KEY_BANDWIDTH, NULL, 0,
     "Show the bandwidth that each kernel's arguments imply, which takes longer", 0},
    {"top", KEY_TOP, "N", 0, "Show the N most expensive rows of each table (default 10)", 0},
    {"all", KEY_ALL, NULL, 0, "Show every row, as --json always does", 0},
    {"from", KEY_FROM, "TIME", 0, "Only from this long after the run started, such as 1.5s", 0},
    {"to", KEY_TO, "TIME", 0, "Only until this long after the run started", 0},
    {"stacks", KEY_STACKS, NULL, 0,
     "Show the place in the program that made each expensive call; needs a trace recorded with "
     "--stacks",
     0},
    {"folded", KEY_FOLDED, "WEIGHT", OPTION_ARG_OPTIONAL,
     "Print only folded stacks for a flame graph, weighed by host (time in calls, the default), "
     "device (time of their commands) or calls (their number)",
     0},
    {0},
};

static bool by_size, shows_bandwidth, shows_stacks, folds;
static enum sites_weight weight;
static size_t most_rows = DEFAULT_ROWS;
static bool has_range;
static struct time_range range = {.span = {0, INT64_MAX}};

static void take_option(int key, const char *value)
{
    static const char *const weights[] = {SITES_WEIGHTS};
    by_size |= key == KEY_BY_SIZE;
    shows_bandwidth |= key == KEY_BANDWIDTH;
    shows_stacks |= key == KEY_STACKS;
    folds |= key == KEY_FOLDED;
    if (key == KEY_FOLDED && value)
        weight =
            (enum sites_weight)command_keyword("--folded", value, weights, G_N_ELEMENTS(weights));
    if (key == KEY_ALL || key == KEY_TOP)
        most_rows = key == KEY_ALL ? SIZE_MAX : command_number("--top", value, 1, G_MAXUINT);
    has_range |= key == KEY_FROM || key == KEY_TO;
    if (key == KEY_FROM)
        range.span.start_ns = command_instant("--from", value);
    if (key == KEY_TO)
        range.span.end_ns = command_instant("--to", value);
}

static void print_json(const struct ocltrace *trace, const struct page *page,
                       const struct sites *sites)
{
    json_t *report = summary_json(page->profile);
    JSON_ADD(report, MEMBER("next_step", next_step_json(&page->step)));
    JSON_ADD(report, MEMBER("limits", limits_json(page->limits)));
    JSON_ADD(report, MEMBER("idle", idle_json(page->idle)));
    if (shows_stacks)
        JSON_ADD(report, MEMBER("sites", sites_json(sites)));
    JSON_ADD(report, MEMBER("warnings", reading_warnings_json(trace)));
    struct json_stream stream = summary_begin_json(stdout, report, page->profile);
    buffer_put_json(&stream, page->traffic);
    output_json_end(&stream);
}

/* The profile, which comes first, needs to see what lies outside the range too. */
static void walk(struct ocltrace *trace, struct consumer *consumers, size_t count)
{
    g_autoptr(pool_owner) pool = pool_new();
    for (size_t i = 1; has_range && i < count; i++)
        consumers[i] = time_range_filter(pool, &range, consumers[i]);
    reading_walk(trace, consumers, count);
}

static int print(const struct ocltrace *trace, const struct page *page, const struct sites *sites,
                 bool as_json)
{
    if (has_range && !page->profile->processes->len) {
        message_error("the trace has no process in that stretch; without --from and --to, the "
                      "summary opens with the run's length");
        return STATUS_TROUBLE;
    }
    if (folds) {
        sites_print_folded(stdout, sites, weight);
    } else if (as_json) {
        print_json(trace, page, sites);
    } else {
        summary_print(page);
        if (shows_stacks)
            sites_print(stdout, sites, most_rows);
    }
    return STATUS_OK;
}

static int summarise(struct ocltrace *trace, bool as_json)
{
    g_autoptr(pool_owner) pool = pool_new();
    struct sites *sites = POOL_KEEP(pool, sites_new(), sites_free);
    struct advisers advisers = advisers_new(pool, trace, sites->stacks, by_size, shows_bandwidth);
    advisers.traffic->range = advisers.profile->range = has_range ? &range : NULL;
    struct consumer consumers[] = {[ADVISERS_CONSUMERS] = sites_consumer(sites)};
    advisers_consumers(&advisers, consumers);
    walk(trace, consumers, G_N_ELEMENTS(consumers) - !(shows_stacks || folds));
    struct page page = advisers_finish(&advisers, stdout, most_rows);
    sites_finish(sites);
    sections_choose_step(trace, &page);
    return print(trace, &page, sites, as_json);
}

static int run(const struct invocation *invocation)
{
    if (folds && invocation->json)
        command_refuse("--folded is a format of its own; --stacks --json has the same stacks");
    if (range.span.start_ns >= range.span.end_ns)
        command_refuse("--from must be earlier than --to");
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    range.zero_realtime_ns = time_range_zero(trace);
    int status = summarise(trace, invocation->json);
    reading_close(trace);
    return status;
}

COMMAND(.name = "summary", .purpose = "Where the time went", .order = 30, .usage = INPUTS_USAGE,
        .details = INPUTS_DETAILS, .json = true, .options = options, .take_option = take_option,
        .run = run)

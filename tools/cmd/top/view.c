#include "cmd/top/view.h"

#include "common/api/errors.h"
#include "model/warnings.h"
#include "output/ending/story.h"
#include "output/json.h"
#include "output/table.h"
#include "output/text.h"
#include "output/units.h"

#include <inttypes.h>

enum { MOST_STUCK = 5, MOST_VARIANTS = 3, BAR_CELLS = 20, FULL_TRANSFERS_WIDTH = 76 };

static bool is_rough(const struct activity_row *row)
{
    return padding_matters(row->doubt_ns, row->device_ns.total);
}

static gint busiest_first(gconstpointer left, gconstpointer right, gpointer window)
{
    const struct activity_row *a = *(void *const *)left, *b = *(void *const *)right;
    const struct span span = *(const struct span *)window;
    const uint64_t keys[][2] = {{recent_sum(&a->device_ns, span), recent_sum(&b->device_ns, span)},
                                {recent_sum(&a->commands, span), recent_sum(&b->commands, span)},
                                {a->device_ns.total, b->device_ns.total}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? 1 : -1;
    return 0;
}

static void sort_kernels(const struct activity *activity)
{
    g_ptr_array_sort_with_data(activity->kernels, busiest_first, (void *)&activity->window);
    EACH_PTR(const struct activity_row, row, activity->kernels)
        g_ptr_array_sort_with_data(row->variants, busiest_first, (void *)&activity->window);
}

static bool has_rough_row(const struct activity *activity)
{
    bool found = false;
    EACH_PTR(const struct activity_row, row, activity->kernels)
        found |= is_rough(row);
    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        found |= is_rough(&activity->transfers[i]);
    return found;
}

static void print_holdings(const struct activity *activity, FILE *out, int indent)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (enum object_type type = 0; activity->knows_held && type < OBJECT_TYPE_COUNT; type++) {
        uint64_t count = activity->held.counts[type];
        if (count)
            g_string_append_printf(list, "%s%s %s%s%s", list->len ? ", " : "",
                                   units_count(count).text, object_type_words[type],
                                   type >= OBJECT_SVM ? " allocation" : "",
                                   text_plural(count, "", "s"));
    }
    if (list->len)
        text_paragraph(out, indent, "%s %s.",
                       activity->running ? "It holds" : "When last seen, it held", list->str);
}

static void print_state(const struct activity *activity, FILE *out, int indent)
{
    g_autofree char *state = activity->follower.taken > 1
                                 ? g_strdup_printf("%zu of %zu processes running",
                                                   activity->running, activity->follower.taken)
                                 : g_strdup(activity->stopped   ? "stopped"
                                            : activity->running ? "running"
                                                                : "not running");
    g_autofree char *memory =
        g_strdup_printf(", %s of device memory held", units_bytes(activity->memory_bytes).text);
    text_paragraph(out, indent, "%s: %s%s. %s %s%s.",
                   activity->first && activity->first->note ? activity->first->program
                                                            : "No program yet",
                   state, activity->is_behind ? "; still reading its trace" : "",
                   units_count(activity->calls).text, text_plural(activity->calls, "call", "calls"),
                   activity->running ? memory : "");
    print_holdings(activity, out, indent);
    if (span_length(activity->window))
        text_paragraph(out, indent, "Rates are for the last %s%s.",
                       units_time(span_length(activity->window)).text,
                       activity->running ? "" : " of its work");
    else
        text_paragraph(out, indent, "Nothing has been enqueued.");
    if (has_rough_row(activity))
        text_paragraph(out, indent,
                       "Times marked ~ are estimates: this driver's events add microseconds.");
    if (activity->last_failed) {
        const char *status = error_name(activity->last_status);
        text_paragraph(out, indent, "Failed calls: %s. %s was %s%s%s.",
                       units_count(activity->failed_calls).text,
                       activity->lacks_failed ? "One" : "The last", activity->last_failed,
                       status && activity->last_status ? ", with " : "",
                       status && activity->last_status ? status : "");
    } else if (activity->failed_calls) {
        text_paragraph(out, indent, "Failed calls: %s. `ocltrace check` explains them.",
                       units_count(activity->failed_calls).text);
    }
}

static void print_alerts(const struct activity *activity, FILE *out, int indent)
{
    if (activity->ending.kind != ENDING_PLAIN)
        text_item(out, TEXT_BAD, indent, VIEW_ALERT, "Process %" PRIu64 ": %s",
                  activity->ending.process->pid, story_of(&activity->ending));
    if (activity->stopped)
        text_item(out, TEXT_WARNING, indent, VIEW_ALERT, "A signal or a debugger holds %zu %s.",
                  activity->stopped, text_plural(activity->stopped, "process", "processes"));
    for (guint i = 0; i < MIN(activity->stuck->len, MOST_STUCK); i++) {
        const struct activity_call *call = &g_array_index(activity->stuck, struct activity_call, i);
        text_item(out, TEXT_WARNING, indent, VIEW_ALERT,
                  "Thread %u of process %" PRIu64 " %s in %s%s%s.", call->thread, call->pid,
                  call->has_ended ? "was last seen" : "has been", call->function,
                  call->has_ended ? "" : " for ",
                  call->has_ended ? "" : units_time(call->waiting_ns).text);
    }
    if (activity->stuck->len > MOST_STUCK)
        text_item(out, TEXT_WARNING, indent, VIEW_ALERT, "%u more calls have not returned.",
                  activity->stuck->len - MOST_STUCK);
    g_autoptr(GArray) warnings = warnings_of(activity->follower.trace);
    EACH_VAL(const struct warning, warning, warnings)
        text_item(out, TEXT_WARNING, indent, VIEW_ALERT, "%s.", warning->message);
}

static void print_devices(const struct activity *activity, FILE *out, int indent)
{
    g_autoptr(table) rows = TABLE("Id", "~Device", ">Busy", "~ ", ">In flight");
    EACH_PTR(const struct activity_device, device, activity->devices) {
        struct activity_busy busy = activity_busy(activity, device);
        char bar[BAR_CELLS + 1] = "";
        for (int cell = 0; busy.window_ns && cell < BAR_CELLS; cell++)
            bar[cell] = (cell + 0.5) / BAR_CELLS * (double)busy.window_ns < (double)busy.busy_ns
                            ? '#'
                            : '.';
        g_autofree char *share = g_strconcat(busy.is_estimate ? "~" : "",
                                             units_share(busy.busy_ns, busy.window_ns).text, NULL);
        TABLE_ROW(rows, device->label, device->name, busy.window_ns ? share : "-", bar,
                  units_count(device->in_flight).text);
    }
    table_print_section(rows, out, indent, NULL);
}

/* Of the recent ones, or else of all. */
static struct unit_text mean_time(const struct activity_row *row, struct span window)
{
    uint64_t count = recent_sum(&row->timed, window);
    if (!row->timed.total)
        return UNITS_WORD("-");
    return units_about(units_time(count ? recent_sum(&row->device_ns, window) / count
                                        : row->device_ns.total / row->timed.total),
                       is_rough(row));
}

/* The count is exact, whereas a few samples that each stand for thousands may add up to anything.
 */
static uint64_t total_ns(const struct activity_row *row)
{
    if (!row->is_sampled || !row->timed.total)
        return row->device_ns.total;
    double mean = (double)row->device_ns.total / (double)row->timed.total;
    return (uint64_t)MIN(mean * (double)row->commands.total, 1e18);
}

static struct unit_text total_time(const struct activity_row *row)
{
    return row->timed.total
               ? units_about(units_time(total_ns(row)), row->is_sampled || is_rough(row))
               : UNITS_WORD("-");
}

/* A rate that rounds to nothing must not read as a standstill. */
static struct unit_text rate(const struct recent *recent, struct span window)
{
    uint64_t rounded = recent_per_second(recent, window);
    return rounded || !recent_sum(recent, window) ? units_count(rounded) : UNITS_WORD("<1");
}

static void print_transfers(const struct activity *activity, FILE *out, int indent)
{
    g_autoptr(table) rows =
        TABLE("~Transfers", ">Rate/s", ">Bytes/s", ">Mean", ">Count", ">Bytes", ">Time");
    /* A clipped "device-to-..." would not tell the direction, so a narrow screen loses the mean. */
    bool has_room = text_width(out) - indent >= FULL_TRANSFERS_WIDTH;

    for (const struct activity_row *row = activity->transfers;
         row < activity->transfers + DIRECTION_COUNT; row++) {
        if (row->commands.total)
            TABLE_ROW(rows, row->name, rate(&row->commands, activity->window).text,
                      units_bytes(recent_per_second(&row->bytes, activity->window)).text,
                      has_room ? mean_time(row, activity->window).text : "",
                      units_count(row->commands.total).text, units_bytes(row->bytes.total).text,
                      total_time(row).text);
    }
    table_print_section(rows, out, indent, NULL);
}

static void add_kernel(const struct activity *activity, table *rows, const struct activity_row *row)
{
    g_autofree char *name = row->code ? g_strconcat("  @", row->code, NULL) : g_strdup(row->name);
    TABLE_ROW(rows, name, activity->devices->len > 1 && !row->code ? row->device->label : "",
              rate(&row->commands, activity->window).text, mean_time(row, activity->window).text,
              units_count(row->commands.total).text, total_time(row).text);
}

/* Variants get the lines that kernels leave over. */
static void print_kernels(const struct activity *activity, FILE *out, int indent, size_t most)
{
    g_autoptr(table) rows = TABLE("~Kernel", "Device", ">Rate/s", ">Mean", ">Launches", ">Time");
    const GPtrArray *kernels = activity->kernels;
    sort_kernels(activity);
    size_t spare = most - MIN(kernels->len, most);
    EACH_FIRST(const struct activity_row, row, kernels, most) {
        add_kernel(activity, rows, row);
        size_t shown =
            row->variants->len > 1 ? MIN(MIN(row->variants->len, MOST_VARIANTS), spare) : 0;
        EACH_FIRST(const struct activity_row, variant, row->variants, shown)
            add_kernel(activity, rows, variant);
        spare -= shown;
    }
    table_print_section(rows, out, indent, NULL);
    if (kernels->len > most)
        text_line(out, indent, "and %zu more", kernels->len - most);
}

void view_print(const struct activity *activity, FILE *out, int indent, size_t most_kernels)
{
    print_state(activity, out, indent);
    print_alerts(activity, out, indent);
    print_devices(activity, out, indent);
    print_transfers(activity, out, indent);
    print_kernels(activity, out, indent, most_kernels);
}

static json_t *row_json(const struct activity_row *row, struct span window)
{
    return JSON_NEW(FIELD(row, name), MEMBER("count", row->commands.total),
                    MEMBER("bytes", row->bytes.total), MEMBER("total_ns", total_ns(row)),
                    MEMBER("estimated", (bool)(row->is_sampled || is_rough(row))),
                    MEMBER("recent_count", recent_sum(&row->commands, window)),
                    MEMBER("recent_bytes", recent_sum(&row->bytes, window)),
                    MEMBER("recent_ns", recent_sum(&row->device_ns, window)));
}

static json_t *device_json(const struct activity_device *device, struct activity_busy busy)
{
    return JSON_NEW(FIELD(device, id), FIELD(device, name), FIELD(device, host),
                    FIELD(&busy, busy_ns), FIELD(&busy, window_ns),
                    MEMBER("estimated", busy.is_estimate), FIELD(device, in_flight));
}

static json_t *stuck_json(const struct activity *activity)
{
    json_t *calls = json_array();
    EACH_VAL(const struct activity_call, call, activity->stuck)
        json_array_append_new(
            calls, JSON_NEW(MEMBER("name", call->function), FIELD(call, pid), FIELD(call, thread),
                            MEMBER("running", (bool)!call->has_ended), FIELD(call, waiting_ns)));
    return calls;
}

static json_t *ending_json(const struct ending *ending)
{
    return ending->kind == ENDING_PLAIN
               ? json_null()
               : JSON_NEW(MEMBER("bound", ending_word(ending->kind)),
                          MEMBER("message", story_of(ending)), FIELD(ending->process, pid));
}

static json_t *holdings_json(const struct activity *activity)
{
    json_t *counts = activity->knows_held ? json_object() : json_null();
    for (enum object_type type = 0; activity->knows_held && type < OBJECT_TYPE_COUNT; type++)
        if (activity->held.counts[type])
            JSON_ADD(counts, MEMBER(object_type_words[type], activity->held.counts[type]));
    return counts;
}

json_t *view_json(const struct activity *activity)
{
    json_t *kernels = json_array(), *transfers = json_array();
    sort_kernels(activity);
    EACH_PTR(const struct activity_row, row, activity->kernels) {
        json_t *variants =
            row->variants->len < 2
                ? NULL
                : JSON_LIST(struct activity_row, variant, row->variants,
                            JSON_ADD(row_json(variant, activity->window), FIELD(variant, code)));
        json_array_append_new(
            kernels, JSON_ADD(row_json(row, activity->window), MEMBER("variants", variants),
                              MEMBER("device", row->device->id), FIELD(row->device, host)));
    }
    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        if (activity->transfers[i].commands.total)
            json_array_append_new(transfers, row_json(&activity->transfers[i], activity->window));
    return JSON_ADD(
        output_json_report(), FIELD(activity, running), FIELD(activity, stopped),
        FIELD(activity, calls), MEMBER("errors", activity->failed_calls),
        FIELD(activity, memory_bytes), MEMBER("objects", holdings_json(activity)),
        MEMBER("window_ns", span_length(activity->window)), MEMBER("stuck", stuck_json(activity)),
        MEMBER("verdict", ending_json(&activity->ending)),
        MEMBER("devices", JSON_LIST(struct activity_device, device, activity->devices,
                                    device_json(device, activity_busy(activity, device)))),
        MEMBER("transfers", transfers), MEMBER("kernels", kernels));
}

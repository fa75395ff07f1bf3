#include "cmd/top/view.h"

#include "common/api/errors.h"
#include "model/warnings.h"
#include "output/json.h"
#include "output/table.h"
#include "output/text.h"
#include "output/units.h"

#include <inttypes.h>

enum { MOST_STUCK = 5, BAR_CELLS = 20, FULL_TRANSFERS_WIDTH = 76 };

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

static const GPtrArray *sorted_kernels(const struct activity *activity)
{
    g_ptr_array_sort_with_data(activity->kernels, busiest_first, (void *)&activity->window);
    return activity->kernels;
}

static void print_state(const struct activity *activity, FILE *out, int indent)
{
    g_autofree char *state = activity->follower.taken > 1
                                 ? g_strdup_printf("%zu of %zu processes running",
                                                   activity->running, activity->follower.taken)
                                 : g_strdup(activity->running ? "running" : "not running");
    g_autofree char *memory =
        g_strdup_printf(", %s of device memory held", units_bytes(activity->memory_bytes).text);
    text_paragraph(out, indent, "%s: %s%s. %s %s%s.",
                   activity->first && activity->first->note ? activity->first->program
                                                            : "No program yet",
                   state, activity->is_behind ? "; still reading its trace" : "",
                   units_count(activity->calls).text, text_plural(activity->calls, "call", "calls"),
                   activity->running ? memory : "");
    if (span_length(activity->window))
        text_paragraph(out, indent, "Rates are for the last %s%s.",
                       units_time(span_length(activity->window)).text,
                       activity->running ? "" : " of its work");
    else
        text_paragraph(out, indent, "Nothing has been enqueued.");
    if (activity->last_failed) {
        const char *status = error_name(activity->last_status);
        text_paragraph(out, indent, "Failed calls: %s. The last was %s%s%s.",
                       units_count(activity->failed_calls).text, activity->last_failed,
                       status && activity->last_status ? ", with " : "",
                       status && activity->last_status ? status : "");
    }
}

static void print_alerts(const struct activity *activity, FILE *out, int indent)
{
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
    for (guint i = 0; i < warnings->len; i++)
        text_item(out, TEXT_WARNING, indent, VIEW_ALERT, "%s.",
                  g_array_index(warnings, struct warning, i).message);
}

static void print_table(table *rows, bool has_rows, FILE *out, int indent)
{
    if (has_rows)
        fputc('\n', out);
    table_print(rows, out, indent);
}

static void print_devices(const struct activity *activity, FILE *out, int indent)
{
    g_autoptr(table) rows = TABLE("Id", "~Device", ">Busy", "~ ", ">In flight");
    for (guint i = 0; i < activity->devices->len; i++) {
        const struct activity_device *device = activity->devices->pdata[i];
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
    print_table(rows, activity->devices->len, out, indent);
}

/* Of the recent ones, or else of all. */
static struct unit_text mean_time(const struct activity_row *row, struct span window)
{
    uint64_t count = recent_sum(&row->timed, window);
    if (count)
        return units_time(recent_sum(&row->device_ns, window) / count);
    return row->timed.total ? units_time(row->device_ns.total / row->timed.total)
                            : (struct unit_text){"-"};
}

static struct unit_text total_time(const struct activity_row *row)
{
    return row->timed.total ? units_time(row->device_ns.total) : (struct unit_text){"-"};
}

/* A rate that rounds to nothing must not read as a standstill. */
static struct unit_text rate(const struct recent *recent, struct span window)
{
    uint64_t rounded = recent_per_second(recent, window);
    return rounded || !recent_sum(recent, window) ? units_count(rounded) : (struct unit_text){"<1"};
}

static void print_transfers(const struct activity *activity, FILE *out, int indent)
{
    g_autoptr(table) rows =
        TABLE("~Transfers", ">Rate/s", ">Bytes/s", ">Mean", ">Count", ">Bytes", ">Time");
    /* A clipped "device-to-..." would not tell the direction, so a narrow screen loses the mean. */
    bool has_room = text_width(out) - indent >= FULL_TRANSFERS_WIDTH;
    bool any = false;
    for (const struct activity_row *row = activity->transfers;
         row < activity->transfers + DIRECTION_COUNT; row++) {
        if (!row->commands.total)
            continue;
        any = true;
        TABLE_ROW(rows, row->name, rate(&row->commands, activity->window).text,
                  units_bytes(recent_per_second(&row->bytes, activity->window)).text,
                  has_room ? mean_time(row, activity->window).text : "",
                  units_count(row->commands.total).text, units_bytes(row->bytes.total).text,
                  total_time(row).text);
    }
    print_table(rows, any, out, indent);
}

static void print_kernels(const struct activity *activity, FILE *out, int indent, size_t most)
{
    g_autoptr(table) rows = TABLE("~Kernel", "Device", ">Rate/s", ">Mean", ">Launches", ">Time");
    const GPtrArray *kernels = sorted_kernels(activity);
    for (guint i = 0; i < MIN(kernels->len, most); i++) {
        const struct activity_row *row = kernels->pdata[i];
        TABLE_ROW(rows, row->name, activity->devices->len > 1 ? row->device->label : "",
                  rate(&row->commands, activity->window).text,
                  mean_time(row, activity->window).text, units_count(row->commands.total).text,
                  total_time(row).text);
    }
    print_table(rows, kernels->len, out, indent);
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
    return json_pack("{so so so so so so so}", "name", output_json_text(row->name), "count",
                     output_json_number(row->commands.total), "bytes",
                     output_json_number(row->bytes.total), "total_ns",
                     output_json_number(row->device_ns.total), "recent_count",
                     output_json_number(recent_sum(&row->commands, window)), "recent_bytes",
                     output_json_number(recent_sum(&row->bytes, window)), "recent_ns",
                     output_json_number(recent_sum(&row->device_ns, window)));
}

static json_t *devices_json(const struct activity *activity)
{
    json_t *devices = json_array();
    for (guint i = 0; i < activity->devices->len; i++) {
        const struct activity_device *device = activity->devices->pdata[i];
        struct activity_busy busy = activity_busy(activity, device);
        json_array_append_new(
            devices,
            json_pack("{so so so so so sb so}", "id", output_json_text(device->id), "name",
                      output_json_text(device->name), "host", output_json_text(device->host),
                      "busy_ns", output_json_number(busy.busy_ns), "window_ns",
                      output_json_number(busy.window_ns), "estimated", busy.is_estimate,
                      "in_flight", output_json_number(device->in_flight)));
    }
    return devices;
}

static json_t *stuck_json(const struct activity *activity)
{
    json_t *calls = json_array();
    for (guint i = 0; i < activity->stuck->len; i++) {
        const struct activity_call *call = &g_array_index(activity->stuck, struct activity_call, i);
        json_array_append_new(
            calls, json_pack("{so so so sb so}", "name", output_json_text(call->function), "pid",
                             output_json_number(call->pid), "thread",
                             output_json_number(call->thread), "running", !call->has_ended,
                             "waiting_ns", output_json_number(call->waiting_ns)));
    }
    return calls;
}

json_t *view_json(const struct activity *activity)
{
    json_t *kernels = json_array(), *transfers = json_array();
    const GPtrArray *sorted = sorted_kernels(activity);
    for (guint i = 0; i < sorted->len; i++) {
        const struct activity_row *row = sorted->pdata[i];
        json_t *kernel = row_json(row, activity->window);
        output_json_set_text(kernel, "device", row->device->id);
        output_json_set_text(kernel, "host", row->device->host);
        json_array_append_new(kernels, kernel);
    }
    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        if (activity->transfers[i].commands.total)
            json_array_append_new(transfers, row_json(&activity->transfers[i], activity->window));
    json_t *report = output_json_report();
    json_object_update_new(
        report,
        json_pack("{so so so so so so so so so}", "running", output_json_number(activity->running),
                  "calls", output_json_number(activity->calls), "errors",
                  output_json_number(activity->failed_calls), "memory_bytes",
                  output_json_number(activity->memory_bytes), "window_ns",
                  output_json_number(span_length(activity->window)), "stuck", stuck_json(activity),
                  "devices", devices_json(activity), "transfers", transfers, "kernels", kernels));
    return report;
}

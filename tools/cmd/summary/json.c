#include "cmd/summary/summary.h"

#include "cli/reading.h"
#include "common/settings/selector.h"
#include "model/bound.h"
#include "model/build_logs.h"
#include "output/json.h"

static json_t *split_json(const struct time_split *split)
{
    json_t *object = json_object();
    output_json_set_number(object, "wall_ns", split->wall_ns);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        g_autofree char *key = g_strconcat(time_split_word(phase), "_ns", NULL);
        output_json_set_number(object, key, split->phase_ns[phase]);
    }
    return object;
}

static json_t *open_call_json(const void *memory)
{
    const struct open_call *call = memory;
    return json_pack("{sI so so sI}", "thread", (json_int_t)call->thread, "thread_name",
                     output_json_text(call->thread_name), "function",
                     output_json_text(call->function), "since_ns", (json_int_t)call->since_ns);
}

static json_t *unrecorded_json(const void *memory)
{
    const struct unrecorded *function = memory;
    return json_pack("{so so}", "name", output_json_text(function->name), "reason",
                     output_json_text(function->reason));
}

static json_t *process_json(const void *memory)
{
    const struct process_row *row = memory;
    const struct ocltrace_process *process = row->process;
    json_t *object = json_object();
    output_json_set_number(object, "pid", process->pid);
    output_json_set_text(object, "program", process->program);
    json_object_set_new(object, "complete", json_boolean(process->complete));
    output_json_set_text(object, "host", process->host);
    json_object_set_new(object, "rank",
                        process->rank < 0 ? json_null() : json_integer(process->rank));
    output_json_set_number(object, "threads", row->threads);
    output_json_set_number(object, "calls", row->calls);
    output_json_set_number(object, "launches", row->launches);
    output_json_set_number(object, "lost_calls", process->lost_calls);
    output_json_set_number(object, "skipped_calls", process->skipped_calls);
    output_json_set_number(object, "overwritten_calls", process->overwritten_calls);
    output_json_set_number(object, "peak_memory_bytes", row->peak_memory);
    json_object_set_new(object, "time", split_json(&row->split));
    json_object_set_new(object, "in_calls", output_json_list(row->open_calls, open_call_json));
    json_object_set_new(object, "unrecorded",
                        output_json_list(row->catalog->unrecorded, unrecorded_json));
    return object;
}

static json_t *call_json(const void *memory)
{
    const struct call_row *row = memory;
    json_t *object = json_object();
    output_json_set_text(object, "name", row->name);
    output_json_set_number(object, "count", row->count);
    output_json_set_number(object, "errors", row->errors);
    output_json_set_number(object, "total_ns", row->total_ns);
    output_json_set_number(object, "longest_ns", row->longest_ns);
    return object;
}

static void set_outcomes(json_t *object, const uint64_t *outcomes)
{
    for (enum work_outcome outcome = WORK_TIMED; outcome < WORK_OUTCOME_COUNT; outcome++)
        output_json_set_number(object, work_outcome_word(outcome), outcomes[outcome]);
}

static void set_tally(json_t *object, const struct tally *tally)
{
    set_outcomes(object, tally->outcomes);
    output_json_set_number(object, "total_ns", tally->total_ns);
    if (tally->estimated_count) {
        output_json_set_number(object, "estimated_total_ns", tally_estimate_ns(tally));
        output_json_set_number(object, "estimate_error_ns", tally_error_ns(tally));
    }
    if (!tally->durations.weight)
        return;
    output_json_set_number(object, "min_ns", tally->durations.least);
    output_json_set_number(object, "median_ns", histogram_percentile(&tally->durations, 50));
    output_json_set_number(object, "p99_ns", histogram_percentile(&tally->durations, 99));
    output_json_set_number(object, "max_ns", tally->durations.most);
    output_json_set_number(object, "queued_median_ns", histogram_percentile(&tally->queued, 50));
}

static json_t *row_on_device(const char *key, const char *name, const struct device_row *device)
{
    return json_pack("{so so so so}", key, output_json_text(name), "device",
                     output_json_text(device->name), "device_id", output_json_text(device->id),
                     "host", output_json_text(device->host));
}

static json_t *sizes_json(const uint64_t *sizes, unsigned dimensions)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < dimensions; i++)
        json_array_append_new(list, output_json_number(sizes[i]));
    return list;
}

static json_t *size_json(const void *memory)
{
    const struct size_row *row = memory;
    const struct work_size *size = &row->size;
    json_t *object =
        json_pack("{so so}", "global", sizes_json(size->global, size->dimensions), "local",
                  size->local[0] ? sizes_json(size->local, size->dimensions) : json_null());
    output_json_set_number(object, "launches", row->tally.count);
    set_tally(object, &row->tally);
    return object;
}

static json_t *kernel_json(const void *memory)
{
    const struct command_row *row = memory;
    json_t *object = row_on_device("name", row->name, row->device);
    output_json_set_number(object, "launches", profile_launches(row));
    output_json_set_number(object, "in_command_buffers", row->replayed);
    set_tally(object, &row->tally);
    if (row->use.device) {
        output_json_set_number(object, "local_memory_bytes", row->use.local_memory);
        output_json_set_number(object, "private_memory_bytes", row->use.private_memory);
    }
    if (row->sizes)
        json_object_set_new(object, "sizes", output_json_list(row->sizes, size_json));
    return object;
}

static json_t *command_json(const void *memory)
{
    const struct command_row *row = memory;
    json_t *object = row_on_device("name", row->name, row->device);
    output_json_set_number(object, "count", row->tally.count);
    set_tally(object, &row->tally);
    return object;
}

static json_t *transfer_json(const void *memory)
{
    const struct transfer_row *row = memory;
    json_t *object = row_on_device("direction", work_direction_word(row->direction), row->device);
    output_json_set_number(object, "count", row->tally.count);
    output_json_set_number(object, "bytes", row->bytes);
    set_tally(object, &row->tally);
    output_json_set_number(object, "blocking", row->blocking);
    output_json_set_number(object, "blocked_ns", row->blocked_ns);
    output_json_set_number(object, "blocked_waiting_ns", row->waiting_ns);
    output_json_set_number(object, "blocked_copying_ns", row->copying_ns);
    return object;
}

static json_t *build_json(const struct build_cost *cost, const char *log)
{
    const struct build *build = cost->build;
    json_t *object = json_object();
    output_json_set_number(object, "pid", cost->catalog->process->pid);
    output_json_set_text(object, "step", build->step);
    output_json_set_text(object, "origin", build->program ? build->program->origin : NULL);
    output_json_set_text(object, "options", build->options);
    output_json_set_text(object, "status", catalog_status_word(build->status));
    output_json_set_text(object, "log", log);
    output_json_set_number(object, "total_ns", build->duration_ns);
    output_json_set_number(object, "later_calls_ns", cost->later_calls_ns);
    output_json_set_number(object, "first_launch_ns", cost->first_launch_ns);
    return object;
}

static json_t *builds_json(const GArray *costs)
{
    json_t *list = json_array();
    struct build_logs logs = {0};
    for (guint i = 0; i < costs->len; i++) {
        const struct build_cost *cost = &g_array_index(costs, struct build_cost, i);
        g_autofree char *log = build_logs_next(&logs, cost->catalog, cost->build);
        json_array_append_new(list, build_json(cost, log));
    }
    build_logs_clear(&logs);
    return list;
}

static json_t *gaps_json(const struct idle_gap *gaps)
{
    json_t *list = json_array();
    for (const struct idle_gap *gap = gaps; gap < gaps + COVERAGE_GAPS; gap++)
        if (span_length(gap->span))
            json_array_append_new(list, json_pack("{so sI so}", "pid",
                                                  output_json_number(gap->process->pid), "start_ns",
                                                  (json_int_t)gap->span.start_ns, "length_ns",
                                                  output_json_number(span_length(gap->span))));
    return list;
}

static json_t *device_json(const void *memory)
{
    const struct device_row *row = memory;
    json_t *object = json_object();
    output_json_set_text(object, "id", row->id);
    output_json_set_text(object, "host", row->host);
    output_json_set_text(object, "platform", row->platform);
    output_json_set_text(object, "name", row->name);
    output_json_set_text(object, "type", selector_type_word(row->device ? row->device->type : 0));
    output_json_set_number(object, "launches", row->launches);
    output_json_set_number(object, "busy_ns", row->busy_ns);
    output_json_set_number(object, "active_ns", row->active_ns);
    output_json_set_number(object, "wall_ns", row->wall_ns);
    json_object_set_new(object, "gaps", gaps_json(row->gaps));
    return object;
}

static json_t *rank_json(const void *memory)
{
    const struct rank_row *row = memory;
    json_t *object = json_pack("{sI}", "rank", (json_int_t)row->rank);
    output_json_set_text(object, "host", row->host);
    output_json_set_number(object, "launches", row->launches);
    output_json_set_number(object, "wall_ns", row->wall_ns);
    output_json_set_number(object, "device_ns", row->device_ns);
    return object;
}

static void set_overview(json_t *report, const struct profile *profile)
{
    g_autoptr(GArray) warnings = summary_warnings(profile);
    json_t *commands = json_object();
    set_outcomes(commands, profile->outcomes);
    json_object_set_new(report, "verdict",
                        json_pack("{ss so}", "bound", bound_word(bound_of(profile).kind), "message",
                                  output_json_text(summary_verdict(profile))));
    json_object_set_new(report, "notes", reading_list_json(warnings));
    output_json_set_number(report, "elapsed_ns", profile->elapsed_ns);
    json_object_set_new(report, "time", split_json(&profile->split));
    json_object_set_new(report, "commands", commands);
    output_json_set_number(report, "peak_memory_bytes", profile->peak_memory);
}

json_t *summary_json(const struct profile *profile)
{
    json_t *report = output_json_report();
    set_overview(report, profile);
    json_object_set_new(report, "processes", output_json_list(profile->processes, process_json));
    json_object_set_new(report, "devices", output_json_list(profile->devices, device_json));
    json_object_set_new(report, "kernels", output_json_list(profile->kernels, kernel_json));
    json_object_set_new(report, "command_buffers",
                        output_json_list(profile->command_buffers, command_json));
    json_object_set_new(report, "transfers", output_json_list(profile->transfers, transfer_json));
    json_object_set_new(report, "other_commands",
                        output_json_list(profile->other_commands, command_json));
    json_object_set_new(report, "builds", builds_json(profile->builds));
    json_object_set_new(report, "calls", output_json_list(profile->calls, call_json));

    json_object_set_new(report, "ranks", output_json_list(profile->ranks, rank_json));
    json_object_set_new(report, "imbalance", json_real(profile->imbalance));
    return report;
}

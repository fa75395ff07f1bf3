#include "cmd/summary/summary.h"

#include "cli/reading.h"
#include "common/settings/selector.h"
#include "model/bound.h"
#include "model/build_logs.h"
#include "output/demangle.h"
#include "output/json.h"

static json_t *split_json(const struct time_split *split)
{
    json_t *object = JSON_NEW(FIELD(split, wall_ns));
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        g_autofree char *key = g_strconcat(time_split_word(phase), "_ns", NULL);
        JSON_ADD(object, MEMBER(key, split->phase_ns[phase]));
    }
    return object;
}

static json_t *part_json(const struct loop *loop, const struct loop_part *part)
{
    return JSON_NEW(
        FIELD(part, name),
        MEMBER("direction", part->direction ? work_direction_word(part->direction) : NULL),
        MEMBER("queue", part->queue ? output_json_number(part->queue) : json_null()),
        FIELD(part, count), FIELD(part, presence), FIELD(part, bytes),
        MEMBER("time_ns", part->is_timed ? output_json_number(part->ns) : json_null()),
        MEMBER("critical_ns", loop->has_path ? output_json_number(part->path_ns) : json_null()),
        MEMBER("estimate", part->is_estimate));
}

/* NULL without a loop. */
static json_t *steady_json(const struct profile *profile)
{
    const struct loop *loop = profile->loop;
    if (!loop)
        return NULL;
    const char *set_up = bound_word(bound_beside_loop(profile, &loop->before).kind);
    return JSON_NEW(
        FIELD(loop, iterations), FIELD(loop, iteration_ns),
        MEMBER("bound", bound_word(bound_of_loop(loop).kind)), FIELD(loop->process, pid),
        MEMBER("start_ns", loop->span.start_ns - loop->process->start_ns),
        MEMBER("end_ns", loop->span.end_ns - loop->process->start_ns), FIELD(loop, warm_up),
        FIELD(loop, measured), FIELD(loop, threads), MEMBER("from_totals", loop->is_sample),
        MEMBER("mixed", loop->is_mixed),
        MEMBER("best_iteration_ns",
               loop->best_ns ? output_json_number(loop->best_ns) : json_null()),
        MEMBER("time", split_json(&loop->split)),
        MEMBER("set_up",
               JSON_NEW(MEMBER("bound", set_up), MEMBER("time", split_json(&loop->before)))),
        MEMBER("parts", JSON_LIST(struct loop_part, part, loop->parts, part_json(loop, part))),
        MEMBER("critical_gaps", loop->has_path ? JSON_NEW(MEMBER("host_ns", loop->path_host_ns),
                                                          MEMBER("launch_ns", loop->path_launch_ns))
                                               : json_null()));
}

static json_t *process_json(const void *memory)
{
    const struct process_row *row = memory;
    const struct ocltrace_process *process = row->process;
    return JSON_NEW(
        FIELD(process, pid), FIELD(process, program), FIELD(process, complete),
        FIELD(process, host), FIELD(process, cpu_ns), MEMBER("signal", (uint64_t)process->signal),
        MEMBER("rank", process->rank < 0 ? json_null() : json_integer(process->rank)),
        FIELD(row, threads), FIELD(row, calls), FIELD(row, launches), FIELD(process, lost_calls),
        FIELD(process, skipped_calls), FIELD(process, overwritten_calls),
        MEMBER("peak_memory_bytes", row->peak_memory), MEMBER("time", split_json(&row->split)),
        MEMBER("in_calls", JSON_LIST(struct open_call, call, row->open_calls,
                                     JSON_NEW(FIELD(call, thread), FIELD(call, thread_name),
                                              FIELD(call, function), FIELD(call, since_ns)))),
        MEMBER("unrecorded", JSON_LIST(struct unrecorded, function, row->catalog->unrecorded,
                                       JSON_NEW(FIELD(function, name), FIELD(function, reason)))));
}

static json_t *call_json(const struct call_row *row)
{
    return JSON_NEW(FIELD(row, name), FIELD(row, count), FIELD(row, errors), FIELD(row, total_ns),
                    FIELD(row, longest_ns), FIELD(row, unmeasured));
}

static void set_outcomes(json_t *object, const uint64_t *outcomes)
{
    for (enum work_outcome outcome = WORK_TIMED; outcome < WORK_OUTCOME_COUNT; outcome++)
        JSON_ADD(object, MEMBER(work_outcome_word(outcome), outcomes[outcome]));
}

static void set_tally(json_t *object, const struct tally *tally)
{
    set_outcomes(object, tally->outcomes);
    JSON_ADD(object, FIELD(tally, total_ns), MEMBER("timed_by", tally_clock_word(tally)),
             MEMBER("timed_inside", tally->ways.inside), FIELD(&tally->ways, passed_over));
    if (tally->ways.padded)
        JSON_ADD(object, MEMBER("event_excess_ns", tally->ways.excess_ns),
                 MEMBER("rough_percentiles", tally->is_rough));
    if (tally->estimated_count || tally->ways.doubt_ns)
        JSON_ADD(object, MEMBER("estimated_total_ns", tally_estimate_ns(tally)),
                 MEMBER("estimate_error_ns", tally_error_ns(tally)));
    if (!tally->durations.weight)
        return;
    JSON_ADD(object, MEMBER("min_ns", tally->durations.least),
             MEMBER("median_ns", histogram_percentile(&tally->durations, 50)),
             MEMBER("p99_ns", histogram_percentile(&tally->durations, 99)),
             MEMBER("max_ns", tally->durations.most),
             MEMBER("queued_median_ns", histogram_percentile(&tally->queued, 50)));
}

static json_t *row_on_device(const char *key, const char *name, const struct device_row *device)
{
    return JSON_NEW(MEMBER(key, name), MEMBER("device", device->name),
                    MEMBER("device_id", device->id), FIELD(device, host));
}

static json_t *sizes_json(const uint64_t *sizes, unsigned dimensions)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < dimensions; i++)
        json_array_append_new(list, output_json_number(sizes[i]));
    return list;
}

static json_t *size_json(const struct size_row *row)
{
    const struct work_size *size = &row->size;
    json_t *object = JSON_NEW(
        MEMBER("global", sizes_json(size->global, size->dimensions)),
        MEMBER("local", size->local[0] ? sizes_json(size->local, size->dimensions) : json_null()),
        MEMBER("launches", row->tally.count));
    set_tally(object, &row->tally);
    return object;
}

static json_t *set_launches(json_t *object, const struct command_row *row)
{
    JSON_ADD(object, MEMBER("launches", profile_launches(row)),
             MEMBER("in_command_buffers", row->replayed));
    set_tally(object, &row->tally);
    if (row->copy_problem)
        JSON_ADD(object, MEMBER("not_inside_because", row->copy_problem));
    if (row->use.device)
        JSON_ADD(object, MEMBER("local_memory_bytes", row->use.local_memory),
                 MEMBER("private_memory_bytes", row->use.private_memory));
    if (row->sizes)
        JSON_ADD(object,
                 MEMBER("sizes", JSON_LIST(struct size_row, size, row->sizes, size_json(size))));
    return object;
}

static json_t *variant_json(const struct command_row *row)
{
    return set_launches(
        JSON_NEW(FIELD(row, code), MEMBER("options", row->build ? row->build->options : NULL)),
        row);
}

static json_t *kernel_json(const struct command_row *row)
{
    json_t *object = set_launches(row_on_device("name", row->name, row->device), row);
    if (demangle(row->name) != row->name)
        JSON_ADD(object, MEMBER("title", demangle(row->name)));
    if (profile_has_variants(row))
        return JSON_ADD(object,
                        MEMBER("variants", JSON_LIST(struct command_row, variant, row->variants,
                                                     variant_json(variant))));
    return JSON_ADD(object, FIELD((const struct command_row *)row->variants->pdata[0], code));
}

static json_t *command_json(const struct command_row *row)
{
    json_t *object =
        JSON_ADD(row_on_device("name", row->name, row->device), MEMBER("count", row->tally.count));
    set_tally(object, &row->tally);
    return object;
}

static json_t *transfer_json(const struct transfer_row *row)
{
    json_t *object =
        JSON_ADD(row_on_device("direction", work_direction_word(row->direction), row->device),
                 MEMBER("count", row->tally.count), FIELD(row, bytes));
    set_tally(object, &row->tally);
    return JSON_ADD(object, FIELD(row, blocking), FIELD(row, blocked_ns),
                    MEMBER("blocked_waiting_ns", row->waiting_ns),
                    MEMBER("blocked_copying_ns", row->copying_ns));
}

static json_t *build_json(const struct build_cost *cost, const char *log)
{
    const struct build *build = cost->build;
    return JSON_NEW(FIELD(cost->catalog->process, pid), FIELD(build, step),
                    MEMBER("origin", build->program ? build->program->origin : NULL),

                    FIELD(build, options), FIELD(build, count),
                    MEMBER("code", catalog_code_word(build)),

                    MEMBER("status", catalog_status_word(build->status)), MEMBER("log", log),
                    MEMBER("total_ns", build->duration_ns), FIELD(cost, later_calls_ns),
                    FIELD(cost, first_launch_ns));
}

static void put_builds(struct json_stream *stream, const GArray *costs)
{
    struct build_logs logs = {0};
    EACH_VAL(const struct build_cost, cost, costs) {
        g_autofree char *log = build_logs_next(&logs, cost->catalog, cost->build);
        output_json_put(stream, build_json(cost, log));
    }
    build_logs_clear(&logs);
}

static json_t *gaps_json(const struct idle_gap *gaps)
{
    json_t *list = json_array();
    for (const struct idle_gap *gap = gaps; gap < gaps + COVERAGE_GAPS; gap++)
        if (span_length(gap->span))
            json_array_append_new(list, JSON_NEW(FIELD(gap->process, pid),
                                                 MEMBER("start_ns", gap->span.start_ns),
                                                 MEMBER("length_ns", span_length(gap->span))));
    return list;
}

static json_t *device_json(const struct device_row *row)
{
    return JSON_NEW(FIELD(row, id), FIELD(row, host), FIELD(row, platform), FIELD(row, name),
                    MEMBER("type", selector_type_word(row->device ? row->device->type : 0)),
                    FIELD(row, launches), FIELD(row, busy_ns),
                    MEMBER("busy_error_ns", profile_busy_error_ns(row)), FIELD(row, active_ns),
                    FIELD(row, wall_ns), MEMBER("gaps", gaps_json(row->gaps)));
}

static json_t *rank_json(const struct rank_row *row)
{
    return JSON_NEW(FIELD(row, rank), FIELD(row, host), FIELD(row, launches), FIELD(row, wall_ns),
                    FIELD(row, device_ns));
}

json_t *summary_json(const struct profile *profile)
{
    g_autoptr(GArray) warnings = summary_warnings(profile);
    const struct ending *sickest = profile_sickest(profile);
    json_t *commands = json_object();
    set_outcomes(commands, profile->outcomes);
    return JSON_ADD(
        output_json_report(),
        MEMBER("verdict", JSON_NEW(MEMBER("bound", sickest ? ending_word(sickest->kind)
                                                           : bound_word(bound_of(profile).kind)),
                                   MEMBER("message", summary_verdict(profile)))),
        MEMBER("steady", steady_json(profile)), MEMBER("notes", reading_list_json(warnings)),
        FIELD(profile, elapsed_ns), MEMBER("time", split_json(&profile->split)),
        MEMBER("commands", commands), MEMBER("peak_memory_bytes", profile->peak_memory),
        MEMBER("processes",
               JSON_LIST(struct process_row, row, profile->processes, process_json(row))),
        MEMBER("devices", JSON_LIST(struct device_row, row, profile->devices, device_json(row))),

        MEMBER("command_buffers",
               JSON_LIST(struct command_row, row, profile->command_buffers, command_json(row))),
        MEMBER("transfers",
               JSON_LIST(struct transfer_row, row, profile->transfers, transfer_json(row))),
        MEMBER("other_commands",
               JSON_LIST(struct command_row, row, profile->other_commands, command_json(row))),

        MEMBER("calls", JSON_LIST(struct call_row, row, profile->calls, call_json(row))),
        MEMBER("ranks", JSON_LIST(struct rank_row, row, profile->ranks, rank_json(row))),
        FIELD(profile, imbalance));
}

struct json_stream summary_begin_json(FILE *out, json_t *report, const struct profile *profile)
{
    struct json_stream stream = output_json_begin(out, report);
    output_json_open_list(&stream, "kernels");
    EACH_PTR(const struct command_row, row, profile->kernels)
        output_json_put(&stream, kernel_json(row));
    output_json_open_list(&stream, "builds");
    put_builds(&stream, profile->builds);
    return stream;
}

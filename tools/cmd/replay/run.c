#include "cmd/replay/run.h"

#include "cmd/replay/compare.h"
#include "output/json.h"
#include "replay/capture_steps.h"
#include "replay/isolated.h"
#include "values/traits.h"

enum {
    MOST_RUNS = 25,
    LEAST_RUNS = 3,
    BUDGET_US = 250 * 1000,         /* for further runs */
    LARGE_OUTPUT_BYTES = 256 << 20, /* too slow to restore unless the user asks */
    SMALLEST_REAL_STAMP = 1000,     /* some drivers give 0, 1, 2 and 3 */
};

struct runner {
    const struct replay_run *run;
    json_t *result;
    struct player *player;
    struct steps *steps;
    struct outputs outputs;
    GArray *times;
};

static void add_limits(struct runner *self, const struct resource *kernel)
{
    const struct target *target = player_target(self->player, kernel);
    cl_kernel handle = player_handle(self->player, kernel);
    clGetKernelWorkGroupInfo_call *ask = TARGET_CL(target, clGetKernelWorkGroupInfo);
    size_t group = 0, required[3] = {0}, items[16] = {0};
    cl_uint count = 0;
    ask(handle, target->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof group, &group, NULL);
    ask(handle, target->device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL);
    TARGET_CL(target, clGetDeviceInfo)
    (target->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof items, items, NULL);
    json_object_set_new(self->result, "limits",
                        json_pack("{so s[ooo] sb}", "group", output_json_number(group), "items",
                                  output_json_number(items[0]), output_json_number(items[1]),
                                  output_json_number(items[2]), "fixed", required[0] != 0));
    TARGET_CL(target, clGetKernelInfo)(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count != self->run->capture->arguments->len)
        isolated_fail("the kernel takes %u arguments, and the capture has %u", count,
                      self->run->capture->arguments->len);
}

/* Returns the kernel's time. */
static uint64_t launch(struct runner *self, const struct step *step)
{
    const struct target *target = player_target(self->player, step->context);
    gint64 began_us = g_get_monotonic_time();
    player_run(self->player, step);
    cl_event event = player_handle(self->player, step->event);
    isolated_check(TARGET_CL(target, clWaitForEvents)(1, &event), "finish the kernel");
    uint64_t host_ns = (uint64_t)(g_get_monotonic_time() - began_us) * 1000;
    cl_ulong start = 0, end = 0;
    clGetEventProfilingInfo_call *ask = TARGET_CL(target, clGetEventProfilingInfo);
    ask(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    ask(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    return end > start && end >= SMALLEST_REAL_STAMP ? end - start : MAX(host_ns, 1);
}

static void describe_made(struct runner *self, const struct resource *made)
{
    if (made->type == OBJECT_CONTEXT)
        json_object_set(self->result, "device", json_array_get(self->player->devices, 0));
    if (made->type == OBJECT_KERNEL) {
        JSON_ADD(self->result, MEMBER("from_binary", self->player->has_loaded_binary),
                 MEMBER("is_edited", (bool)steps_account(self->steps)->edits));
        add_limits(self, made);
    }
}

static uint64_t run_once(struct runner *self)
{
    bool is_first = !self->times->len;
    uint64_t time = 0;
    for (const struct step *step; (step = steps_next(self->steps));) {
        if (step->launch) {
            self->outputs.signature = player_signature(self->player, step->launch);
            time = launch(self, step);
        } else if (step->kind == STEP_CHECK) {
            (is_first ? outputs_compare : outputs_digest)(&self->outputs, self->player, step);
        } else {
            player_run(self->player, step);
        }
        if (step->made)
            describe_made(self, step->made);
    }
    if (steps_refusal(self->steps))
        isolated_fail("%s", steps_refusal(self->steps));
    return time;
}

static bool has_time_left(const struct runner *self, guint done, gint64 began_us)
{
    const struct capture *capture = self->run->capture;
    size_t bytes = 0;
    for (size_t i = 0; i < capture->memories->len; i++)
        bytes += self->outputs.is_output[i] ? capture_memory(capture, i)->size : 0;
    return bytes < LARGE_OUTPUT_BYTES && done < MOST_RUNS &&
           (done < LEAST_RUNS || g_get_monotonic_time() - began_us < BUDGET_US);
}

/* After a mismatch, further runs also show whether the kernel even agrees with itself. */
static void run_again(struct runner *self, bool seeks_variation)
{
    unsigned asked = self->run->runs;
    bool varies = false;
    gint64 began_us = g_get_monotonic_time();
    for (guint done = 1;; done++) {
        bool has_time = has_time_left(self, done, began_us);
        bool is_timed = asked ? done < asked : has_time,
             checks = seeks_variation && !varies && has_time;
        if (!is_timed && !checks)
            break;
        steps_of_capture_again(self->steps, self->outputs.is_output, checks);
        uint64_t time = run_once(self);
        if (is_timed)
            g_array_append_val(self->times, time);
        varies |= checks && outputs_varied(&self->outputs);
    }
    if (varies)
        JSON_ADD(self->result, MEMBER("nondeterministic", varies));
}

static void work(void *context, json_t *result)
{
    const struct replay_run *run = context;
    g_autoptr(pool_owner) pool = pool_new();
    struct player_options options = {run->request.device, .leaves_unfilled = true,
                                     .wants_argument_info = true};
    struct runner self = {
        run,
        result,
        POOL_KEEP(pool, player_new(&options), player_free),
        POOL_KEEP(pool, steps_of_capture(run->capture, &run->request.changes, run->local),
                  steps_free),
        outputs_new(run, pool),
        POOL_ARRAY(pool, uint64_t)};
    uint64_t time = run_once(&self);
    g_array_append_val(self.times, time);
    bool matches = outputs_report(&self.outputs, result);
    bool has_state = self.outputs.signature->traits & TRAIT_STATE;
    bool is_changed = steps_account(self.steps)->edits ||
                      changes_have_options(&run->request.changes) || run->times_only_if_right;
    if (!matches && has_state && !is_changed)
        isolated_fail("it cannot be judged alone: its output differs, but a capture lacks what "
                      "earlier launches left in the variables at program scope. Replay the whole "
                      "run, as `ocltrace run --data` records it.");
    if (matches || !run->times_only_if_right)
        run_again(&self, !matches && !has_state);
    g_array_sort(self.times, order_numbers);
    const uint64_t *sorted = (void *)self.times->data;
    JSON_ADD(result, MEMBER("runs", self.times->len),
             MEMBER("median_ns", sorted[(self.times->len - 1) / 2]), MEMBER("least_ns", sorted[0]));
}

json_t *replay_run_perform(const struct replay_run *run)
{
    json_t *result = isolated_run(work, (void *)run, run->request.timeout_s);
    json_object_del(result, "kernel"); /* the capture tells these */
    json_object_del(result, "launch");
    return result;
}

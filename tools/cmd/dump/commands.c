#include "cmd/dump/commands.h"

#include "model/work.h"
#include "output/decode/call_format.h"
#include "output/safe.h"

enum { LONGEST_NAME = 256 };

struct command {
    uint64_t id;
    const char *function;
    const char *what; /* the kernel's name, or the function's without "clEnqueue" */
    bool is_kernel;
    uint64_t queue; /* its number, or 0 */
    unsigned thread;
    int64_t enqueued_ns;
};

struct commands {
    struct entries *entries;
    GTree *pending; /* of struct command, by id */
};

static gint order_ids(gconstpointer left, gconstpointer right, gpointer unused)
{
    (void)unused;
    const struct command *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

struct commands *commands_new(struct entries *entries)
{
    struct commands *commands = g_new(struct commands, 1);
    *commands = (struct commands){entries, g_tree_new_full(order_ids, NULL, g_free, NULL)};
    return commands;
}

void commands_free(struct commands *commands)
{
    g_tree_unref(commands->pending);
    g_free(commands);
}

static void begin_json(struct entries *entries, const struct command *command, const char *outcome)
{
    if (!entries->options->style.steady)
        entry_number(entries, "command", command->id);
    entry_text(entries, "function", command->function);
    if (command->is_kernel) {
        line_text(entries->out, "\"kernel\": ");
        line_json_string(entries->out, command->what, strnlen(command->what, LONGEST_NAME));
        line_text(entries->out, ", ");
    }
    line_text(entries->out, "\"outcome\": \"");
    line_text(entries->out, outcome);
    line_char(entries->out, '"');
}

static void begin_text(struct entries *entries, const struct command *command)
{
    GString *out = entries->out;
    line_text(out, "--- ");
    safe_append(out, command->what, (gssize)strnlen(command->what, LONGEST_NAME), SAFE_LINE);
    if (command->queue) {
        line_text(out, " on queue#");
        line_unsigned(out, command->queue);
    }
    if (!entries->options->style.steady) {
        line_text(out, " from ");
        line_seconds(out, command->enqueued_ns - entries->process->start_ns);
    }
}

static void write_json_times(struct entries *entries, const struct command *command,
                             const struct ocltrace_times *times)
{
    static const char *const outcomes[] = {[OCLTRACE_STAMPED] = "timed",
                                           [OCLTRACE_FAILED] = "failed",
                                           [OCLTRACE_UNSTAMPED] = "untimed"};
    if (times->outcome == OCLTRACE_STAMPED) {
        entry_number(entries, "queued_ns", times->queued);
        entry_number(entries, "submit_ns", times->submit);
        entry_number(entries, "start_ns", times->start);
        entry_number(entries, "end_ns", times->end);
    }
    begin_json(entries, command, outcomes[times->outcome]);
    line_text(entries->out, ", \"status\": ");
    line_signed(entries->out, times->status);
}

static void write_text_times(GString *out, const struct ocltrace_times *times)
{
    if (times->outcome != OCLTRACE_STAMPED) {
        line_text(out, times->outcome == OCLTRACE_FAILED ? " failed: " : " has no device times: ");
        call_format_status(out, times->status);
    } else if (times->end < times->start || times->end == 0) {
        g_string_append_printf(out,
                               " has impossible device times: start %" G_GUINT64_FORMAT
                               ", end %" G_GUINT64_FORMAT,
                               times->start, times->end);
    } else {
        line_text(out, " ran for ");
        line_duration(out, times->end - times->start);
        if (times->queued && times->queued <= times->start) {
            line_text(out, " after waiting ");
            line_duration(out, times->start - times->queued);
        }
    }
    line_text(out, " ---");
}

void commands_show_end(struct commands *commands, const struct ocltrace_event *event)
{
    struct entries *entries = commands->entries;
    const struct dump_options *options = entries->options;
    const struct ocltrace_times *times = &event->times;
    struct command *command =
        g_tree_lookup(commands->pending, &(struct command){.id = times->command});
    if (!command)
        return;
    if (times->outcome == OCLTRACE_FAILED || !(options->errors_only || options->style.steady)) {
        entry_begin(entries, "command", command->thread, event->time_ns);
        if (options->style.json) {
            write_json_times(entries, command, times);
        } else {
            begin_text(entries, command);
            write_text_times(entries->out, times);
        }
        entry_end(entries);
    }
    g_tree_remove(commands->pending, command);
}

static void show_unfinished(struct entries *entries, const struct command *command)
{
    if (entries->options->errors_only || entries->options->style.steady)
        return;
    entry_begin(entries, "command", command->thread, command->enqueued_ns);
    if (entries->options->style.json) {
        begin_json(entries, command, "unfinished");
    } else {
        begin_text(entries, command);
        line_text(entries->out, " was never seen to finish ---");
    }
    entry_end(entries);
}

static void give_up_oldest(struct commands *commands)
{
    struct command *oldest = g_tree_node_value(g_tree_node_first(commands->pending));
    show_unfinished(commands->entries, oldest);
    g_tree_remove(commands->pending, oldest);
}

void commands_expect(struct commands *commands, const struct ocltrace_event *enqueue,
                     const struct object *kernel, const struct object *queue)
{
    static const char prefix[] = "clEnqueue";
    const char *function = enqueue->call.function->name;
    struct command *command = g_new(struct command, 1);
    *command = (struct command){
        .id = enqueue->call.command,
        .function = function,
        .what = function,
        .is_kernel = kernel && *kernel->label,
        .queue = queue && queue->type == OBJECT_QUEUE ? queue->number : 0,
        .thread = enqueue->thread->number,
        .enqueued_ns = enqueue->call.start_ns,
    };
    if (command->is_kernel)
        command->what = kernel->label;
    else if (strncmp(function, prefix, sizeof prefix - 1) == 0)
        command->what += sizeof prefix - 1;
    if (g_tree_nnodes(commands->pending) >= WORK_MOST_PENDING)
        give_up_oldest(commands);
    g_tree_replace(commands->pending, command, command);
}

void commands_show_unfinished(struct commands *commands)
{
    while (g_tree_nnodes(commands->pending))
        give_up_oldest(commands);
}

#include "replay/run/commands.h"

#include "output/words.h"
#include "replay/run/kernels.h"
#include "replay/run/operands.h"
#include "replay/run/transfers.h"

#include <inttypes.h>

enum {
    MOST_HELD = 1 << 15,
    WATCH_PERIOD = 64, /* so that a program that never waits cannot fill the driver's memory */
};

struct commands {
    GArray *held; /* of struct command, as they were enqueued */
    uint64_t issued;
};

static void free_commands(void *data)
{
    struct commands *commands = data;
    EACH_VAL(struct command, command, commands->held) {
        step_unref(command->step);
        g_ptr_array_unref(command->waits);
    }
    g_array_unref(commands->held);
    g_free(commands);
}

void commands_open(struct recording *self)
{
    self->commands = pool_keep(
        self->pool, NEW(commands, .held = g_array_new(FALSE, FALSE, sizeof(struct command))),
        free_commands);
}

static void wait_for(struct recording *self, struct resource *event)
{
    if (event->is_made && !(event->marks & MARK_OVER))
        compose_wait(self->steps, event);
    event->marks |= MARK_OVER;
}

static bool is_barrier(const struct command *command)
{
    return command->step->id == CALL_clEnqueueBarrier ||
           command->step->id == CALL_clEnqueueBarrierWithWaitList;
}

/* Whether it waits for all that is before it on its queue. */
static bool follows_queue(const struct command *command)
{
    return !(command->queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
           (api_functions[command->step->id].class == CLASS_SYNC && !command->waits->len);
}

static void note_use(struct recording *self, const struct step *step, const struct resource *memory)
{
    if (!memory->maps && !memory->storage->maps)
        return;
    struct steps_account *account = steps_account(self->steps);
    bool may_lack_writes = memory->write_maps || memory->storage->write_maps;
    if (account->mapped_use && may_lack_writes <= account->may_lack_writes)
        return;
    account->may_lack_writes = may_lack_writes;
    account->mapped_use =
        words_intern("%s uses %s#%" PRIu64 " while the program has it mapped",
                     step->launch ? words_intern("launch %" PRIu64 " of %s", step->launch->number,
                                                 step->launch->name)
                                  : api_functions[step->id].name,
                     object_type_words[memory->type], memory->number);
}

static void mark_uses(struct recording *self, struct step *step)
{
    if (api_functions[step->id].action == ACTION_COPY && step->reads.memory &&
        step->writes.memory) {
        note_use(self, step, step->reads.memory);
        note_use(self, step, step->writes.memory);
    }
    if (step->writes.memory)
        recording_note_write(step->writes);
    if (!step->launch)
        return;
    step->launch->may_follow_pointers |= self->has_stored_pointers;
    for (size_t i = 0; i < step->launch->argument_count; i++) {
        const struct launch_argument *argument = step->launch->arguments[i];
        if (argument->kind != LAUNCH_MEMORY)
            continue;
        argument->resource->storage->marks |= MARK_WRITTEN;
        note_use(self, step, argument->resource);
    }
}

/* A user event has no step. */
static void add_waits(struct step *step, int index, const GPtrArray *events)
{
    g_autoptr(GPtrArray) made = g_ptr_array_new();
    EACH_PTR(struct resource, event, events)
        if (event->is_made)
            g_ptr_array_add(made, event);
    compose_handles(step, index, (struct resource **)made->pdata, made->len);
}

static void issue(struct recording *self, const struct command *command)
{
    struct step *step = command->step;
    int wait_list = api_find_role(step->id, ROLE_WAIT_LIST);
    if (wait_list >= 0)
        compose_handles(step, wait_list, NULL, 0);
    if (wait_list >= 0 && command->waits->len)
        add_waits(step, wait_list, command->waits);
    mark_uses(self, step);
    if (step->launch)
        kernels_prepare(self, step->launch);
    if (command->transfer)
        transfers_issue(self, step, command->transfer);
    else if (++self->commands->issued % WATCH_PERIOD == 0 && wait_list >= 0)
        transfers_issue_watched(self, step);
    else
        compose_issue(self->steps, step);
}

static void hold(struct recording *self, const struct command *command)
{
    if (self->commands->held->len >= MOST_HELD)
        compose_refuse(self->steps, "more than %d commands wait for user events at once",
                       MOST_HELD);
    if (command->step->event)
        command->step->event->marks |= MARK_PENDING;
    command->queue->marks |= MARK_HOLDS_SOME | (is_barrier(command) ? MARK_HOLDS_ALL : 0);
    g_array_append_vals(self->commands->held, command, 1);
}

static void settle(struct recording *self, const struct command *command, bool fails)
{
    struct resource *event = compose_use(command->step->event);
    if (fails) {
        transfers_cancel(self, command->transfer);
        compose_discard(self->steps, command->step);
    } else {
        issue(self, command);
    }
    if (event)
        event->marks = (event->marks & ~(unsigned)MARK_PENDING) | (fails ? MARK_FAILED : 0);
    if (event && event->marks & MARK_WATCHED)
        wait_for(self, event);
    compose_drop(self->steps, event);
    EACH_PTR(struct resource, awaited, command->waits)
        compose_drop(self->steps, awaited);
    g_ptr_array_unref(command->waits);
    compose_drop(self->steps, command->queue);
}

static void place(struct recording *self, const struct command *command, bool was_held)
{
    unsigned awaited = 0, queue = command->queue->marks;
    EACH_PTR(const struct resource, event, command->waits)
        awaited |= event->marks;
    bool fails = awaited & MARK_FAILED;
    if (!fails && queue & MARK_ABORTED && was_held && follows_queue(command))
        compose_refuse(self->steps, "a user event cancels a command, and OpenCL leaves it open "
                                    "whether those behind it on its queue then run");
    if (fails && was_held)
        command->queue->marks |= MARK_ABORTED;
    if (!fails && (awaited & MARK_PENDING || queue & MARK_HOLDS_ALL ||
                   (queue & MARK_HOLDS_SOME && follows_queue(command))))
        hold(self, command);
    else
        settle(self, command, fails);
}

static void reconsider(struct recording *self)
{
    g_autoptr(GArray) held = self->commands->held;
    self->commands->held = g_array_new(FALSE, FALSE, sizeof(struct command));
    EACH_VAL(struct command, command, held)
        command->queue->marks &= ~(unsigned)(MARK_HOLDS_SOME | MARK_HOLDS_ALL | MARK_ABORTED);
    EACH_VAL(struct command, command, held)
        place(self, command, true);
}

static void need(GPtrArray *needed, struct resource *resource)
{
    resource->marks |= MARK_NEEDED;
    g_ptr_array_add(needed, resource);
}

/* A wait that returned shows that its user events had been set. The call that set one comes later
 * in the trace if a callback that it ran made calls of its own. */
static void force(struct recording *self, struct resource *awaited)
{
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    const GArray *held = self->commands->held;
    need(needed, awaited);
    for (guint i = held->len; i-- > 0;) {
        const struct command *command = &g_array_index(held, struct command, i);
        const struct resource *event = command->step->event;
        if (!((command->queue->marks | (event ? event->marks : 0)) & MARK_NEEDED))
            continue;
        EACH_PTR(struct resource, earlier, command->waits)
            need(needed, earlier);
        if (follows_queue(command))
            need(needed, command->queue);
    }
    EACH_PTR(struct resource, resource, needed)
        resource->marks &=
            ~(unsigned)(MARK_NEEDED | (resource->marks & MARK_USER ? MARK_PENDING : 0));
    reconsider(self);
}

void commands_submit(struct recording *self, struct command command)
{
    struct step *step = command.step;
    compose_handle(step, 0, command.queue, 0);
    step->context = command.queue->context;
    if (step->launch) {
        step->launch->queue = command.queue;
        kernels_count(self, step->launch);
    }
    int blocking = api_find_role(step->id, ROLE_BLOCKING);
    bool blocks = blocking >= 0 && step->operands[blocking].number;
    guint held = self->commands->held->len;
    place(self, &command, false);
    if (!blocks || self->commands->held->len == held)
        return;
    struct resource *event = step->event;
    if (!event) {
        compose_event(step, event = compose_resource(self->steps, OBJECT_EVENT, command.queue));
        compose_drop(self->steps, event);
    }
    force(self, event);
}

void commands_set_user_event(struct recording *self, struct resource *event, int32_t status)
{
    if (!(event->marks & MARK_USER) || !(event->marks & MARK_PENDING))
        return;
    event->marks = (event->marks & ~(unsigned)MARK_PENDING) | (status < 0 ? MARK_FAILED : 0);
    reconsider(self);
}

void commands_wait(struct recording *self, struct resource *awaited)
{
    compose_use(awaited);
    if (awaited->marks & (MARK_PENDING | MARK_HOLDS_SOME))
        force(self, awaited);
    if (awaited->type == OBJECT_QUEUE)
        compose_finish(self->steps, awaited);
    else if (!(awaited->marks & MARK_PENDING))
        wait_for(self, awaited);
    compose_drop(self->steps, awaited);
}

/* The trace does not show when a callback runs, so all that comes later may depend on it. */
void commands_watch(struct recording *self, struct resource *event, bool is_later)
{
    if (!(event->marks & MARK_PENDING))
        wait_for(self, event);
    else if (is_later)
        event->marks |= MARK_WATCHED;
}

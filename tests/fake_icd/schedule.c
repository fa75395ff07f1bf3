#include "schedule.h"

#include <pthread.h>

/* The longest that a waiter sleeps before it looks again. */
enum { NAP_NS = 200000 };
enum { LATE_NS = 20000000 };

struct event_callback {
    void (*function)(cl_event, cl_int, void *);
    void *data;
    struct event_callback *next;
};

/* Guards the queues' lists and the events on them. No program's code runs under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cl_command_queue busy_queues;
static size_t callbacks_owed;
static bool callback_thread_runs;

static int64_t later(int64_t one, int64_t other)
{
    return one > other ? one : other;
}

/* A device's writes are ordered with nothing on the host. */
__attribute__((no_sanitize("thread"))) static void stamp_inside(cl_event event, int index)
{
    if (event->inside)
        event->inside[index] =
            clock_on_device(event->queue->device, event->start + index * event->duration);
}

static void try_to_start(cl_event event)
{
    int64_t start = later(event->start, event->queue->free_at);
    for (cl_uint i = 0; i < event->wait_count; i++) {
        if (event->waits[i]->status > CL_COMPLETE)
            return;
        if (event->waits[i]->status < 0)
            event->outcome = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        start = later(start, event->waits[i]->end);
    }
    event->start = start;
    event->end = event->queue->free_at =
        start + event->duration +
        (event->profiled ? event->queue->device->model->event_overhead_ns : 0);
    event->status = CL_RUNNING;
    if (event->queue->fault)
        event->outcome = event->queue->fault;
    if (event->outcome)
        event->inside = NULL;
    stamp_inside(event, 0);
}

static void end_command(cl_event event)
{
    if (event->fault)
        event->queue->fault = event->outcome = event->fault;
    else
        stamp_inside(event, 1);
    event->status = event->outcome;
}

/* Moves the queue's finished commands to the list that ends at `done`, and gives its new end. */
static cl_event *advance_queue(cl_command_queue queue, int64_t now, cl_event *done)
{
    cl_event previous = NULL;
    for (cl_event *link = &queue->first, event; (event = *link);) {
        if (event->flushed && event->status > CL_RUNNING)
            try_to_start(event);
        if (event->status == CL_RUNNING && event->end <= now) {
            end_command(event);
            *link = event->next;
            event->next = NULL;
            *done = event;
            done = &event->next;
        } else if (queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE &&
                   event->type != CL_COMMAND_BARRIER) {
            previous = event;
            link = &event->next;
        } else {
            return done;
        }
    }
    queue->last = previous;
    return done;
}

static void run_callbacks(cl_event event)
{
    pthread_mutex_lock(&lock);
    struct event_callback *callbacks = event->callbacks;
    event->callbacks = NULL;
    for (const struct event_callback *each = callbacks; each; each = each->next)
        callbacks_owed--;
    pthread_mutex_unlock(&lock);
    for (; callbacks; callbacks = callbacks->next)
        callbacks->function(event, event->status, callbacks->data);
}

static void *run_callbacks_late(void *event)
{
    clock_sleep(LATE_NS);
    run_callbacks(event);
    object_release(event);
    return NULL;
}

static void announce_end(cl_event event)
{
    pthread_t thread;
    pthread_mutex_lock(&lock);
    bool is_late = event->callbacks && event->queue->device->model->late_callbacks;
    pthread_mutex_unlock(&lock);
    if (!is_late) {
        run_callbacks(event);
        return;
    }
    object_retain(event);
    if (pthread_create(&thread, NULL, run_callbacks_late, event) || pthread_detach(thread))
        abort();
}

void schedule_advance(void)
{
    cl_event done = NULL;
    cl_event *done_end = &done;
    pthread_mutex_lock(&lock);
    int64_t now = clock_now();
    for (cl_command_queue *link = &busy_queues, queue; (queue = *link);) {
        done_end = advance_queue(queue, now, done_end);
        if (queue->first)
            link = &queue->next_busy;
        else
            *link = queue->next_busy;
    }
    pthread_mutex_unlock(&lock);

    for (cl_event next; done; done = next) {
        next = done->next;
        announce_end(done);
        for (cl_uint i = 0; i < done->wait_count; i++)
            object_release(done->waits[i]);
        object_release(done);
    }
}

cl_event schedule_new_event(void *parent, cl_command_type type, cl_int status)
{
    cl_event event = object_new(EVENT, sizeof *event, parent);
    event->type = type;
    event->status = status;
    event->queued = event->start = clock_now();
    return event;
}

static cl_event new_command_event(cl_command_queue queue, const struct command *command)
{
    struct device_model *model = queue->device->model;
    cl_event event = schedule_new_event(queue, command->type, CL_QUEUED);
    event->queue = queue;
    event->profiled = queue->flags & CL_QUEUE_PROFILING_ENABLE;
    if (event->profiled)
        faults_enter("profiled_command");
    event->inside = command->inside;
    event->fault = command->fault;
    event->flushed = !model->needs_flush;
    event->duration = command->is_kernel ? command->duration : model->transfer_ns;
    if (command->is_kernel) {
        event->outcome = (cl_int)model->kernel_error;
        if (++model->kernels_enqueued % model->stamps_every == 0)
            event->stamps = model->stamps;
    }
    event->wait_count = command->wait_count;
    if (command->wait_count)
        event->waits = object_copy(event, command->waits, command->wait_count * sizeof(cl_event));
    for (cl_uint i = 0; i < command->wait_count; i++)
        object_retain(command->waits[i]);
    return event;
}

static void append(cl_command_queue queue, cl_event event)
{
    object_retain(event);
    pthread_mutex_lock(&lock);
    if (queue->first) {
        queue->last->next = event;
    } else {
        queue->first = event;
        queue->next_busy = busy_queues;
        busy_queues = queue;
    }
    queue->last = event;
    pthread_mutex_unlock(&lock);
}

cl_int schedule_enqueue(cl_command_queue queue, const struct command *command)
{
    if (queue->device->model->careless_svm &&
        (command->overlaps || command->type == CL_COMMAND_SVM_UNMAP)) {
        if (command->event)
            (*command->event)->type = command->type;
        return command->overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS;
    }
    REQUIRE(!command->wait_count == !command->waits, CL_INVALID_EVENT_WAIT_LIST);
    for (cl_uint i = 0; i < command->wait_count; i++)
        REQUIRE(object_is(command->waits[i], EVENT), CL_INVALID_EVENT_WAIT_LIST);

    cl_event event = new_command_event(queue, command);
    append(queue, event);
    schedule_advance();
    cl_int status = command->blocking ? schedule_wait(event) : CL_SUCCESS;
    if (command->event && status == CL_SUCCESS)
        *command->event = event;
    else
        object_release(event);
    return status;
}

void schedule_flush(cl_command_queue queue)
{
    pthread_mutex_lock(&lock);
    for (cl_event event = queue->first; event && !queue->last->flushed; event = event->next) {
        if (!event->flushed)
            event->start = clock_now();
        event->flushed = true;
    }
    pthread_mutex_unlock(&lock);
    schedule_advance();
}

/* Spins at first, since most commands take a microsecond. */
static void let_time_pass(int64_t waiting_since)
{
    if (clock_now() - waiting_since > NAP_NS / 10)
        clock_sleep(NAP_NS);
    schedule_advance();
}

cl_int schedule_wait(cl_event event)
{
    if (event->queue)
        schedule_flush(event->queue);
    for (int64_t since = clock_now(); event->status > CL_COMPLETE;)
        let_time_pass(since);
    return event->status < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

static bool has_command_from(cl_command_queue queue, int64_t moment)
{
    pthread_mutex_lock(&lock);
    bool found = queue->first && queue->first->queued <= moment;
    pthread_mutex_unlock(&lock);
    return found;
}

void schedule_finish(cl_command_queue queue)
{
    int64_t since = clock_now();
    schedule_flush(queue);
    while (has_command_from(queue, since))
        let_time_pass(since);
}

static bool any_command_from(int64_t moment)
{
    pthread_mutex_lock(&lock);
    cl_command_queue queue = busy_queues;
    while (queue && queue->first->queued > moment)
        queue = queue->next_busy;
    pthread_mutex_unlock(&lock);
    return queue;
}

void schedule_finish_all(void)
{
    for (int64_t since = clock_now(); any_command_from(since);)
        let_time_pass(since);
}

cl_int schedule_end_user_event(cl_event event, cl_int status)
{
    pthread_mutex_lock(&lock);
    bool open = event->status > CL_COMPLETE;
    if (open) {
        event->end = clock_now();
        event->status = status;
    }
    pthread_mutex_unlock(&lock);
    REQUIRE(open, CL_INVALID_OPERATION);
    object_retain(event);
    run_callbacks(event);
    object_release(event);
    schedule_advance();
    return CL_SUCCESS;
}

/* Callbacks must come even if the program makes no more calls. */
static void *serve_callbacks(void *unused)
{
    for (bool needed = true; needed;) {
        clock_sleep(NAP_NS);
        schedule_advance();
        pthread_mutex_lock(&lock);
        needed = callback_thread_runs = callbacks_owed > 0;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

void schedule_callback(cl_event event, void (*function)(cl_event, cl_int, void *), void *data)
{
    pthread_mutex_lock(&lock);
    bool pending = event->status > CL_COMPLETE;
    if (pending) {
        struct event_callback *callback = object_allocate(event, sizeof *callback);
        *callback = (struct event_callback){function, data, event->callbacks};
        event->callbacks = callback;
        callbacks_owed++;
        pthread_t thread;
        if (!callback_thread_runs && pthread_create(&thread, NULL, serve_callbacks, NULL) == 0) {
            callback_thread_runs = true;
            pthread_detach(thread);
        }
    }
    pthread_mutex_unlock(&lock);
    if (!pending)
        function(event, event->status, data);
}

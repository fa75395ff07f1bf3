#include "schedule.h"

REFERENCE_CALLS(CORE, 100, clRetainEvent, clReleaseEvent, EVENT)

CORE(110, cl_event, clCreateUserEvent, cl_context context, cl_int *status)
{
    ENTER_CREATE(context, CONTEXT);
    return CREATED(schedule_new_event(context, CL_COMMAND_USER, CL_SUBMITTED));
}

CORE(110, cl_int, clSetUserEventStatus, cl_event event, cl_int status)
{
    ENTER(event, EVENT);
    REQUIRE(event->type == CL_COMMAND_USER, CL_INVALID_EVENT);
    REQUIRE(status <= CL_COMPLETE, CL_INVALID_VALUE);
    return schedule_end_user_event(event, status);
}

/* Whatever state is asked for, the callback comes at the command's end. */
CORE(110, cl_int, clSetEventCallback, cl_event event, cl_int state,
     void (*function)(cl_event, cl_int, void *), void *data)
{
    ENTER(event, EVENT);
    REQUIRE(function, CL_INVALID_VALUE);
    schedule_callback(event, function, data);
    return CL_SUCCESS;
}

CORE(100, cl_int, clWaitForEvents, cl_uint count, const cl_event *events)
{
    TRY(faults_enter(THIS_CALL));
    REQUIRE(count && events, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++)
        REQUIRE(object_is(events[i], EVENT), CL_INVALID_EVENT);
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++)
        if (schedule_wait(events[i]) != CL_SUCCESS)
            status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    return status;
}

static void look_at(cl_event event)
{
    schedule_advance();
    if (event->status > CL_COMPLETE)
        faults_enter("early_query");
}

static bool hides_abort(cl_event event)
{
    return event->status < 0 && event->queue && event->queue->device->model->hides_aborts;
}

CORE(100, cl_int, clGetEventInfo, cl_event event, cl_event_info name, QUERY_PARAMETERS)
{
    ENTER(event, EVENT);
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE:
        return ANSWER(cl_command_queue, event->queue);
    case CL_EVENT_CONTEXT:
        return ANSWER(cl_context, object_context(event));
    case CL_EVENT_COMMAND_TYPE:
        return ANSWER(cl_command_type, event->type);
    case CL_EVENT_REFERENCE_COUNT:
        return ANSWER(cl_uint, event->object.references);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        look_at(event);
        return ANSWER(cl_int, hides_abort(event) ? CL_COMPLETE : event->status);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_ulong stamp(cl_event event, cl_profiling_info name)
{
    bool is_end = name >= CL_PROFILING_COMMAND_END;
    int64_t host_ns = is_end                               ? event->end
                      : name == CL_PROFILING_COMMAND_START ? event->start
                                                           : event->queued;
    cl_ulong honest = clock_on_device(event->queue->device, host_ns);
    switch (event->stamps) {
    case STAMPS_ZERO:
        return 0;
    case STAMPS_REVERSED:
        return is_end ? clock_on_device(event->queue->device, event->start) - 1000 : honest;
    case STAMPS_DUMMY:
        return name - CL_PROFILING_COMMAND_QUEUED;
    case STAMPS_UNSTARTED:
        return name == CL_PROFILING_COMMAND_START ? 0 : honest;
    case STAMPS_HUGE:
        return is_end ? honest + (UINT64_C(1) << 62) * 3 / 2 : honest;
    default:
        return honest;
    }
}

CORE(100, cl_int, clGetEventProfilingInfo, cl_event event, cl_profiling_info name, QUERY_PARAMETERS)
{
    ENTER(event, EVENT);
    look_at(event);
    REQUIRE(event->queue, CL_PROFILING_INFO_NOT_AVAILABLE);
    if (!event->profiled && event->queue->device->model->lax_profiling)
        return ANSWER(cl_ulong, 0);
    if (hides_abort(event))
        return ANSWER(cl_ulong, name == CL_PROFILING_COMMAND_START
                                    ? 0
                                    : clock_on_device(event->queue->device, event->queued));
    REQUIRE(event->profiled && event->status == CL_COMPLETE && event->stamps != STAMPS_UNAVAILABLE,
            CL_PROFILING_INFO_NOT_AVAILABLE);
    REQUIRE(name >= CL_PROFILING_COMMAND_QUEUED && name <= CL_PROFILING_COMMAND_COMPLETE,
            CL_INVALID_VALUE);
    return ANSWER(cl_ulong, stamp(event, name));
}

#include "state/outcome.h"

static atomic_bool expects_aborts;

static cl_int read_stamps(struct loader *loader, cl_event event, struct outcome *outcome)
{
    clGetEventProfilingInfo_call *read = DRIVER(loader, clGetEventProfilingInfo);
    cl_int error = CL_SUCCESS;
    for (cl_uint i = 0; i < STAMP_COUNT && !error; i++)
        error =
            read(event, CL_PROFILING_COMMAND_QUEUED + i, sizeof(cl_ulong), &outcome->at[i], NULL);
    outcome->end = error ? COMMAND_UNSTAMPED : COMMAND_STAMPED;
    return outcome->status = error;
}

cl_int outcome_status(struct loader *loader, cl_event event)
{
    cl_int status = CL_QUEUED;
    cl_int error = DRIVER(loader, clGetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                  sizeof status, &status, NULL);
    return error ? error : status;
}

/* Drivers tell of a failure in one of the two ways only, and may call back or return from a wait
 * just before they update the status. Good stamps spare us the question. */
bool outcome_read(struct loader *loader, cl_event event, cl_int reported, struct outcome *outcome)
{
    bool has_stamps = reported == CL_COMPLETE && read_stamps(loader, event, outcome) == CL_SUCCESS;
    if (has_stamps && stamps_are_plausible(outcome->at[STAMP_START], outcome->at[STAMP_END]))
        return true;
    cl_int status = outcome_status(loader, event);
    if (status < 0 || reported < 0)
        outcome_assume(status < 0 ? status : reported, outcome);
    else if (!has_stamps && status == CL_COMPLETE)
        read_stamps(loader, event, outcome);
    return has_stamps || reported < 0 || status <= CL_COMPLETE;
}

void outcome_assume(cl_int status, struct outcome *outcome)
{
    outcome->end = status < 0 ? COMMAND_FAILED : COMMAND_UNSTAMPED;
    outcome->status = status < 0 ? status : CL_PROFILING_INFO_NOT_AVAILABLE;
}

void outcome_expect_aborts(void)
{
    expects_aborts = true;
}

void outcome_reveal_abort(struct outcome *outcome)
{
    if (expects_aborts && outcome->end == COMMAND_STAMPED && !outcome->at[STAMP_START])
        outcome_assume(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, outcome);
}

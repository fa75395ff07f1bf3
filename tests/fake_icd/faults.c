/* Calls that the script makes fail, crash, hang or dawdle, and the log of calls. */
#include "handles.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum action { FAIL, DELAY, CRASH, ABORT, KILL, HANG, WITHOUT, MESSAGE, SPIN, ACTIONS };

static struct fault {
    enum action action;
    const char *call, *text;
    int64_t value, first, last;
    atomic_long calls;
} faults[32];
static size_t fault_count;
static const char *log_path;

static void parse_fault(enum action action)
{
    if (fault_count == COUNT(faults))
        script_reject("too many faults");
    struct fault *fault = &faults[fault_count++];
    fault->action = action;
    fault->call = script_word();
    fault->value = action == FAIL || action == DELAY || action == SPIN ? script_number() : 0;
    fault->text = action == MESSAGE ? script_word() : NULL;
    fault->last = INT64_MAX;
    if (!script_has_word())
        return;
    const char *condition = script_word();
    fault->first = script_number();
    if (strcmp(condition, "when") == 0)
        fault->last = fault->first;
    else if (strcmp(condition, "from") != 0)
        script_reject("expected when or from");
}

bool faults_parse(const char *keyword)
{
    static const char *const keywords[] = {"fail", "delay",   "crash",   "abort", "kill",
                                           "hang", "without", "message", "spin"};
    for (enum action action = FAIL; action < ACTIONS; action++) {
        if (strcmp(keyword, keywords[action]) == 0) {
            parse_fault(action);
            return true;
        }
    }
    if (strcmp(keyword, "log") != 0)
        return false;
    log_path = script_word();
    return true;
}

bool faults_withhold(const char *call)
{
    for (size_t i = 0; i < fault_count; i++)
        if (faults[i].action == WITHOUT && strcmp(faults[i].call, call) == 0)
            return true;
    return false;
}

static void log_call(const char *call)
{
    int file = open(log_path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    if (file >= 0) {
        dprintf(file, "%s %s\n", script.driver, call);
        close(file);
    }
}

static void spin(int64_t ns)
{
    for (clock_t end = clock() + (clock_t)(ns / (1000000000 / CLOCKS_PER_SEC)); clock() < end;)
        continue;
}

static cl_int play(const struct fault *fault)
{
    switch (fault->action) {
    case FAIL:
        return (cl_int)fault->value;
    case DELAY:
        clock_sleep(fault->value);
        return CL_SUCCESS;
    case SPIN:
        spin(fault->value);
        return CL_SUCCESS;
    case ABORT:
        return raise(SIGABRT);
    case CRASH:
    case KILL:
        signal(SIGSEGV, SIG_DFL);
        return raise(fault->action == CRASH ? SIGSEGV : SIGKILL);
    case MESSAGE:
        context_notify(fault->text);
        return CL_SUCCESS;
    case HANG:
        dprintf(STDERR_FILENO, "fake driver: hanging in %s\n", fault->call);
        for (;;)
            pause();
    default:
        return CL_SUCCESS;
    }
}

cl_int faults_enter(const char *call)
{
    cl_int status = CL_SUCCESS;
    if (log_path)
        log_call(call);
    for (struct fault *fault = faults; fault < faults + fault_count; fault++) {
        if (strcmp(fault->call, call) != 0)
            continue;
        long number = ++fault->calls;
        cl_int failure = number >= fault->first && number <= fault->last ? play(fault) : 0;
        status = status ? status : failure;
    }
    return status;
}

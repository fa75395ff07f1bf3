#include "support/stepped.h"

#include "common/format/format.h"
#include "support/assertions.h"
#include "support/jq.h"
#include "support/paths.h"
#include "support/suite.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

struct stepped *stepped_start(const char *calls, struct spawn_request request)
{
    struct stepped *program = test_keep(g_new0(struct stepped, 1));
    request.argv = ARGS(test_program("hardships"), "stepped", calls);
    program->run = spawn_start(&request);
    spawn_await_output(program->run, "round 1.");
    program->pid = (pid_t)match_int(program->run->out, "pid (\\d+)");
    program->rounds = 1;
    return program;
}

void stepped_round(struct stepped *program)
{
    kill(program->pid, SIGUSR1);
    spawn_await_output(program->run, test_format("round %d.", ++program->rounds));
}

struct outcome *stepped_finish(struct stepped *program)
{
    kill(program->pid, SIGUSR2);
    assert_status(spawn_finish(program->run), 0);
    return program->run;
}

pid_t stepped_writer(const char *trace)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = format_writer_lock(0)};
    int fd = open(trace, O_RDONLY);
    ck_assert(fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type == F_WRLCK && lock.l_pid > 0);
    close(fd);
    return lock.l_pid;
}

json_t *assert_all_launches(const char *trace, json_int_t launches)
{
    json_t *summary = OCLTRACE_JSON("summary", trace);
    for (size_t i = 0; i < jq_length(summary, "warnings"); i++)
        ck_assert_msg(g_str_equal(jq_text(summary, "warnings/%zu/id", i), "ring"), "%s",
                      jq_text(summary, "warnings/%zu/message", i));
    ck_assert_int_eq(jq_sum(summary, "kernels", "launches"), launches);
    ck_assert_int_eq(jq_sum(summary, "kernels", "timed"), launches);
    return summary;
}

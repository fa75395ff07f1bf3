#include "cli/command.h"
#include "cli/dispatch.h"
#include "output/message.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

/* A report that never reached its file must not look like a success. */
static int finish_output(int status)
{
    errno = 0;
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
        return status;
    message_error("cannot write the output: %s", g_strerror(errno ? errno : EIO));
    return STATUS_TROUBLE;
}

int main(int argc, char **argv)
{
    /* Only for the characters that `top` draws: numbers look the same everywhere. */
    setlocale(LC_CTYPE, "C.UTF-8");
    return finish_output(dispatch_command(argc, argv));
}

#include "host/probe.h"

#include "common/settings/settings.h"
#include "host/destination.h"
#include "host/injection.h"
#include "host/library.h"
#include "output/units.h"
#include "output/words.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_US = 500, GRACE_US = 1000000, MOST_OUTPUT = 4096 };

static guint64 timeout_ns = PROBE_DEFAULT_TIMEOUT_MS * 1000000ULL;

void probe_set_timeout(guint64 ns)
{
    timeout_ns = ns;
}

static bool has_ended(GPid child, int *status, gint64 within_us)
{
    gint64 deadline = g_get_monotonic_time() + within_us;
    while (waitpid(child, status, WNOHANG) == 0) {
        if (g_get_monotonic_time() > deadline)
            return false;
        g_usleep(POLL_US);
    }
    return true;
}

/* Closes the file. Returns NULL if it holds nothing. */
static char *take_text(int file)
{
    char text[MOST_OUTPUT] = "";
    ssize_t size = pread(file, text, sizeof text - 1, 0);
    close(file);
    return size > 0 ? g_strdup(text) : NULL;
}

static void conclude(probe *self, enum probe_end end, char *answer)
{
    g_free(self->answer);
    self->end = end;
    self->answer = answer;
}

static void await_child(probe *self, GPid child, int answer_file)
{
    int status = 0;
    bool ended = has_ended(child, &status, (gint64)(timeout_ns / 1000));
    if (!ended) {
        /* A child that is stuck in the kernel may outlive even this. */
        kill(child, SIGKILL);
        has_ended(child, &status, GRACE_US);
    }
    self->answer = take_text(answer_file);
    int code = WEXITSTATUS(status);
    if (!ended)
        conclude(self, PROBE_HUNG,
                 g_strdup_printf("did not finish in %s", units_time(timeout_ns).text));
    else if (WIFSIGNALED(status))
        conclude(self, PROBE_DIED, g_strdup_printf("died of %s", words_signal(WTERMSIG(status))));
    else if (self->answer && code == PROBE_STATUS_NOT_LOADED)
        self->end = PROBE_NOT_LOADED;
    else if (!self->answer || code != 0)
        conclude(self, PROBE_DIED, g_strdup_printf("ended early, with status %d", code));
}

probe *probe_not_started(const char *cause)
{
    probe *self = g_new0(probe, 1);
    conclude(self, PROBE_NOT_STARTED, g_strdup_printf("could not start (%s)", cause));
    return self;
}

/* Takes over the environment. */
static probe *spawn(const char *task, const char *library, char **environment)
{
    g_autofree char *tool = g_file_read_link("/proc/self/exe", NULL);
    const char *argv[] = {tool ? tool : "", "ocltrace", "probe", "--", task, library, NULL};
    signal(SIGCHLD, SIG_DFL); /* if ignored, it takes the child's status with it */
    int answer_file = memfd_create("answer", MFD_CLOEXEC);
    int printed_file = memfd_create("printed", MFD_CLOEXEC);
    g_autoptr(GError) error = NULL;
    GPid child;
    bool started = g_spawn_async_with_fds(
        NULL, (char **)argv, environment, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO,
        NULL, NULL, &child, -1, answer_file, printed_file, &error);
    probe *self = started ? g_new0(probe, 1) : probe_not_started(error->message);
    if (started)
        await_child(self, child, answer_file);
    else
        close(answer_file);
    self->printed = take_text(printed_file);
    g_strfreev(environment);
    return self;
}

/* The user's settings would force a device on the probe, or limit what it records. */
static char **environment_without_settings(void)
{
    GPtrArray *kept = g_ptr_array_new();
    for (char **assignment = environ; *assignment; assignment++)
        if (!settings_is_variable(*assignment))
            g_ptr_array_add(kept, g_strdup(*assignment));
    g_ptr_array_add(kept, NULL);
    return (char **)g_ptr_array_free(kept, FALSE);
}

probe *probe_locate(const char *library)
{
    return spawn("locate", library, environment_without_settings());
}

probe *probe_driver(const char *library)
{
    return spawn("driver", library, environment_without_settings());
}

char **probe_environment(const char *trace, const char *purpose)
{
    const char *library = library_path();
    if (!library)
        return NULL;
    g_autofree char *pattern = destination_pattern(trace);
    char **environment = injection_add(environment_without_settings(), library);
    environment =
        g_environ_setenv(environment, settings_table[SETTING_output].variable, pattern, TRUE);
    environment = g_environ_setenv(environment, settings_table[SETTING_quiet].variable, "1", TRUE);
    return g_environ_setenv(environment, settings_table[SETTING_purpose].variable, purpose, TRUE);
}

probe *probe_inventory(const char *loader, const char *trace, const char *const *changes)
{
    char **environment = probe_environment(trace, PROBE_PURPOSE);
    if (!environment)
        return probe_not_started("libocltrace.so is missing");
    for (; changes && *changes; changes += 2)
        environment = g_environ_setenv(environment, changes[0], changes[1], TRUE);
    return spawn("list", loader, environment);
}

void probe_free(probe *self)
{
    g_free(self->answer);
    g_free(self->printed);
    g_free(self);
}
